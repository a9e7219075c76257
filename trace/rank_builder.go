package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// RankBuilder takes the events of one rank, in program order, from one goroutine at a time.
type RankBuilder struct {
	rankHandle
	builder      *Builder
	rank         *Rank
	requests     requestTable
	prepared     map[Request]started // persistent requests
	window       *window             // nil when every event is kept
	forms        forms
	entries      entries
	position     int
	storedEnd    int           // the position after the last stored event, or 0
	begins, ends time.Duration // the stored events
	highestPeer  int
	markers      int
	timed        bool // some stored event has a time
	sized        bool // some stored collective has a size
	unusable     error
}

// Append adds an event.
//
// An event of kind Auto gets its kind from its function and request; only the
// halves of an MPI_Sendrecv must state theirs. If it completes a post or
// starts a persistent request, it also takes from there the Peer, Tag, Comm
// and Bytes that it leaves zero or open.
func (r *RankBuilder) Append(e Event) error { return r.Add(&e) }

// Add is Append without the copy, which readers of millions of events notice. It fills in e, and keeps no reference to it.
func (r *RankBuilder) Add(e *Event) error {
	if r.unusable != nil {
		return r.unusable
	}
	return r.AddAs(r.forms.of(e), e)
}

// AddAs is Add for a reader that knows which of its events are alike, and keeps a Form for each sort. Events that share one
// must go to one Builder from one goroutine at a time, and have the same Function, Kind, Status, Wildcard, Continues, Comm,
// Site and Arguments.
func (r *RankBuilder) AddAs(f *Form, e *Event) (err error) {
	if r.unusable != nil {
		return r.unusable
	}
	if !f.admits(e) {
		if *f, err = r.newForm(*e); err != nil {
			return err
		}
	}
	if e.Comm == World {
		e.Comm = ""
	}
	var origin *started
	if f.completes && e.Request != NoRequest {
		origin = r.requests.oldest(e.Request)
	}
	if f.provisional {
		if f, err = r.finalForm(e, &f.function.Value, origin); err != nil {
			return err
		}
	}
	e.Kind = f.kind
	if f.peer < 0 {
		e.Peer = int(f.peer)
		if e.Peer == AnyPeer {
			r.rank.data.NamesAnySource = true
		}
	}
	if origin != nil && f.kind == Recv && origin.kind != Post {
		origin = nil
	}
	r.highestPeer = max(r.highestPeer, e.Peer)
	flags, start, isStored := f.flags, r.position, true
	if origin != nil {
		start = origin.position
	}
	if r.window != nil || !f.numbered || r.storedEnd == 0 || r.storedEnd >= MaxEvents || len(r.entries.pending)+len(e.Entered) > 0 {
		if flags, start, isStored, err = r.admit(e, f, origin, start); err != nil {
			return err
		}
	}
	if isStored {
		r.store(e, f, flags, start)
	}
	switch {
	case origin != nil:
		if e.Status != Blocked {
			r.requests.close(e.Request, origin)
		}
	case e.Request == NoRequest || e.Status == Failed:
	case f.starts == startsNothing:
		r.rank.data.LeavesRequests = true
	case f.starts == startsOperation:
		r.requests.open(e.Request).set(r.position, e)
	case f.starts == preparesSend:
		r.prepare(e, Send)
	default:
		r.prepare(e, Post)
	}
	r.position++
	return nil
}

// finalForm completes an event from the live requests, and returns the form that it then has.
func (r *RankBuilder) finalForm(e *Event, function *Function, origin *started) (f *Form, err error) {
	if err := r.infer(e, function, origin); err != nil {
		return nil, err
	}
	if f = r.forms.of(e); !f.admits(e) {
		*f, err = r.newForm(*e)
	}
	return f, err
}

// Position returns the number of events so far, stored or not.
func (r *RankBuilder) Position() int { return r.position }

// Operation is what a request stands for. Its fields are as in Event.
type Operation struct {
	Kind      Kind
	Peer, Tag int
	Bytes     int64
	Comm      string
}

// Started returns the oldest live operation with a request, or else the
// persistent request of that value, whose Kind is Local.
func (r *RankBuilder) Started(request Request) (Operation, bool) {
	s := r.requests.oldest(request)
	if s != nil {
		return Operation{Kind: s.kind, Peer: s.peer, Tag: s.tag, Comm: s.comm, Bytes: s.bytes}, true
	}
	p, ok := r.prepared[request]
	return Operation{Kind: Local, Peer: p.peer, Tag: p.tag, Comm: p.comm, Bytes: p.bytes}, ok
}

// Close frees what only Append needs. Finish does it too, but later.
func (r *RankBuilder) Close() {
	if errors.Is(r.unusable, errClosed) {
		return
	}
	data := &r.rank.data
	if r.window != nil {
		r.markers = r.window.markers
		// An archive can say what a rank omits without giving its events.
		if data.Omitted == nil {
			data.Omitted = r.window.close(r)
		}
	}
	if data.Omitted != nil {
		r.rank.data.Offset = data.Omitted.Before.Events
		for _, op := range data.Omitted.Ops {
			r.builder.commNames.Get(cmp.Or(op.Comm, World))
		}
	}
	data.Events.Seal()
	if r.position == 0 && r.rank.Len() > 0 {
		r.adoptRows()
	}
	r.timed = r.rank.hasTimes()
	data.NamesAnySource = data.NamesAnySource || Wildcard(r.rank.flags>>store.WildcardShift)&WildSource != 0
	data.LeavesRequests = data.LeavesRequests || r.requests.live > 0
	r.requests, r.prepared, r.window, r.unusable = requestTable{}, nil, nil, errClosed
	r.forms, r.entries = forms{}, entries{}
}

// adoptRows counts the rows that a graph file's reader has stored itself. Each is a vertex.
func (r *RankBuilder) adoptRows() {
	n := r.rank.Len()
	r.position, r.storedEnd, r.rank.vertices, r.rank.statuses = n, n, n, 1<<Returned
	var room column.Run
	for first := 0; first < n && r.rank.data.Events.Used(store.FieldPeer); first += len(room) {
		peers := r.rank.data.Events.Read(store.FieldPeer, first, n, &room)
		r.highestPeer = max(r.highestPeer, int(slices.Max(peers))+NoPeer)
		r.rank.data.NamesAnySource = r.rank.data.NamesAnySource || slices.Contains(peers, AnyPeer-NoPeer)
	}
}

var errClosed = errors.New("the rank is closed")

const maxTime = time.Duration(math.MaxInt64 / 2)

func inTime(t time.Duration) bool { return uint64(t+maxTime) <= uint64(2*maxTime) }

func (e *Event) validate() error {
	switch {
	case e.Function == "":
		return errors.New("the event has no function")
	case max(len(e.Function), len(e.Comm), len(e.Site), len(e.Arguments), len(e.Entered)) > MaxNameLength:
		return fmt.Errorf("a name is longer than the limit of %d bytes", MaxNameLength)
	case e.Kind > Other || e.Status > Freed || e.Wildcard > WildBoth:
		return errors.New("the event's kind, status or wildcard is not a defined one")
	case e.Peer < NoPeer || e.Peer >= MaxRanks:
		return checkRank("peer", e.Peer)
	case e.Tag < AnyTag || e.Tag > math.MaxInt32:
		return fmt.Errorf("tag %d is outside 0 to %d", e.Tag, math.MaxInt32)
	case e.Bytes < 0 || e.Thread < 0 || e.Repeat < 0:
		return fmt.Errorf("bytes (%d), thread (%d) and repeat (%d) must not be negative", e.Bytes, e.Thread, e.Repeat)
	case e.Capacity < 0 || e.Offset < 0:
		return fmt.Errorf("capacity (%d) and offset (%d) must not be negative", e.Capacity, e.Offset)
	case !inTime(e.Start) || !inTime(e.End):
		return errors.New("a time is past the limit of 146 years; times are in seconds")
	}
	return nil
}

func isVertex(e *Event, f *Function) bool {
	switch e.Kind {
	case Send:
		return e.Peer != NullPeer && e.Status != Failed
	case Recv:
		return e.Peer != NullPeer && e.Status == Returned
	case Collective, Other:
		return true
	default:
		return f.Class == ClassInit || f.Class == ClassFinalize
	}
}

// admit does what only some events need before they are stored. It reports false if the selection leaves the event out.
// Start is the position of the event's origin, or its own.
func (r *RankBuilder) admit(e *Event, f *Form, origin *started, start int) (flags int64, _ int, isStored bool, err error) {
	flags, entered := f.flags, e.Entered
	if len(r.entries.pending) > 0 {
		entered = r.takeEntries(entered)
	}
	if r.window != nil {
		r.window.enter(entered)
		if isStored, start = r.window.admit(r, e, &f.function.Value, f.vertices > 0, origin); !isStored {
			return 0, 0, false, nil
		}
	}
	if r.rank.Len() >= MaxEvents {
		return 0, 0, false, errTooManyEvents
	}
	if !f.numbered {
		f.number(r.builder, e)
	}
	if entered != "" {
		flags |= int64(r.builder.entered.Get(entered).ID) << store.EnteredShift
	}
	if r.storedEnd == 0 {
		flags &^= store.ContinuesFlag
		r.begins = e.Start
	}
	return flags, start, true, nil
}

// store adds an event's row.
func (r *RankBuilder) store(e *Event, f *Form, flags int64, start int) {
	r.storedEnd, r.ends = r.position+1, e.End
	if f.kind == Collective && e.Bytes > 0 {
		r.sized = true
	}
	rank := r.rank
	rank.vertices += int(f.vertices)
	rank.statuses |= f.statuses
	rank.flags |= flags
	row := rank.data.Events.Add()
	row[store.FieldFlags] = flags
	row[store.FieldFunction] = int64(f.functionID)
	row[store.FieldPeer] = int64(e.Peer - NoPeer)
	row[store.FieldTag] = int64(e.Tag)
	row[store.FieldComm] = int64(f.commID)
	row[store.FieldBytes] = e.Bytes
	row[store.FieldRequest] = int64(e.Request)
	row[store.FieldOrigin] = int64(r.position - start)
	row[store.FieldStart] = int64(e.Start)
	row[store.FieldDuration] = int64(e.End - e.Start)
	row[store.FieldSite] = int64(f.siteID)
	row[store.FieldThread] = int64(e.Thread)
	row[store.FieldRepeat] = int64(max(e.Repeat, 1) - 1)
	row[store.FieldArguments] = int64(f.argumentsID)
	row[store.FieldCapacity] = e.Capacity
	row[store.FieldOffset] = e.Offset
}
