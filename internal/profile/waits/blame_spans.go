package waits

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// A span has at least leastInSpan calls, unless it begins the run. The blame of more than mostHeld is not kept to be visited later.
const leastInSpan, mostHeld = 1 << 13, 1 << 17

// BlameVisitor is told the calls of the last phase first, and each thread's from last to first.
type BlameVisitor struct {
	// Call must not keep the blame.
	Call func(thread int, c Call, x *Record, blame *Blame)
	// EndPhase follows the calls of each phase. It may be nil.
	EndPhase func(phase int)
}

// span is some phases in a row. No wait passes its blame on across a meeting, so each span is one job's work.
type span struct {
	blamer
	// It has the turns from firstTurn up to but without endTurn.
	firstTurn, endTurn, calls int
	// held is what the visitor will be told. The end of a phase has the call None.
	held []blamedCall
	err  error
}

type blamedCall struct {
	thread int
	call   Call
	Blame
}

// spans deals out a run's spans from last to first, and hands their blame to the visitor in that order.
type spans struct {
	*Run
	order   order
	visitor BlameVisitor
	// The turns before endTurn, and each thread's calls before its end, have not been dealt out.
	endTurn int
	ends    []Call
	phase   int

	// carried is what later spans have charged to earlier calls, mostly for the time in a meeting. A thread has none before carriedFrom.
	carried     map[Call]Blame
	carriedFrom []Call
}

// Blame charges each wait to the work that caused it. It fails only if ctx ends.
func (r *Run) Blame(ctx context.Context, visitor BlameVisitor) error {
	order, err := r.findOrder(ctx)
	if err != nil {
		return err
	}
	defer order.turns.Free()
	all := &spans{Run: r, order: order, visitor: visitor, endTurn: order.count, phase: r.Phases() - 1, carried: map[Call]Blame{}}
	for _, t := range r.Threads {
		all.ends = append(all.ends, t.End)
	}
	all.carriedFrom = slices.Clone(all.ends)
	if !slices.ContainsFunc(r.Threads, func(t Thread) bool { return !r.At(t.End - 1).is(isMeeting) }) {
		all.phase-- // the last has no calls
	}
	hold := func(s *span) {
		if s.held = s.held[:0]; s.calls <= mostHeld {
			s.err = s.chargeAll(ctx, order, func(thread int, c Call, blame *Blame) { s.held = append(s.held, blamedCall{thread, c, *blame}) })
		}
	}
	return pool.Ordered(ctx, all.deal, hold, func(s *span) error {
		if s.calls > mostHeld {
			s.err = s.chargeAll(ctx, order, all.visit)
		}
		for i := range s.held {
			all.visit(s.held[i].thread, s.held[i].call, &s.held[i].Blame)
		}
		all.carry(s)
		return s.err
	})
}

// deal makes s the last span that is left, or reports false.
func (all *spans) deal(s *span) (bool, error) {
	if s.Run == nil {
		s.blamer = blamer{Run: all.Run, ledgers: make([]ledger, len(all.Threads)), times: make([]activityTimes, 2*len(all.Places)+1)}
		for thread := range s.ledgers {
			s.ledgers[thread].ring = make([]Blame, 2)
		}
	}
	s.firstTurn, s.endTurn, s.calls = all.endTurn, all.endTurn, 0
	for thread, end := range all.ends {
		s.ledgers[thread] = ledger{settled: end, visited: end, first: end, firstPoll: end, ring: s.ledgers[thread].ring}
	}
	for s.firstTurn > 0 {
		s.firstTurn--
		t := all.order.turns.At(s.firstTurn)
		s.ledgers[t.thread].first -= int(t.calls)
		all.ends[t.thread] -= int(t.calls)
		if s.calls += int(t.calls); t.beginsPhase && s.calls >= leastInSpan {
			break
		}
	}
	all.endTurn = s.firstTurn
	return s.calls > 0, nil
}

func (s *span) chargeAll(ctx context.Context, order order, visit func(thread int, c Call, blame *Blame)) (err error) {
	s.visit = visit
	for end := s.endTurn; end > s.firstTurn && err == nil; {
		end, err = s.chargePhase(ctx, order, end)
		visit(0, None, new(Blame))
	}
	return err
}

func (all *spans) visit(thread int, c Call, blame *Blame) {
	if c == None {
		if all.visitor.EndPhase != nil {
			all.visitor.EndPhase(all.phase)
		}
		all.phase--
		return
	}
	if c >= all.carriedFrom[thread] {
		blame.Before += all.carried[c].Before
		blame.InCall += all.carried[c].InCall
		delete(all.carried, c)
	}
	all.visitor.Call(thread, c, all.At(c), blame)
}

// carry takes what is left in a span's ledgers.
func (all *spans) carry(s *span) {
	for thread := range s.ledgers {
		l := &s.ledgers[thread]
		for c := l.visited - len(l.ring); c < l.visited; c++ {
			if left := l.of(c); *left != (Blame{}) {
				sum := all.carried[c]
				all.carried[c] = Blame{Before: sum.Before + left.Before, InCall: sum.InCall + left.InCall}
				all.carriedFrom[thread], *left = min(all.carriedFrom[thread], c), Blame{}
			}
		}
	}
}
