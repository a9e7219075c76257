package misuse

import (
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// checkRequests finds the requests that never end, other than receives, which matching finds.
func (f *finder) checkRequests(r *trace.Rank) {
	table := &store.Of(r).Events
	if !table.Used(store.FieldRequest) {
		return
	}
	// The trace links an ending to a send or collective. Any other request is known by its value alone.
	isOpen, others := make([]bool, r.Len()), map[int64]int{}
	var room column.Run
	for i := 0; i < r.Len(); {
		for _, request := range table.Read(store.FieldRequest, i, r.Len(), &room) {
			if request != int64(trace.NoRequest) {
				followRequest(r, i, request, isOpen, others)
			}
			i++
		}
	}
	for _, start := range others {
		isOpen[start] = true
	}
	if !slices.Contains(isOpen, true) || hasUnnamedFree(r) {
		return
	}
	for i, open := range isOpen {
		if c := (diagnose.Call{Rank: r, Event: i}); open {
			f.Add(diagnose.NeverCompleted, c, func() string { return f.describeOpenRequest(c) })
		}
	}
}

// hasUnnamedFree reports whether the rank frees a request that the trace does not name.
func hasUnnamedFree(r *trace.Rank) bool {
	for i := range r.Len() {
		if r.Function(i).Class == trace.ClassFree && r.Event(i).Request == trace.NoRequest {
			return true
		}
	}
	return false
}

func followRequest(r *trace.Rank, i int, request int64, isOpen []bool, others map[int64]int) {
	if origin := r.Origin(i); origin != i {
		isOpen[origin] = false
		return
	}
	function, kind := r.Function(i), r.Kind(i)
	switch {
	case r.Status(i) == trace.Failed:
	case kind == trace.Send || kind == trace.Collective:
		isOpen[i] = function.NonBlocking && r.Status(i) == trace.Returned
	case function.Class == trace.ClassComplete || function.Class == trace.ClassFree:
		delete(others, request)
	case function.Reads || function.Writes || function.Makes:
		others[request] = i
	}
}

func (f *finder) describeOpenRequest(c diagnose.Call) string {
	r, what := c.Rank, c.Function().Name
	if r.Kind(c.Event) == trace.Send {
		what = fmt.Sprintf("a send to %d with %s", r.Peer(c.Event), diagnose.Tag(r.Tag(c.Event)))
	}
	return fmt.Sprintf("rank %d started %s%s and never completed, cancelled or freed it", r.Number(), what, diagnose.On(f.trace, c))
}
