package skew

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/pool"
)

// pair is the messages from one rank to another that are the quickest under some drift.
type pair struct {
	source, dest int
	quickest     []message
}

type message struct{ sent, returned time.Duration }

// findPairs keeps the lower convex hull of each pair's delays over time.
func findPairs(ctx context.Context, run Run) ([]pair, error) {
	byDest := make([][]pair, run.Ranks())
	err := pool.Each(ctx, run.Ranks(), func(dest int) error {
		hulls := map[int]*[]message{}
		run.Arrivals(dest, everyCall, func(a Arrival) {
			hull := hulls[a.Source]
			if hull == nil {
				hull = new([]message)
				hulls[a.Source] = hull
			}
			*hull = extendHull(*hull, message{a.Sent, a.Returned})
		})
		delete(hulls, dest)
		for source, hull := range hulls {
			byDest[dest] = append(byDest[dest], pair{source, dest, *hull})
		}
		slices.SortFunc(byDest[dest], func(a, b pair) int { return cmp.Compare(a.source, b.source) })
		return nil
	})
	return slices.Concat(byDest...), err
}

// extendHull is a step of Andrew's monotone chain. A message of another thread that is out of order starts a new chain.
func extendHull(hull []message, m message) []message {
	for len(hull) >= 2 {
		a, b := hull[len(hull)-2], hull[len(hull)-1]
		inOrder := a.returned <= b.returned && b.returned <= m.returned
		// The later a message was sent for its return, the quicker it is.
		isQuicker := float64(b.sent-a.sent)*float64(m.returned-a.returned) > float64(m.sent-a.sent)*float64(b.returned-a.returned)
		if !inOrder || isQuicker || a.returned == m.returned && b.sent > max(a.sent, m.sent) {
			break
		}
		hull = hull[:len(hull)-1]
	}
	return append(hull, m)
}

// reconcile is step 3. It returns the drifts that agree best, and their bounds.
func reconcile(ctx context.Context, pairs []pair, drifts []Correction) ([]Correction, *bounds) {
	b, offsets := newBounds(ctx, pairs, drifts)
	if b.latency >= 0 {
		return drifts, b
	}
	nudged := nudge(ctx, pairs, drifts, offsets)
	if better, _ := newBounds(ctx, pairs, nudged); better.latency > b.latency {
		return nudged, better
	}
	return drifts, b
}

// nudge is the relaxation method for linear inequalities: each message that ends
// before it starts moves the offsets and drifts of its two ranks just enough.
func nudge(ctx context.Context, pairs []pair, drifts []Correction, offsets []time.Duration) []Correction {
	const (
		mostSteps, leastSweeps, mostSweeps = 1 << 25, 64, 2000
		overshoot                          = 1.5 // this converges sooner than exact steps
	)
	var messages int
	var length time.Duration
	for _, p := range pairs {
		messages += len(p.quickest)
		length = max(length, p.quickest[len(p.quickest)-1].returned-drifts[p.dest].Origin)
	}
	// Each rank's change is a line through the middle of the run. In this unit of time, its two parts weigh alike.
	unit := float64(length)/3 + 1
	shifts, slopes := make([]float64, len(drifts)), make([]float64, len(drifts))
	sweeps := min(max(leastSweeps, mostSteps/messages), mostSweeps)
	for sweep, settled := 0, false; !settled && sweep < sweeps && ctx.Err() == nil; sweep++ {
		settled = true
		for _, p := range pairs {
			source, dest := drifts[p.source], drifts[p.dest]
			for _, m := range p.quickest {
				at := float64(m.returned-dest.Origin-length/2) / unit
				delay := float64(dest.Apply(m.returned) + offsets[p.dest] - source.Apply(m.sent) - offsets[p.source])
				delay += shifts[p.dest] - shifts[p.source] + at*(slopes[p.dest]-slopes[p.source])
				if delay >= 0 {
					continue
				}
				settled = false
				step := overshoot * (float64(usualLatency)/4 - delay) / (2 + 2*at*at)
				shifts[p.dest], shifts[p.source] = shifts[p.dest]+step, shifts[p.source]-step
				slopes[p.dest], slopes[p.source] = slopes[p.dest]+step*at, slopes[p.source]-step*at
			}
		}
	}
	nudged := slices.Clone(drifts)
	for rank := range nudged {
		nudged[rank].Drift = min(max(drifts[rank].Drift+(slopes[rank]-slopes[0])/unit, -largestDrift), largestDrift)
	}
	return nudged
}
