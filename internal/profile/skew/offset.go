package skew

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// starts is how many ranks are tried as the one that never waits.
const starts = 4

// chooseOffsets returns what to add to each rank's times once their drift is removed. It tries the least change to
// the clocks as they are, the least change to clocks that start together, and setting all back from some rank.
func chooseOffsets(ctx context.Context, run []Rank, b *bounds, drifts []Correction) ([]time.Duration, error) {
	asTheyAre, together := make([]time.Duration, len(run)), make([]time.Duration, len(run))
	for rank := range together {
		together[rank] = -run[rank].Start
	}
	b.raise(ctx, asTheyAre)
	b.raise(ctx, together)
	candidates, ranks := [][]time.Duration{asTheyAre, together}, leastWaitingFirst(run)
	for _, start := range ranks[:min(starts, len(ranks))] {
		candidates = append(candidates, b.setBack(together, start, ranks))
	}
	var best []time.Duration
	var toBeat float64
	for _, offsets := range candidates {
		seconds, calls, err := waitingWith(ctx, run, drifts, offsets)
		if err != nil {
			return nil, err
		}
		if best == nil || seconds > toBeat {
			// Setting back always explains a little more, by taking latency for waiting. So it must be clearly better.
			latencies := float64(calls) * (5 * usualLatency).Seconds()
			best, toBeat = offsets, seconds+min(max(latencies, seconds/200), seconds/12)
		}
	}
	return best, nil
}

// leastWaitingFirst orders the ranks by their time in calls that have arrivals.
func leastWaitingFirst(run []Rank) []int {
	ranks, inCalls := make([]int, len(run)), make([]time.Duration, len(run))
	for rank := range ranks {
		ranks[rank] = rank
		call := -1
		for _, a := range run[rank].sample {
			if a.Call != call {
				call = a.Call
				inCalls[rank] += a.Returned - a.Entered
			}
		}
	}
	slices.SortStableFunc(ranks, func(x, y int) int { return cmp.Compare(inCalls[x], inCalls[y]) })
	return ranks
}

// waitingWith returns how long and how many calls wait for their last arrival, with some offsets.
func waitingWith(ctx context.Context, run []Rank, drifts []Correction, offsets []time.Duration) (seconds float64, calls int, err error) {
	waited, counts := make([]time.Duration, len(run)), make([]int, len(run))
	err = pool.Each(ctx, len(run), func(dest int) error {
		call, counted := -1, time.Duration(0)
		for _, a := range run[dest].sample {
			if a.Call != call {
				call, counted = a.Call, 0
			}
			sent := drifts[a.Source].Apply(a.Sent) + offsets[a.Source] - offsets[dest]
			wait := min(sent-drifts[dest].Apply(a.Entered), a.Returned-a.Entered)
			if wait <= counted {
				continue
			}
			if counted == 0 {
				counts[dest]++
			}
			waited[dest] += wait - counted
			counted = wait
		}
		return nil
	})
	for rank := range waited {
		seconds += waited[rank].Seconds()
		calls += counts[rank]
	}
	return seconds, calls, err
}
