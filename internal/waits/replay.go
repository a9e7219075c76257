package waits

import (
	"context"
	"math"
	"slices"
	"time"
)

// Change is what is different in a replay.
type Change struct {
	// Work is added to the work before some calls. It may be negative.
	Work []Adjustment
	// Free marks, by place, the calls that take no time beyond their waiting.
	Free []bool
}

// Adjustment is a change in the work before a call.
type Adjustment struct {
	Call Call
	By   time.Duration
}

// Replayer is the memory for one replay at a time. Its zero value is ready for use.
type Replayer struct {
	entry []time.Duration // by call
	last  []time.Duration // by seat: the last entry among the group's members up to there
}

const unknown = time.Duration(math.MinInt64)

// Wall returns how long the run would take with a change.
//
// Each call returns as long after the last entry that it needs as it did in the run.
// Messages meet the same receives, so a program that adapts to delays would do better.
func (p *Replayer) Wall(ctx context.Context, r *Run, change Change) (time.Duration, error) {
	order, err := r.order(ctx)
	if err != nil {
		return 0, err
	}
	// Until a call is entered, its value is the change in the work before it.
	p.entry = slices.Grow(p.entry[:0], r.Calls())[:r.Calls()]
	clear(p.entry)
	for _, a := range change.Work {
		p.entry[a.Call] += a.By
	}
	p.last = slices.Grow(p.last[:0], len(r.groups.members))[:len(r.groups.members)]
	for seat := range p.last {
		p.last[seat] = unknown
	}
	for _, t := range r.Threads {
		p.entry[t.First] = r.entry[t.First]
	}
	start, _ := r.Span()
	end := start
	for i, c := range order {
		if i%callsPerCheck == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		ready, wasReady := p.entry[c], r.entry[c]
		for _, n := range r.needsOf(c) {
			if n.kind == NoWait {
				continue
			}
			// What is left of the clocks' errors can put the entry after the return.
			was := r.entry[r.lastOf(n)]
			ready = max(ready, p.lastEntry(r, n)-max(0, was-r.exit[c]))
			wasReady = max(wasReady, min(was, r.exit[c]))
		}
		exit := ready
		switch {
		case change.Free != nil && change.Free[r.place[c]]:
		case r.kind[c] == Polling || r.kind[c] == Probe && r.Places[r.place[c]].Failed:
			exit += r.exit[c] - r.waitEnd(c) // the call that ends the loop waits instead
		default:
			exit += r.exit[c] - wasReady
		}
		if next := c + 1; int(next) < len(r.thread) && r.thread[next] == r.thread[c] {
			p.entry[next] += exit + r.entry[next] - r.exit[c]
		} else {
			end = max(end, exit)
		}
	}
	return end - start, nil
}

func (p *Replayer) lastEntry(r *Run, n need) time.Duration {
	if !n.shared {
		return p.entry[n.on]
	}
	if p.last[n.on] != unknown {
		return p.last[n.on]
	}
	first, seat := r.groups.firstSeat[r.groups.groupAt[n.on]], n.on
	for seat > first && p.last[seat-1] == unknown {
		seat--
	}
	for ; seat <= n.on; seat++ {
		p.last[seat] = p.entry[r.groups.members[seat]]
		if seat > first {
			p.last[seat] = max(p.last[seat], p.last[seat-1])
		}
	}
	return p.last[n.on]
}
