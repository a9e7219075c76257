package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/intern"
)

// RankBuilder takes the events of one rank, in program order, from one goroutine at a time.
type RankBuilder struct {
	cutSlot     // set by Close, or before it by a reader that knows the cut without the events
	builder     *Builder
	rank        *Rank
	requests    requestTable
	prepared    map[Request]started                    // persistent requests
	window      *window                                // nil when every event is kept
	spelling    *intern.Entry[*intern.Entry[Function]] // the last event's
	position    int
	highestPeer int
	markers     int
	unusable    error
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
	origin, err := r.resolve(e, &function.Value)
	if err != nil {
		return err
	}
	vertex := isVertex(e, &function.Value) || *annex.Of(r.builder) != nil
	r.highestPeer = max(r.highestPeer, e.Peer)
	distance := 0
	if origin != nil {
		distance = r.position - origin.position
	}
	if r.window == nil || r.window.admit(r, e, function.Name, vertex, origin, &distance) {
		if r.rank.Len() == MaxEvents {
			return errTooManyEvents
		}
		r.store(e, function, vertex, distance)
	}
	if e.Request != NoRequest {
		r.track(e, &function.Value, origin)
	}
	r.position++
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

// Enter says that the rank entered a user region, which a Selection may use as its marker.
func (r *RankBuilder) Enter(region string) {
	if r.window != nil {
		r.window.enter(r, region)
	}
}

// Close frees what only Append needs. Finish does it too, but later.
func (r *RankBuilder) Close() {
	if r.window != nil {
		cut := annex.Of(&r.cutSlot)
		if *cut == nil {
			*cut = r.window.close(r)
		}
		if *annex.Of(r.rank) = *cut; *cut != nil {
			for _, g := range (*cut).Ghosts {
				r.builder.commNames.Get(cmp.Or(g.Comm, World))
			}
		}
	}
	r.rank.events.Seal()
	r.requests, r.prepared, r.window, r.unusable = requestTable{}, nil, nil, errClosed
}

var errClosed = errors.New("the rank is closed")

const maxTime = time.Duration(math.MaxInt64 / 2)

func (e *Event) validate() error {
	switch {
	case e.Function == "":
		return errors.New("the event has no function")
	case max(len(e.Function), len(e.Comm), len(e.Site)) > MaxNameLength:
		return fmt.Errorf("a name is longer than the limit of %d bytes", MaxNameLength)
	case e.Kind > Other || e.Status > Freed || e.Wildcard > WildBoth:
		return errors.New("the event's kind, status or wildcard is not a defined one")
	case e.Peer < NoPeer || e.Peer >= MaxRanks:
		return checkRank("peer", e.Peer)
	case e.Tag < AnyTag || e.Tag > math.MaxInt32:
		return fmt.Errorf("tag %d is outside 0 to %d", e.Tag, math.MaxInt32)
	case e.Bytes < 0 || e.Thread < 0 || e.Repeat < 0:
		return fmt.Errorf("bytes (%d), thread (%d) and repeat (%d) must not be negative", e.Bytes, e.Thread, e.Repeat)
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

func (r *RankBuilder) store(e *Event, function *intern.Entry[Function], vertex bool, origin int) {
	flags := int64(e.Kind) | int64(e.Wildcard)<<wildcardShift | int64(e.Status)<<statusShift
	if e.Continues && r.rank.Len() > 0 {
		flags |= continuesFlag
	}
	if vertex {
		flags |= vertexFlag
		r.rank.vertices++
	}
	r.rank.statuses |= 1 << e.Status
	row := r.rank.events.Add()
	row[fieldFlags] = flags
	row[fieldFunction] = int64(function.ID)
	row[fieldPeer] = int64(e.Peer - NoPeer)
	row[fieldTag] = int64(e.Tag)
	row[fieldBytes] = e.Bytes
	row[fieldRequest] = int64(e.Request)
	row[fieldOrigin] = int64(origin)
	row[fieldStart] = int64(e.Start)
	row[fieldDuration] = int64(e.End - e.Start)
	row[fieldThread] = int64(e.Thread)
	row[fieldRepeat] = int64(max(e.Repeat, 1) - 1)
	row[fieldComm], row[fieldSite] = 0, 0
	if e.Comm != "" {
		row[fieldComm] = int64(r.builder.commNames.Get(e.Comm).ID)
	}
	if e.Site != "" {
		row[fieldSite] = int64(r.builder.sites.Get(e.Site).ID)
	}
}
