package waits

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Spare is a reason why a program could do without a call.
type Spare uint8

// The reasons.
const (
	// NeedlessBarrier is a barrier whose members make a collective next, on the same communicator.
	NeedlessBarrier Spare = iota
	// SmallCollective is a tiny collective that follows straight on another just like it, in a row of several.
	SmallCollective
	// Spares is one more than the last.
	Spares
)

const (
	// noWork is too short to use a result, or to read a file.
	noWork = 50 * time.Microsecond
	// A row of tiny collectives has at least shortestRow.
	shortestRow = 4
)

// SpareCalls are the calls of a run that it could do without.
type SpareCalls struct {
	// Counts has their number in each tally, for each reason.
	Counts [][Spares]int
	// reasons has each call's, plus one.
	reasons *spool.Column[uint8]
	// mu keeps one thread's search from trimming reasons while another writes there.
	mu sync.Mutex
}

// FindSpareCalls looks at the collectives of some places. A barrier is spare only if all those of its place are. It fails only if ctx ends.
func (r *Run) FindSpareCalls(ctx context.Context, places []bool) (*SpareCalls, error) {
	s := &SpareCalls{Counts: make([][Spares]int, len(r.Tallies)), reasons: spool.NewColumn[uint8](r.graph.Cache(), r.calls.Len())}
	// A barrier may order what ranks do to a window or a file, and only a like collective in its place does that too.
	sharesData := slices.ContainsFunc(r.graph.Trace().Functions(), func(f trace.Function) bool { return f.On != trace.ObjectComm })
	err := pool.Each(ctx, len(r.Threads), func(thread int) error {
		t := r.Threads[thread]
		search := spareSearch{Run: r, SpareCalls: s, events: r.graph.Trace().Ranks()[t.Rank], sharesData: sharesData, last: None}
		for c, x := range r.calls.All(t.First, t.End) {
			if place := r.Tallies[x.Tally].Place; (places[place] || search.last != None) && (x.is(isActive) || x.is(isFailed)) {
				search.add(c, x, places[place])
			}
		}
		search.endRow()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reasons.Trim()
		return nil
	})
	needed := make([]bool, len(r.Places))
	for id, t := range r.Tallies {
		needed[t.Place] = needed[t.Place] || s.Counts[id][NeedlessBarrier] < t.Calls
	}
	for id, t := range r.Tallies {
		if needed[t.Place] {
			s.Counts[id][NeedlessBarrier] = 0
		}
	}
	return s, err
}

// spareSearch follows the calls of one thread.
type spareSearch struct {
	*Run
	*SpareCalls
	events     *trace.Rank
	sharesData bool
	// last is the call before if that is a collective to look at, and otherwise None.
	last Call
	// row counts the like collectives that end with it. Those of them that may be spare and are not marked yet are pending.
	row     int
	pending []Call
}

func (s *spareSearch) add(c Call, x *Record, isWanted bool) {
	last := s.last
	if s.last = None; isWanted {
		s.last = c
	}
	if last == None {
		return
	}
	before, own := s.At(last), s.placeOf(x).Function
	if own.Class != trace.ClassCollective || own.NonBlocking || own.Neighbors || s.events.Comm(int(before.Event)) != s.events.Comm(int(x.Event)) {
		s.endRow()
		return
	}
	switch atOnce := x.Entry-before.Exit < noWork; {
	case s.placeOf(before).Function.Flow == trace.FlowBarrier:
		// One call's time says little on a busy machine.
		tally := &s.Tallies[x.Tally]
		atOnce = atOnce || tally.Work/time.Duration(tally.Calls) < noWork
		isBarrier := own.Flow == trace.FlowBarrier
		meets := own.Flow == trace.FlowAllToAll && own.HasEqualShares() && !s.events.Arguments(int(x.Event)).Empty
		if atOnce && (meets || isBarrier) || (meets || atOnce) && !s.sharesData {
			s.mark(last, NeedlessBarrier)
		}
	case atOnce && s.areAlike(int(before.Event), int(x.Event)):
		if s.row, s.pending = max(s.row, 1)+1, append(s.pending, c); s.row >= shortestRow {
			for _, c := range s.pending {
				s.mark(c, SmallCollective)
			}
			s.pending = s.pending[:0]
		}
	default:
		s.endRow()
	}
}

// areAlike reports whether two collectives are tiny, and differ only in their data.
func (s *spareSearch) areAlike(a, b int) bool {
	e := s.events
	return e.Function(a) == e.Function(b) && e.Peer(a) == e.Peer(b) && max(e.Bytes(a), e.Bytes(b)) <= TinyBytes &&
		e.Arguments(a).Op == e.Arguments(b).Op && store.Of(s.graph.Trace()).SizedCollectives
}

func (s *spareSearch) endRow() { s.row, s.pending = 0, s.pending[:0] }

func (s *spareSearch) mark(c Call, reason Spare) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*s.reasons.Edit(c) = uint8(reason) + 1
	s.Counts[s.At(c).Tally][reason]++
}

// reasonOf reports whether a call is spare, and why.
func (s *SpareCalls) reasonOf(c Call, x *Record) (Spare, bool) {
	if s == nil || s.Counts[x.Tally] == [Spares]int{} {
		return 0, false
	}
	reason := Spare(*s.reasons.At(c) - 1)
	return reason, reason < Spares && s.Counts[x.Tally][reason] > 0
}
