package otf2

import (
	"context"
	"fmt"
	"strconv"

	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/trace"
)

const flagGlobalMembers = 1

type locationDef struct {
	kind    byte
	events  uint64
	process uint32
}

type regionDef struct {
	name  uint32
	isMPI bool
}

type groupDef struct {
	members      []uint64
	self, global bool
}

type commDef struct {
	name, parent uint32
	groups       []uint32 // two for an intercommunicator
}

type contextDef struct{ region, parent uint32 }

// definitions are the global ones as the file has them, with references unresolved.
type definitions struct {
	ticksPerSecond, zero uint64
	strings              map[uint32]string
	locations            map[uint64]locationDef
	hosts                map[uint32]string // the node of the system tree, by process
	regions              map[uint32]regionDef
	groups               map[uint32]groupDef // of MPI ranks
	comms                map[uint32]commDef
	contexts             map[uint32]contextDef
	windows, handles     map[uint32]*objectDef
	fileNames            map[uint32]uint32
	// mainLocations has the main location of each rank.
	mainLocations []uint64
	cutAt         int64 // negative if the file is whole
}

func readDefinitions(ctx context.Context, a *anchor) (*definitions, error) {
	r, err := openRecords(ctx, a.stem+".def", a.definitionChunk, false)
	if err != nil {
		return nil, fmt.Errorf("%w; the archive cannot be read without these definitions", err)
	}
	defer r.close()
	d := &definitions{
		hosts: map[uint32]string{}, strings: map[uint32]string{}, locations: map[uint64]locationDef{}, regions: map[uint32]regionDef{},
		groups: map[uint32]groupDef{}, comms: map[uint32]commDef{}, contexts: map[uint32]contextDef{}, cutAt: -1,
		windows: map[uint32]*objectDef{}, handles: map[uint32]*objectDef{}, fileNames: map[uint32]uint32{},
	}
	for r.next() {
		d.add(r.id, &r.fields)
	}
	switch {
	case r.err != nil:
		return nil, r.err
	case r.cut && len(d.mainLocations) == 0:
		return nil, inputerr.InFile(r.path, inputerr.AtByte(r.offset(), "the definitions are cut off before the list of ranks"))
	case len(d.mainLocations) == 0:
		return nil, inputerr.Errorf(r.path, "the definitions list no MPI ranks: this is not the trace of an MPI run")
	case r.cut:
		d.cutAt = r.offset()
	}
	return d, nil
}

func (d *definitions) add(kind byte, f *fields) {
	switch kind {
	case otf2spec.DefClock:
		d.ticksPerSecond, d.zero = f.c64(), f.c64()
	case otf2spec.DefString:
		id := f.c32()
		d.strings[id] = f.text()
	case otf2spec.DefLocationGroup:
		id, _, _ := f.c32(), f.c32(), f.byte() // name and type
		d.hosts[id] = strconv.Itoa(int(f.c32()))
	case otf2spec.DefLocation:
		id, _ := f.c64(), f.c32()
		d.locations[id] = locationDef{kind: f.byte(), events: f.c64(), process: f.c32()}
	case otf2spec.DefRegion:
		id, region := f.c32(), regionDef{name: f.c32()}
		_, _, _, _, _ = f.c32(), f.byte(), f.c32(), f.c32(), f.c32() // description, old type, file and lines
		if f.more() {
			_, _ = f.c32(), f.byte() // canonical name and role
			region.isMPI = f.byte() == otf2spec.ParadigmMPI
		}
		d.regions[id] = region
	case otf2spec.DefGroup:
		d.addGroup(f)
	case otf2spec.DefComm:
		id, name, group := f.c32(), f.c32(), f.c32()
		d.comms[id] = commDef{name: name, groups: []uint32{group}, parent: f.c32()}
	case otf2spec.DefInterComm:
		id := f.c32()
		d.comms[id] = commDef{name: f.c32(), groups: []uint32{f.c32(), f.c32()}}
	case otf2spec.DefWindow:
		id, _ := f.c32(), f.c32()
		d.windows[id] = &objectDef{sort: trace.ObjectWindow, comm: f.c32()}
	case otf2spec.DefFile:
		id := f.c32()
		d.fileNames[id] = f.c32()
	case otf2spec.DefHandle:
		id, _, file := f.c32(), f.c32(), f.c32()
		_, _ = f.byte(), f.c32() // the paradigm and the flags
		d.handles[id] = &objectDef{sort: trace.ObjectFile, file: file, comm: f.c32()}
	case otf2spec.DefContext:
		// OTF2 1.5 had a trial record of this number, which no event that is read refers to.
		lenient := *f
		id, region, _ := lenient.c32(), lenient.c32(), lenient.c32()
		d.contexts[id] = contextDef{region: region, parent: lenient.c32()}
	}
}

func (d *definitions) addGroup(f *fields) {
	id, _, oldKind := f.c32(), f.c32(), f.byte()
	g := groupDef{members: make([]uint64, f.count())}
	for i := range g.members {
		g.members[i] = f.c64()
	}
	kind, paradigm := map[byte]byte{4: otf2spec.GroupRanks, 5: otf2spec.GroupSelf, 6: otf2spec.GroupLocations}[oldKind], byte(otf2spec.ParadigmMPI)
	if f.more() {
		kind, paradigm, g.global = f.byte(), f.byte(), f.c32()&flagGlobalMembers != 0
	}
	switch {
	case paradigm != otf2spec.ParadigmMPI:
	case kind == otf2spec.GroupLocations:
		d.mainLocations = g.members
	case kind == otf2spec.GroupRanks || kind == otf2spec.GroupSelf:
		g.self = kind == otf2spec.GroupSelf
		d.groups[id] = g
	}
}
