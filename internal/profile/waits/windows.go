package waits

import (
	"context"
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/trace"
)

// findWindowNeeds gives their needs to the calls that wait for a lock, or for the other side of a post-start epoch.
// A library may put such a wait off until an access or the epoch's end, so the times say which call waited.
func (r *Run) findWindowNeeds(ctx context.Context) error {
	if !slices.ContainsFunc(r.Places, func(p Place) bool { return p.Function.Epoch > trace.EpochFence }) {
		return nil
	}
	releases := map[*epoch.Queue][]Call{}
	for rank, events := range r.graph.Trace().Ranks() {
		r.eachEvent(rank, func(event int, n *need) {
			f := r.Places[r.place[r.CallOf(rank, event)]].Function
			if n.kind != NoWait || f.On != trace.ObjectWindow || f.Joint || causal.TargetOf(trace.Local, f, causal.May) == causal.Nothing {
				return
			}
			call := causal.Call{Rank: rank, Event: event}
			if own := r.graph.Epochs().Of(call); own != nil {
				*n = r.needOfPartners(call, own, events.Peer(event))
			} else if r.graph.Epochs().HasLocks() {
				*n = r.needOfLock(call, releases)
			}
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// needOfPartners is for the last partner that came before the call returned. An access needs only its target.
func (r *Run) needOfPartners(call causal.Call, own *epoch.Epoch, target int) need {
	c, last := r.CallOf(call.Rank, call.Event), None
	for _, partner := range own.Met {
		other := r.CallOf(partner.Rank, partner.Event)
		isNeeded := target < 0 || r.graph.Trace().Ranks()[partner.Rank].Number() == target
		if isNeeded && r.entry[other] <= r.exit[c] && (last == None || r.entry[other] > r.entry[last]) {
			last = other
		}
	}
	if last == None {
		return need{}
	}
	return need{on: last, kind: LateEpoch}
}

// needOfLock is for the last release of a rival lock during the call, if that returns soon after.
func (r *Run) needOfLock(call causal.Call, releases map[*epoch.Queue][]Call) need {
	c, last := r.CallOf(call.Rank, call.Event), None
	for _, queue := range r.graph.Epochs().Rivals(call) {
		if _, known := releases[queue]; !known {
			releases[queue] = r.releasesIn(queue)
		}
		calls := releases[queue]
		i := sort.Search(len(calls), func(i int) bool { return r.entry[calls[i]] > r.exit[c] }) - 1
		if i >= 0 && r.RankOf(calls[i]) != call.Rank && (last == None || r.entry[calls[i]] > r.entry[last]) {
			last = calls[i]
		}
	}
	if last == None || !r.returnsSoonAfter(c, last, r.entry[c]) {
		return need{}
	}
	return need{on: last, kind: Lock}
}

// releasesIn returns the calls that end some locks, in the order of their entries.
func (r *Run) releasesIn(queue *epoch.Queue) (calls []Call) {
	for _, lock := range queue.Locks {
		if lock.Close != epoch.Never {
			calls = append(calls, r.CallOf(lock.Rank, lock.Close))
		}
	}
	r.sortByEntry(calls)
	return calls
}
