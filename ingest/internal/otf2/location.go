package otf2

import (
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	measurementOff = 2
	// maxDepth is the limit on regions that are open at once.
	maxDepth = 1 << 20
	// maxMisnesting is how far down the stack a region that is left is looked for.
	maxMisnesting = 64
	// maxOperations is the limit on the MPI records of one call.
	maxOperations = 1 << 22
)

// operation is one MPI record.
type operation struct {
	kind       byte
	collective byte   // or a lock's type
	peer, tag  uint32 // a collective's peer is its root, and an epoch's tag its group
	object     *objectView
	comm       *view // nil if the definitions lack it
	bytes      uint64
	received   uint64 // by a collective, whose bytes are those sent
	request    uint64
}

// call is an MPI region with the records inside it, or the entry to a user region.
type call struct {
	*region
	site       string
	start, end time.Duration
	thread     int
	blocked    bool
	// implied means that the record stood outside any MPI region.
	implied    bool
	operations []operation
}

type frame struct {
	*region
	site    string // the innermost user region, this one included
	entered uint64
	// first is the index of the first operation inside, and calls the number of MPI calls entered so far.
	first, calls int
}

// location turns the records of one thread into calls.
type location struct {
	*records
	archive *archive
	local   *localDefinitions
	// entries says whether the entries to user regions are wanted too.
	entries bool

	regions, contexts cache[region]
	comms             cache[view]
	windows, files    cache[objectView]

	stack      []frame
	open       int // the MPI regions on the stack
	calls      int
	operations []operation
	release    int // the operations from here on belong to the current call
	ended      bool

	call      call
	mergeTime time.Duration
	skipped   [256]int
	// isOff means that measurement is switched off, and paused that it has ever been.
	isOff, paused bool
}

var unknownRegion = &region{}

func openLocation(ctx context.Context, a *archive, id uint64, rank, thread int) (*location, error) {
	local, err := readLocal(ctx, a.anchor, id)
	if err != nil {
		return nil, err
	}
	r, err := openRecords(ctx, a.file(id, ".evt"), a.eventChunk, true)
	if err != nil {
		return nil, err
	}
	l := &location{records: r, archive: a, local: local, call: call{thread: thread}, release: -1}
	lookup := func(known map[uint32]*region, kind int) func(uint32) *region {
		return func(id uint32) *region {
			if r := known[local.mappings[kind].global(id)]; r != nil {
				return r
			}
			return unknownRegion
		}
	}
	l.regions.resolve, l.contexts.resolve = lookup(a.regions, mapRegions), lookup(a.contexts, mapContexts)
	l.comms.resolve = func(id uint32) *view {
		if c := a.comms[local.mappings[mapComms].global(id)]; c != nil {
			return a.viewOf(c, rank)
		}
		return nil
	}
	lookupObject := func(known map[uint32]*objectDef, kind int) func(uint32) *objectView {
		return func(id uint32) *objectView {
			def := known[local.mappings[kind].global(id)]
			if def == nil || a.comms[def.comm] == nil {
				return nil
			}
			if v := a.viewOf(a.comms[def.comm], rank); v != nil {
				return &objectView{def, v}
			}
			return nil
		}
	}
	l.windows.resolve, l.files.resolve = lookupObject(a.windows, mapWindows), lookupObject(a.handles, mapHandles)
	return l, nil
}

// advance moves to the next call, and reports whether there is one.
func (l *location) advance() bool {
	if l.release >= 0 {
		l.operations, l.release = l.operations[:l.release], -1
	}
	for !l.ended && l.next() {
		l.events++
		var endsCall bool
		switch l.id {
		case otf2spec.Enter:
			endsCall = l.enter(l.regions.get(l.c32()))
		case otf2spec.Leave:
			endsCall = l.leave(l.regions.get(l.c32()))
		case otf2spec.Attributes:
			l.events-- // they are part of the next event
		default:
			endsCall = l.take()
		}
		if endsCall && !l.damaged {
			return l.err == nil
		}
	}
	l.ended = true
	return l.err == nil && l.closeOpenCall()
}

// take handles any other event, and reports whether it ends a call.
func (l *location) take() bool {
	switch l.id {
	case otf2spec.ContextEnter:
		return l.enter(l.contexts.get(l.c32()))
	case otf2spec.ContextLeave:
		return l.leave(l.contexts.get(l.c32()))
	case otf2spec.Send, otf2spec.Isend, otf2spec.Recv, otf2spec.Irecv:
		o := l.addOperation()
		o.peer, o.comm, o.tag, o.bytes = l.c32(), l.comms.get(l.c32()), l.c32(), l.c64()
		if l.id == otf2spec.Isend || l.id == otf2spec.Irecv {
			o.request = l.c64()
		}
	case otf2spec.IsendComplete, otf2spec.IrecvRequest, otf2spec.RequestTest, otf2spec.RequestCancelled, otf2spec.CollectiveRequest:
		l.addOperation().request = l.c64()
	case otf2spec.CollectiveEnd, otf2spec.CollectiveComplete:
		o := l.addOperation()
		o.collective, o.comm, o.peer, o.bytes = l.byte(), l.comms.get(l.c32()), l.c32(), l.c64()
		o.received = l.c64()
		if l.id == otf2spec.CollectiveComplete {
			o.request = l.c64()
		}
	case otf2spec.Measurement:
		l.isOff = l.byte() == measurementOff
		l.paused = l.paused || l.isOff
		return false
	case otf2spec.CollectiveBegin, otf2spec.CommCreate, otf2spec.CommDestroy:
		return false
	default:
		if l.open == 0 || !isObjectRecord(l.id) || !l.takeObjectRecord() {
			l.skipped[l.id]++
			return false
		}
	}
	if len(l.operations) > maxOperations {
		return !l.fail("one call has over %d MPI records, the limit", maxOperations)
	}
	return l.open == 0 && l.imply()
}

func (l *location) addOperation() *operation {
	l.operations = append(l.operations, operation{})
	o := &l.operations[len(l.operations)-1]
	o.kind = l.id
	return o
}

func (l *location) site() string {
	if len(l.stack) == 0 {
		return ""
	}
	return l.stack[len(l.stack)-1].site
}

func (l *location) enter(r *region) bool {
	if len(l.stack) == maxDepth {
		return !l.fail("regions nest deeper than the limit of %d", maxDepth)
	}
	site := r.Name
	if r.isMPI {
		site = r.caller
		if site == "" {
			site = l.site()
		}
		l.open++
		l.calls++
	}
	l.stack = append(l.stack, frame{})
	f := &l.stack[len(l.stack)-1]
	f.region, f.site, f.entered, f.first, f.calls = r, site, l.ticks, len(l.operations), l.calls
	if r.isMPI || !l.entries {
		return false
	}
	l.deliver(f)
	return true
}

// leave allows for regions that overlap, and for those entered while measurement was off.
func (l *location) leave(r *region) bool {
	for i := len(l.stack) - 1; i >= max(0, len(l.stack)-maxMisnesting); i-- {
		f := &l.stack[i]
		if f.region != r && f.Name != r.Name {
			continue
		}
		isMPI := f.isMPI
		if isMPI {
			l.open--
			l.deliver(f)
		}
		if i == len(l.stack)-1 {
			l.stack = l.stack[:i]
		} else {
			l.stack = slices.Delete(l.stack, i, i+1)
		}
		return isMPI
	}
	return false
}

// deliver makes a frame the current call. A call is delivered when it ends, so an inner call comes before the outer one.
func (l *location) deliver(f *frame) {
	c := &l.call
	l.release = min(f.first, len(l.operations))
	c.region, c.site, c.operations, c.blocked, c.implied = f.region, f.site, l.operations[l.release:], false, false
	c.start, c.end = l.archive.since(l.local.correct(f.entered)), l.archive.since(l.local.correct(l.ticks))
}

// imply makes up the call for a record whose enclosing MPI region was filtered out of the trace.
func (l *location) imply() bool {
	last := len(l.operations) - 1
	r := impliedRegion(&l.operations[last])
	if r == nil {
		l.operations = l.operations[:last]
		return false
	}
	l.deliver(&frame{region: r, site: l.site(), entered: l.ticks, first: last})
	l.call.implied = true
	return true
}

// closeOpenCall delivers a call that is still open at the end of the file. The call
// counts as blocked if the file is complete and no other call began after it.
func (l *location) closeOpenCall() bool {
	for len(l.stack) > 0 {
		f := l.stack[len(l.stack)-1]
		l.stack = l.stack[:len(l.stack)-1]
		if f.isMPI {
			l.deliver(&f)
			l.call.blocked = !l.cut && !l.paused && f.calls == l.calls && !f.NonBlocking && f.Class > trace.ClassFinalize
			return true
		}
	}
	return false
}
