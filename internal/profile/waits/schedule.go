package waits

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
)

// schedule lists the calls so that each one's return comes after the entries that it needs.
type schedule struct {
	calls []Call
	// A phase is the calls after one meeting, up to and with the next. These are where each ends in the list.
	phaseEnds []int
}

// scheduling makes a schedule. The scheduler's positions are calls.
//
// All threads start each phase together, so that its order does not depend on where the run was cut.
type scheduling struct {
	*Run
	schedule
	scheduler *causal.Scheduler
	waiters   []int32 // by group: how many needs are shared
	cursors   []cursor
	met       []int // the threads that have ended the phase
}

// cursor is the call that a thread is in, and the first of its needs that is not met.
type cursor struct {
	call Call
	need int32
}

func (s *scheduling) ThreadOf(call causal.Call) int { return int(s.thread[call.Event]) }

func (s *scheduling) Member(group, place int) causal.Call {
	return causal.Call{Event: int(s.groups.membersOf(int32(group))[place])}
}

// findSchedule drops a need from each cycle, which only a damaged trace has.
func (r *Run) findSchedule(ctx context.Context) (schedule, error) {
	s := &scheduling{Run: r, waiters: make([]int32, len(r.groups.firstSeat))}
	s.calls = make([]Call, 0, r.Calls())
	s.scheduler = causal.NewScheduler(len(r.Threads), s)
	for _, n := range r.needs {
		if n.shared {
			s.waiters[r.groups.groupAt[n.on]]++
		}
	}
	for i, t := range r.Threads {
		s.cursors = append(s.cursors, cursor{t.First, r.firstNeed[t.First]})
		s.scheduler.Pass(i, int(t.First)+1)
	}
	for turn := 0; ; turn++ {
		if turn%callsPerCheck == 0 && ctx.Err() != nil {
			return schedule{}, ctx.Err()
		}
		if t, ready := s.scheduler.Next(); ready {
			s.advance(t)
			continue
		}
		if len(s.met) > 0 {
			s.startPhase()
			continue
		}
		stuck, waits := s.scheduler.LowestWaiting()
		if !waits {
			s.phaseEnds = append(s.phaseEnds, len(s.calls))
			return s.schedule, nil
		}
		t := s.scheduler.Cycle(stuck)[0]
		r.needs[s.cursors[t].need] = need{}
		s.scheduler.Resume(t)
	}
}

func (s *scheduling) startPhase() {
	s.phaseEnds = append(s.phaseEnds, len(s.calls))
	slices.Sort(s.met)
	for _, thread := range slices.Backward(s.met) {
		s.scheduler.Resume(thread)
	}
	s.met = s.met[:0]
}

// callsPerCheck says how often long loops look whether their context has ended.
const callsPerCheck = 1 << 14

func (s *scheduling) advance(thread int) {
	for at := &s.cursors[thread]; at.call < s.Threads[thread].End; at.call++ {
		for ; at.need < s.firstNeed[at.call+1]; at.need++ {
			if n := s.needs[at.need]; n.kind != NoWait && s.await(thread, n) {
				return
			}
		}
		s.calls = append(s.calls, at.call)
		s.scheduler.Pass(thread, int(at.call)+2)
		if s.isMeeting[at.call] {
			at.call++
			s.scheduler.Suspend(thread)
			s.met = append(s.met, thread)
			return
		}
	}
}

func (s *scheduling) await(thread int, n need) bool {
	if !n.shared {
		return s.scheduler.AwaitPosition(thread, int(s.thread[n.on]), int(n.on))
	}
	group := s.groups.groupAt[n.on]
	members := int(n.on-s.groups.firstSeat[group]) + 1
	return s.scheduler.Await(thread, causal.ForMembers(int(group), members, int(s.waiters[group])))
}
