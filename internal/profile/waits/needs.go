package waits

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// need is the entries that a call's return waits for on account of one of its events.
type need struct {
	// on is a call. If shared is set, it is a seat, and the need is for the members of its group up to that seat.
	on     int32
	kind   Kind // NoWait if there is no need
	shared bool
	// certain means that every MPI library waits. Otherwise only the times show whether this one did.
	certain bool
}

func (r *Run) needsOf(c Call) []need { return r.needs[r.firstNeed[c]:r.firstNeed[c+1]] }

// lastOf returns the call that is entered last among those that are needed.
func (r *Run) lastOf(n need) Call {
	if n.shared {
		return r.groups.latest[n.on]
	}
	return n.on
}

// findNeeds is step 2.
func (r *Run) findNeeds(ctx context.Context) error {
	r.seatMembers()
	// Most calls only start an operation, which saves looking at their events.
	mayEnd := make([]bool, len(r.Places))
	for i, p := range r.Places {
		class := p.Function.Class
		onlyStarts := p.Function.NonBlocking && (class == trace.ClassSend || class == trace.ClassRecv)
		mayEnd[i] = !p.Failed && !onlyStarts
	}
	return pool.Each(ctx, len(r.ranks), func(rank int) error {
		r.eachEvent(rank, func(event int, n *need) {
			if n.kind == NoWait && mayEnd[r.place[r.CallOf(rank, event)]] {
				*n = r.needOf(causal.Call{Rank: rank, Event: event})
			}
		})
		r.findProbedSends(rank)
		return nil
	})
}

// eachEvent visits a rank's events in order, each with its need.
func (r *Run) eachEvent(rank int, visit func(event int, n *need)) {
	own := &r.ranks[rank]
	next := make([]int32, own.endThread-own.firstThread)
	for i, t := range r.ThreadsOf(rank) {
		next[i] = r.firstNeed[t.First]
	}
	for event, c := range own.callOf {
		at := &next[int(r.thread[c])-own.firstThread]
		visit(event, &r.needs[*at])
		*at++
	}
}

func (r *Run) needOf(call causal.Call) need {
	v, ends := r.graph.OperationEndedBy(call)
	if !ends {
		return need{}
	}
	// A standard send has no data to wait for, but often waits all the same.
	// So does a collective that passes its data through members that have none of their own.
	kind, f, level := r.graph.Kind(v), r.graph.Function(v), causal.Data
	if kind == trace.Send || f.Flow == trace.FlowAllToAll {
		level = causal.May
	}
	target := causal.TargetOf(kind, f, level)
	wait := r.graph.WaitFor(v, target)
	if wait.Calls == 0 {
		return need{}
	}
	must := causal.TargetOf(kind, f, causal.Must)
	n := need{kind: kindOf(f, target), shared: wait.Shared(), certain: must == target || r.graph.WaitFor(v, must) == wait}
	// In a trace without their sizes, any collective may be empty.
	if kind == trace.Collective && f.Flow != trace.FlowBarrier && !store.Of(r.graph.Trace()).SizedCollectives {
		n.certain = false
	}
	if n.shared {
		n.on = r.groups.firstSeat[wait.Group] + wait.Calls - 1
	} else {
		n.on = r.CallOf(wait.Call.Rank, wait.Call.Event)
	}
	return n
}
