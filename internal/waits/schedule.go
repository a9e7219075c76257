package waits

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/causal"
)

// scheduling lists the calls so that each one's return comes after the entries that it needs.
// The scheduler's positions are calls.
type scheduling struct {
	*Run
	scheduler *causal.Scheduler
	waiters   []int32 // by group: how many needs are shared
	cursors   []cursor
	list      []Call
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

// schedule drops a need from each cycle, which only a damaged trace has.
func (r *Run) schedule(ctx context.Context) ([]Call, error) {
	s := &scheduling{Run: r, waiters: make([]int32, len(r.groups.firstSeat)), list: make([]Call, 0, r.Calls())}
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
			return nil, ctx.Err()
		}
		if t, ready := s.scheduler.Next(); ready {
			s.advance(t)
			continue
		}
		stuck, waits := s.scheduler.LowestWaiting()
		if !waits {
			return s.list, nil
		}
		t := s.scheduler.Cycle(stuck)[0]
		r.needs[s.cursors[t].need] = need{}
		s.scheduler.Resume(t)
	}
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
		s.list = append(s.list, at.call)
		s.scheduler.Pass(thread, int(at.call)+2)
	}
}

func (s *scheduling) await(thread int, n need) bool {
	if !n.shared {
		return s.scheduler.AwaitPosition(thread, int(s.thread[n.on]), int(n.on))
	}
	group := s.groups.groupAt[n.on]
	members := int(n.on-s.groups.firstSeat[group]) + 1
	return s.scheduler.Await(thread, causal.Wait{Calls: members, Shared: true, Group: int(group), Waiters: int(s.waiters[group])})
}
