package waits

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

// Replay plays a run again with changes. It is immutable and safe for concurrent use.
//
// Each call returns as long after the last entry that it needs as it did in the run.
// Messages meet the same receives, so a program that adapts to delays would do better.
//
// A replay works with shifts: how much later than in the run something happens. A call is ready once it and
// all that it needs are entered. Each of those entries has a slack, by which it preceded that moment in the run.
// The return's shift is the largest of their shifts, each less its slack.
type Replay struct {
	run *Run
	// steps has, for each call in the order of the returns, one for its own entry and then one for each need.
	steps []step
	joins func() []bool
}

type step struct {
	slack time.Duration
	on    int32 // a call or a seat
	kind  stepKind
}

type stepKind uint8

const (
	ownEntry stepKind = iota
	otherEntry
	membersEntries
)

// NewReplay prepares replays. It fails only if ctx ends.
func (r *Run) NewReplay(ctx context.Context) (*Replay, error) {
	order, err := r.order(ctx)
	if err != nil {
		return nil, err
	}
	count := len(order.calls)
	for _, n := range r.needs {
		if n.kind != NoWait {
			count++
		}
	}
	steps := make([]step, 0, count)
	for _, c := range order.calls {
		// The slacks hold the entries until it is known when the call was ready.
		first, ready := len(steps), r.entry[c]
		steps = append(steps, step{r.entry[c], c, ownEntry})
		for _, n := range r.needsOf(c) {
			if n.kind == NoWait {
				continue
			}
			// What is left of the clocks' errors can put an entry after the return.
			s := step{min(r.entry[r.lastOf(n)], r.exit[c]), n.on, otherEntry}
			if n.shared {
				s.kind = membersEntries
			}
			steps, ready = append(steps, s), max(ready, s.slack)
		}
		for i := first; i < len(steps); i++ {
			steps[i].slack = ready - steps[i].slack
		}
	}
	return &Replay{r, steps, sync.OnceValue(r.findJoins)}, ctx.Err()
}

// Shifts is the memory for one replay at a time. Its zero value is ready for use.
type Shifts struct {
	// entry has a value for each call. Until the previous call has returned, it is the change in the work between them.
	entry []time.Duration
	// last has, by seat, the time of the last entry among the group's members up to there.
	last []time.Duration
}

const unknown = time.Duration(math.MinInt64)

// WallWithFreeCalls returns how long the run would take if the calls at the marked places took no time beyond their waiting.
func (p *Replay) WallWithFreeCalls(ctx context.Context, shifts *Shifts, free []bool) (time.Duration, error) {
	shifts.reset(p.run)
	return p.play(ctx, shifts, free)
}

// play takes shifts that hold the changes in the work. It returns the wall time.
func (p *Replay) play(ctx context.Context, shifts *Shifts, free []bool) (time.Duration, error) {
	r := p.run
	start, _ := r.Span()
	end := start
	for i, calls := 0, 0; i < len(p.steps); calls++ {
		if calls%callsPerCheck == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		own := p.steps[i]
		c, shift := own.on, shifts.entry[own.on]-own.slack
		for i++; i < len(p.steps) && p.steps[i].kind != ownEntry; i++ {
			if s := p.steps[i]; s.kind == otherEntry {
				shift = max(shift, shifts.entry[s.on]-s.slack)
			} else {
				shift = max(shift, shifts.ofMembers(r, s.on)-s.slack)
			}
		}
		switch {
		case free != nil && free[r.place[c]]:
			shift -= r.exit[c] - r.entry[c] - own.slack
		case r.kind[c] >= Polling && r.Places[r.place[c]].Failed:
			shift -= r.Waited(c) // the call that ends the loop waits instead
		}
		if next := int(c) + 1; next < len(r.thread) && r.thread[next] == r.thread[c] {
			shifts.entry[next] += shift
		} else {
			end = max(end, r.exit[c]+shift)
		}
	}
	return end - start, nil
}

func (s *Shifts) reset(r *Run) {
	if s.entry == nil {
		s.entry, s.last = make([]time.Duration, r.Calls()), slices.Repeat([]time.Duration{unknown}, len(r.groups.members))
	} else {
		clear(s.entry)
		for seat := range s.last {
			s.last[seat] = unknown
		}
	}
}

// addWork changes the work before a call. A thread's first call has none, and none can become negative.
func (s *Shifts) addWork(r *Run, c Call, by time.Duration) {
	if c != r.Threads[r.thread[c]].First {
		s.entry[c] = max(s.entry[c]+by, -r.Work(c))
	}
}

// ofMembers returns the shift of the last entry among a group's members up to a seat.
func (s *Shifts) ofMembers(r *Run, end int32) time.Duration {
	if s.last[end] == unknown {
		first, seat := r.groups.firstSeat[r.groups.groupAt[end]], end
		for seat > first && s.last[seat-1] == unknown {
			seat--
		}
		for ; seat <= end; seat++ {
			member := r.groups.members[seat]
			s.last[seat] = r.entry[member] + s.entry[member]
			if seat > first {
				s.last[seat] = max(s.last[seat], s.last[seat-1])
			}
		}
	}
	return s.last[end] - r.entry[r.groups.latest[end]]
}
