package waits

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
)

// sweep takes all threads through their calls, in an order that their waits allow. The scheduler's positions are calls.
//
// It keeps the threads level in time, however unevenly they make calls. So little is under way between them, and they use few pages.
type sweep struct {
	*Run
	scheduler *causal.Scheduler
	// next has the call that each thread has entered, and not yet left.
	next []Call
	// A thread pauses at its first call that is entered after the horizon.
	horizon time.Duration
	paused  []int
}

func (r *Run) newSweep() *sweep {
	s := &sweep{Run: r, horizon: never}
	s.scheduler = causal.NewScheduler(len(r.Threads), s)
	for i, t := range r.Threads {
		s.next = append(s.next, t.First)
		s.scheduler.Pass(i, t.First+1)
	}
	return s
}

func (s *sweep) ThreadOf(c causal.Call) int { return s.threadOf(c.Event) }

// Member names a group by its first seat, or else by the complement of a collective's index.
func (s *sweep) Member(group, place int) causal.Call {
	if group < 0 {
		member := s.graph.Member(^group, place)
		return causal.Call{Event: s.CallOf(member.Rank, member.Event)}
	}
	return causal.Call{Event: s.needs.seats.At(group + place).member}
}

// run advances the threads until each has ended, waits, or has stopped for a reason of its own.
func (s *sweep) run(ctx context.Context, advance func(thread int)) error {
	for {
		for thread, ready := s.scheduler.Next(); ready; thread, ready = s.scheduler.Next() {
			advance(thread)
		}
		if len(s.paused) == 0 {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.moveHorizon()
	}
}

// pausesAt reports whether a thread must pause before it leaves a call.
func (s *sweep) pausesAt(thread int, x *Record) bool {
	if x.Entry <= s.horizon {
		return false
	}
	s.paused = append(s.paused, thread)
	return true
}

// moveHorizon gives the busiest thread one more turn.
func (s *sweep) moveHorizon() {
	earliest := forever
	for _, thread := range s.paused {
		earliest = min(earliest, s.At(s.next[thread]).Entry)
		s.scheduler.Yield(thread)
	}
	s.paused, s.horizon = s.paused[:0], forever
	for thread, t := range s.Threads {
		if ahead := s.next[thread] + causal.Turn; ahead < t.End && s.At(ahead).Exit >= earliest {
			s.horizon = min(s.horizon, s.At(ahead).Exit)
		}
	}
}
