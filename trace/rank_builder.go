package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// RankBuilder takes the events of one rank, in program order, from one goroutine at a time.
type RankBuilder struct {
	rankHandle
	builder      *Builder
	rank         *Rank
	requests     requestTable
	prepared     map[Request]started                    // persistent requests
	window       *window                                // nil when every event is kept
	spelling     *intern.Entry[*intern.Entry[Function]] // the last event's
	entries      entries
	position     int
	storedEnd    int           // the position after the last stored event, or 0
	begins, ends time.Duration // the stored events
	highestPeer  int
	markers      int
	timed        bool // some stored event has a time
	sized        bool // some stored collective has a size
	unusable     error
	consumerErr  error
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
	if err := e.validate(); err != nil {
		return err
	}
	if r.spelling == nil || e.Function != r.spelling.Name {
		r.spelling = r.builder.spellings.Get(e.Function)
	}
	function := r.spelling.Value
	arguments, err := r.numberOf(e.Arguments)
	if err != nil {
		return err
	}
	origin, err := r.resolve(e, &function.Value)
	if err != nil {
		return err
	}
	vertex := isVertex(e, &function.Value) || r.builder.trace.IsGraph()
	r.highestPeer = max(r.highestPeer, e.Peer)
	entered := e.Entered
	if len(r.entries.pending) > 0 {
		entered = r.takeEntries(entered)
	}
	stored, start := true, r.position
	if r.window != nil {
		r.window.enter(entered)
		stored, start = r.window.admit(r, e, &function.Value, vertex, origin)
	} else if origin != nil {
		start = origin.position
	}
	if stored {
		if r.rank.Len() >= batchEvents {
			if err := r.makeRoom(e); err != nil {
				return err
			}
		}
		r.store(e, function, arguments, entered, vertex, r.position-start)
	}
	if e.Request != NoRequest {
		r.track(e, &function.Value, origin)
	}
	if e.Kind == Collective && stored {
		r.sized = r.sized || e.Bytes > 0
	}
	r.position++
	return nil
}

// numberOf returns the number under which some arguments are stored.
func (r *RankBuilder) numberOf(arguments string) (int, error) {
	if arguments == "" {
		return 0, nil
	}
	entry := r.builder.arguments.Get(arguments)
	return entry.ID, entry.Value.err
}

// makeRoom prepares a long rank for one more event. Batches end between calls.
func (r *RankBuilder) makeRoom(e *Event) error {
	switch {
	case r.builder.consume != nil && !e.Continues:
		return r.handOver(false)
	case r.rank.Len() == MaxEvents:
		return errTooManyEvents
	}
	return nil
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
	if r.builder.consume != nil && r.storedEnd > 0 {
		r.consumerErr = r.handOver(true)
	}
	data.Events.Seal()
	if r.position == 0 && r.rank.Len() > 0 {
		r.adoptRows()
	}
	r.timed = r.timed || r.rank.hasTimes()
	r.requests, r.prepared, r.window, r.entries, r.unusable = requestTable{}, nil, nil, entries{}, errClosed
}

// adoptRows counts the rows that a graph file's reader has stored itself. Each is a vertex.
func (r *RankBuilder) adoptRows() {
	n := r.rank.Len()
	r.position, r.storedEnd, r.rank.vertices, r.rank.statuses = n, n, n, 1<<Returned
	var room column.Run
	for first := 0; first < n; first += len(room) {
		highest := slices.Max(r.rank.data.Events.Read(store.FieldPeer, first, n, &room))
		r.highestPeer = max(r.highestPeer, int(highest)+NoPeer)
	}
}

var errClosed = errors.New("the rank is closed")

const maxTime = time.Duration(math.MaxInt64 / 2)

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
	case max(e.Start, e.End) > maxTime || min(e.Start, e.End) < -maxTime:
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

func (r *RankBuilder) store(e *Event, function *intern.Entry[Function], arguments int, entered string, vertex bool, origin int) {
	flags := int64(e.Kind) | int64(e.Wildcard)<<store.WildcardShift | int64(e.Status)<<store.StatusShift
	if e.Continues && r.storedEnd > 0 {
		flags |= store.ContinuesFlag
	}
	if vertex {
		flags |= store.VertexFlag
		r.rank.vertices++
	}
	if entered != "" {
		flags |= int64(r.builder.entered.Get(entered).ID) << store.EnteredShift
	}
	r.rank.statuses |= 1 << e.Status
	r.rank.flags |= flags
	if r.storedEnd == 0 {
		r.begins = e.Start
	}
	r.storedEnd, r.ends = r.position+1, e.End
	row := r.rank.data.Events.Add()
	row[store.FieldFlags] = flags
	row[store.FieldFunction] = int64(function.ID)
	row[store.FieldPeer] = int64(e.Peer - NoPeer)
	row[store.FieldTag] = int64(e.Tag)
	row[store.FieldBytes] = e.Bytes
	row[store.FieldRequest] = int64(e.Request)
	row[store.FieldOrigin] = int64(origin)
	row[store.FieldStart] = int64(e.Start)
	row[store.FieldDuration] = int64(e.End - e.Start)
	row[store.FieldThread] = int64(e.Thread)
	row[store.FieldRepeat] = int64(max(e.Repeat, 1) - 1)
	row[store.FieldArguments] = int64(arguments)
	row[store.FieldCapacity] = e.Capacity
	row[store.FieldOffset] = e.Offset
	row[store.FieldComm], row[store.FieldSite] = 0, 0
	if e.Comm != "" {
		row[store.FieldComm] = int64(r.builder.commNames.Get(e.Comm).ID)
	}
	if e.Site != "" {
		row[store.FieldSite] = int64(r.builder.sites.Get(e.Site).ID)
	}
}
