package otf2

import (
	"strings"

	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/trace"
)

// region is an MPI function or a part of the user's program.
type region struct {
	trace.Function
	isMPI bool
	// caller is the region that a calling context was entered from.
	caller string
}

// newRegion goes by the name as well as the paradigm, as EZTrace calls everything a user function.
func newRegion(name string, isMPI bool) *region {
	prefix, _, _ := strings.Cut(strings.ToUpper(name), "_")
	if f := trace.Lookup(name); (prefix == "MPI" || prefix == "PMPI") && (isMPI || f.Class != trace.ClassUnknown) {
		return &region{Function: f, isMPI: true}
	}
	return &region{Function: trace.Function{Name: name[:min(len(name), trace.MaxNameLength)]}}
}

// resolveRegions returns the regions, and the calling contexts as regions.
func (d *definitions) resolveRegions() (regions, contexts map[uint32]*region) {
	regions, contexts = map[uint32]*region{}, map[uint32]*region{}
	for id, r := range d.regions {
		regions[id] = newRegion(d.strings[r.name], r.isMPI)
	}
	for id, c := range d.contexts {
		if r := regions[c.region]; r != nil {
			entered := *r
			if parent, ok := d.contexts[c.parent]; ok && regions[parent.region] != nil {
				entered.caller = regions[parent.region].Name
			}
			contexts[id] = &entered
		}
	}
	return regions, contexts
}

// impliedRegion returns the call that a record outside any MPI region must have come from, or nil.
func impliedRegion(o *operation) *region {
	name := "wait"
	switch o.kind {
	case otf2spec.Send:
		name = "send"
	case otf2spec.Isend:
		name = "isend"
	case otf2spec.Recv:
		name = "recv"
	case otf2spec.IrecvRequest:
		name = "irecv"
	case otf2spec.RequestTest:
		name = "test"
	case otf2spec.CollectiveRequest:
		name = "iallreduce" // until its completion says otherwise
	case otf2spec.CollectiveEnd:
		if int(o.collective) >= len(otf2spec.Collectives) {
			return nil
		}
		name = otf2spec.Collectives[o.collective]
	}
	return &region{Function: trace.Lookup(name), isMPI: true}
}
