package otf2

import (
	"context"
	"fmt"

	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/trace"
)

// The kinds of global definition that matter to MPI.
const (
	defClock     = 5
	defString    = 10
	defLocation  = 14
	defRegion    = 15
	defGroup     = 18
	defComm      = 22
	defWindow    = 24
	defContext   = 34
	defFile      = 38
	defHandle    = 40
	defInterComm = 43
)

const (
	paradigmMPI = 4

	groupLocations = 4
	groupRanks     = 5
	groupSelf      = 6

	flagGlobalMembers = 1

	locationThread = 1
)

// definitionFraming gives every record a length.
var definitionFraming [256]framing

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
	r, err := openRecords(ctx, a.stem+".def", a.definitionChunk, &definitionFraming)
	if err != nil {
		return nil, fmt.Errorf("%w; the archive cannot be read without these definitions", err)
	}
	defer r.close()
	d := &definitions{
		strings: map[uint32]string{}, locations: map[uint64]locationDef{}, regions: map[uint32]regionDef{},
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
	case defClock:
		d.ticksPerSecond, d.zero = f.c64(), f.c64()
	case defString:
		id := f.c32()
		d.strings[id] = f.text()
	case defLocation:
		id, _ := f.c64(), f.c32()
		d.locations[id] = locationDef{kind: f.byte(), events: f.c64(), process: f.c32()}
	case defRegion:
		id, region := f.c32(), regionDef{name: f.c32()}
		_, _, _, _, _ = f.c32(), f.byte(), f.c32(), f.c32(), f.c32() // description, old type, file and lines
		if f.more() {
			_, _ = f.c32(), f.byte() // canonical name and role
			region.isMPI = f.byte() == paradigmMPI
		}
		d.regions[id] = region
	case defGroup:
		d.addGroup(f)
	case defComm:
		id, name, group := f.c32(), f.c32(), f.c32()
		d.comms[id] = commDef{name: name, groups: []uint32{group}, parent: f.c32()}
	case defInterComm:
		id := f.c32()
		d.comms[id] = commDef{name: f.c32(), groups: []uint32{f.c32(), f.c32()}}
	case defWindow:
		id, _ := f.c32(), f.c32()
		d.windows[id] = &objectDef{sort: trace.ObjectWindow, comm: f.c32()}
	case defFile:
		id := f.c32()
		d.fileNames[id] = f.c32()
	case defHandle:
		id, _, file := f.c32(), f.c32(), f.c32()
		_, _ = f.byte(), f.c32() // the paradigm and the flags
		d.handles[id] = &objectDef{sort: trace.ObjectFile, file: file, comm: f.c32()}
	case defContext:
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
	kind, paradigm := map[byte]byte{4: groupRanks, 5: groupSelf, 6: groupLocations}[oldKind], byte(paradigmMPI)
	if f.more() {
		kind, paradigm, g.global = f.byte(), f.byte(), f.c32()&flagGlobalMembers != 0
	}
	switch {
	case paradigm != paradigmMPI:
	case kind == groupLocations:
		d.mainLocations = g.members
	case kind == groupRanks || kind == groupSelf:
		g.self = kind == groupSelf
		d.groups[id] = g
	}
}
