package trace

import (
	"math"
	"unsafe"

	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// Form is what a Builder has worked out for events that differ only in their numbers and times. A program's
// loops repeat a few forms millions of times, so each is checked and resolved once. The zero value is blank.
type Form struct {
	function *intern.Entry[Function] // nil while the form is blank

	// These are as they are stored. The communicator and the site get their numbers only with the first stored event.
	flags                                   int64
	functionID, argumentsID, commID, siteID int32
	numbered                                bool
	vertices, statuses                      uint8

	kind Kind
	peer int8 // if negative, it replaces the event's
	// completes means that a request may be a live one. If the form is provisional, the live requests may change the event.
	completes, provisional bool
	// starts says what the event does with a request that it does not complete.
	starts starting

	// These bound the numbers for which all that holds.
	leastPeer, mostPeer, leastTag, mostRepeat int
}

// newForm checks an event, and does all for it that does not depend on the events before it.
func (r *RankBuilder) newForm(e Event) (Form, error) {
	if err := e.validate(); err != nil {
		return Form{}, err
	}
	f := Form{function: r.builder.spellings.Get(e.Function).Value, leastTag: AnyTag, mostRepeat: math.MaxInt}
	if f.leastPeer, f.mostPeer = e.Peer, e.Peer; e.Peer >= 0 {
		f.leastPeer, f.mostPeer = 0, MaxRanks-1
	}
	function, arguments := &f.function.Value, r.builder.arguments.Get(e.Arguments)
	if err := arguments.Value.err; err != nil {
		return Form{}, err
	}
	f.functionID, f.argumentsID, f.completes = int32(f.function.ID), int32(arguments.ID), mayComplete(&e, function)
	if e.Kind == Auto && (f.completes || function.Class == ClassStart || function.Class == ClassRecv && function.NonBlocking) {
		f.provisional = true
		return f, nil
	}
	if err := r.resolve(&e, function, &f); err != nil {
		return Form{}, err
	}
	f.provisional = f.completes && function.Class == ClassFree
	f.kind, f.peer, f.starts, f.statuses = e.Kind, int8(min(e.Peer, 0)), startingOf(&e, function), 1<<e.Status
	f.flags = int64(e.Kind) | int64(e.Wildcard)<<store.WildcardShift | int64(e.Status)<<store.StatusShift
	if e.Continues {
		f.flags |= store.ContinuesFlag
	}
	if isVertex(&e, function) || r.builder.trace.IsGraph() {
		f.flags, f.vertices = f.flags|store.VertexFlag, 1
	}
	return f, nil
}

// admits reports whether newForm would give the same form for an event's numbers. A blank form admits none.
func (f *Form) admits(e *Event) bool {
	// A value that is out of its range makes one of these negative.
	signs := (e.Peer - f.leastPeer) | (f.mostPeer - e.Peer) | (e.Tag - f.leastTag) | (math.MaxInt32 - e.Tag) |
		e.Repeat | (f.mostRepeat - e.Repeat) | e.Thread | (MaxNameLength - len(e.Entered))
	return int64(signs)|e.Bytes|e.Capacity|e.Offset >= 0 && inTime(e.Start) && inTime(e.End) && f.function != nil
}

// number looks up the names that only a stored event adds to the trace.
func (f *Form) number(b *Builder, e *Event) {
	if e.Comm != "" {
		f.commID = int32(b.commNames.Get(e.Comm).ID)
	}
	f.siteID, f.numbered = int32(b.sites.Get(e.Site).ID), true
}

// mostForms is several times as many as the main loop of a large program has.
const mostForms = 1024

// forms is a hash table that is at most half full. It goes by the addresses of an event's strings, and reads none of
// their bytes. It keeps those strings alive, so no other text can come to have their addresses.
type forms struct {
	slots []formSlot // their number is a power of two
	used  int
}

type formSlot struct {
	function, comm, site, arguments string
	traits                          uint64 // 0 marks a free slot
	form                            Form
}

func address(s string) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.StringData(s)))) }

func identical(a, b string) bool { return address(a) == address(b) && len(a) == len(b) }

// of returns an event's form, which may be blank. It is valid until the next call.
func (t *forms) of(e *Event) *Form {
	const spread = 0x9E3779B97F4A7C15
	traits := uint64(e.Kind) | uint64(e.Status)<<8 | uint64(e.Wildcard)<<16 | uint64(min(max(e.Peer, NoPeer-1), 0)-1)<<32
	if e.Continues {
		traits |= 1 << 24
	}
	hash := (address(e.Function)<<20 + address(e.Comm)<<14 + address(e.Site)<<7 + address(e.Arguments) + traits) * spread
	for at := hash >> 53; ; at++ {
		s := &t.slots[at&uint64(len(t.slots)-1)]
		if s.traits == traits && identical(s.function, e.Function) && identical(s.site, e.Site) &&
			identical(s.arguments, e.Arguments) && identical(s.comm, e.Comm) {
			return &s.form
		}
		if s.traits == 0 {
			return t.take(s, e, traits)
		}
	}
}

// take gives a free slot to an event. A table that is half full starts afresh instead, with more room.
func (t *forms) take(free *formSlot, e *Event, traits uint64) *Form {
	if t.used < len(t.slots)/2 {
		t.used++
		free.function, free.comm, free.site, free.arguments, free.traits = e.Function, e.Comm, e.Site, e.Arguments, traits
		return &free.form
	}
	if t.used < mostForms {
		t.slots = make([]formSlot, 4*len(t.slots))
	}
	clear(t.slots)
	t.used = 0
	return t.of(e)
}
