package segment

import (
	"cmp"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// A window may begin while a collective or a request is under way. Its first segment must reach past those.

// begunEarlier returns, for each communicator's name, the most collectives that a rank made before the window.
func begunEarlier(ranks []*trace.Rank) map[string]int {
	most := map[string]int{}
	for _, r := range ranks {
		for comm, count := range earlierCollectives(r) {
			most[comm] = max(most[comm], count)
		}
	}
	return most
}

func earlierCollectives(r *trace.Rank) map[string]int {
	counts, omitted := map[string]int{}, store.Of(r).Omitted
	if omitted == nil {
		return counts
	}
	for _, op := range omitted.Ops {
		if op.Role == store.Collectives && op.Position < omitted.Before.Events {
			counts[cmp.Or(op.Comm, trace.World)] += op.Count
		}
	}
	return counts
}

// endOfEarlierRequests returns the position of the last event that ends a request from before the window, or else of the first event.
// No segment ends at the first, since the next would then repeat it and take itself for the window's start.
func endOfEarlierRequests(r *trace.Rank) int {
	end := r.Offset()
	if omitted := store.Of(r).Omitted; omitted != nil {
		for position := range omitted.Origins {
			end = max(end, position)
		}
	}
	return end
}
