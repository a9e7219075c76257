package waits

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// order lists the calls phase by phase, so that each one's return comes after the entry of its cause.
type order struct {
	turns *spool.Column[turn]
	count int
}

// turn is the next calls of one thread, of which some waited.
type turn struct {
	thread, calls, waits int32
	beginsPhase          bool
}

// ordering makes an order.
type ordering struct {
	*sweep
	order
	filler *spool.Filler[turn]
	// met marks the threads that have ended the phase, and isNew means that the phase has no turn yet.
	met   []bool
	isNew bool
	// released is the call that last went on without its cause.
	released Call
}

func (r *Run) findOrder(ctx context.Context) (order, error) {
	o := &ordering{sweep: r.newSweep(), met: make([]bool, len(r.Threads)), isNew: true, released: None}
	o.turns = spool.NewColumn[turn](r.graph.Cache(), r.calls.Len())
	o.filler = o.turns.Fill(0)
	defer o.turns.Trim()
	for range r.Phases() {
		// Only a damaged trace has a cycle. The lowest thread that waits then goes on without its cause.
		for thread := 0; thread < len(r.Threads); {
			if err := o.run(ctx, o.advance); err != nil {
				return o.order, err
			}
			if o.met[thread] || o.next[thread] == r.Threads[thread].End {
				thread++
				continue
			}
			o.released = o.next[thread]
			o.scheduler.Resume(thread)
		}
		for thread := range r.Threads {
			o.met[thread], o.isNew = false, true
			o.scheduler.Yield(thread)
		}
	}
	return o.order, nil
}

func (o *ordering) advance(thread int) {
	first, waits := o.next[thread], 0
	c := first
	for end := o.Threads[thread].End; c < end && !o.met[thread]; c++ {
		x := o.At(c)
		if o.pausesAt(thread, x) {
			break
		}
		if cause := x.Cause(); cause != None {
			o.scheduler.Pass(thread, c+1)
			if c != o.released && o.scheduler.AwaitPosition(thread, o.threadOf(cause), cause) {
				break
			}
			waits++
		}
		o.met[thread] = x.is(isMeeting)
	}
	o.next[thread] = c
	o.scheduler.Pass(thread, c+1)
	if c > first {
		o.filler.Add(turn{int32(thread), int32(c - first), int32(waits), o.isNew})
		o.count, o.isNew = o.count+1, false
	}
}

// lastPhase returns where the last phase among the first turns begins, and how many calls and waits it has.
func (o order) lastPhase(turns int) (first, calls, waits int) {
	for first = turns - 1; ; first-- {
		t := o.turns.At(first)
		calls, waits = calls+int(t.calls), waits+int(t.waits)
		if t.beginsPhase {
			return first, calls, waits
		}
	}
}
