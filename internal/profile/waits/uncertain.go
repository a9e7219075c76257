package waits

import (
	"context"
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// settleUncertainNeeds lets the times decide which of the uncertain needs there were. A call did not wait
// for an entry after its own return. Nor is a send held up if others of its size were delivered eagerly.
func (r *Run) settleUncertainNeeds(ctx context.Context) error {
	if slices.ContainsFunc(r.Places, func(p Place) bool { return p.Function.Neighbors }) {
		if err := r.eachUncertainNeed(ctx, r.chooseNeighbour); err != nil {
			return err
		}
	}
	r.sortLooseGroups()
	err := r.eachUncertainNeed(ctx, func(rank, event int, n *need) {
		c := r.CallOf(rank, event)
		switch {
		case n.kind == LateReceiver && r.entry[n.on] >= r.exit[c]:
			*n = need{}
		case n.kind == LateReceiver && r.entry[n.on] <= r.entry[c] && r.sentBytes(rank, event) <= r.basis.eagerLimit:
			*n = need{}
		case r.entry[r.lastOf(*n)] > r.exit[c]:
			*n = r.narrow(*n, c)
		}
	})
	if err != nil {
		return err
	}
	r.findRelays()
	return r.findWindowNeeds(ctx)
}

func (r *Run) eachUncertainNeed(ctx context.Context, visit func(rank, event int, n *need)) error {
	return pool.Each(ctx, len(r.ranks), func(rank int) error {
		r.eachEvent(rank, func(event int, n *need) {
			if n.kind != NoWait && !n.certain {
				visit(rank, event, n)
			}
		})
		return nil
	})
}

// sentBytes returns the size of the send that an event ends.
func (r *Run) sentBytes(rank, event int) int64 {
	events := r.graph.Trace().Ranks()[rank]
	return events.Bytes(events.Origin(event))
}

// narrow returns the part of a need that was entered by the return of c.
func (r *Run) narrow(n need, c Call) need {
	if !n.shared {
		return need{}
	}
	first := r.groups.firstSeat[r.groups.groupAt[n.on]]
	latest := r.groups.latest[first:n.on]
	early := sort.Search(len(latest), func(i int) bool { return r.entry[latest[i]] > r.exit[c] })
	if early == 0 {
		return need{}
	}
	n.on = first + int32(early) - 1
	return n
}

// chooseNeighbour makes a neighbourhood collective whose sources the trace names need only the last of them.
// An alltoallv is left as it is, because libraries exchange its empty blocks too.
func (r *Run) chooseNeighbour(rank, event int, n *need) {
	events := r.graph.Trace().Ranks()[rank]
	if !n.shared || !events.Function(events.Origin(event)).Neighbors {
		return
	}
	members, last := r.groups.membersOf(r.groups.groupAt[n.on]), None
	for source := range events.Arguments(events.Origin(event)).From.All(r.graph.Run().WorldSize) {
		index, _ := r.graph.RankIndex(source.Rank)
		i, found := sort.Find(len(members), func(i int) int { return index - r.RankOf(members[i]) })
		if found && (last == None || r.entry[members[i]] > r.entry[last]) {
			last = members[i]
		}
	}
	if last != None {
		*n = need{on: last, kind: n.kind}
	}
}
