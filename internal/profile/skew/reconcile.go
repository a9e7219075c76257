package skew

import (
	"context"
	"maps"
	"slices"
	"time"
)

// pair is the messages from one rank to another that are the quickest under some drift.
type pair struct {
	source, dest int
	quickest     hull
}

func pairsOf(run []Rank) (pairs []pair) {
	for dest := range run {
		for _, source := range slices.Sorted(maps.Keys(run[dest].quickest)) {
			if source != dest {
				pairs = append(pairs, pair{source, dest, *run[dest].quickest[source]})
			}
		}
	}
	return pairs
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
		length = max(length, p.quickest[len(p.quickest)-1].Returned-drifts[p.dest].Origin)
	}
	// Each rank's change is a line through the middle of the run. In this unit of time, its two parts weigh alike.
	unit := float64(length)/3 + 1
	type message struct {
		source, dest int32
		at, delay    float64 // before any change
	}
	all := make([]message, 0, messages)
	for _, p := range pairs {
		source, dest := drifts[p.source], drifts[p.dest]
		for _, m := range p.quickest {
			at := float64(m.Returned-dest.Origin-length/2) / unit
			delay := dest.Apply(m.Returned) + offsets[p.dest] - source.Apply(m.Sent) - offsets[p.source]
			all = append(all, message{int32(p.source), int32(p.dest), at, float64(delay)})
		}
	}
	shifts, slopes := make([]float64, len(drifts)), make([]float64, len(drifts))
	sweeps := min(max(leastSweeps, mostSteps/messages), mostSweeps)
	for sweep, settled := 0, false; !settled && sweep < sweeps && ctx.Err() == nil; sweep++ {
		settled = true
		for _, m := range all {
			delay := m.delay + (shifts[m.dest] - shifts[m.source] + m.at*(slopes[m.dest]-slopes[m.source]))
			if delay >= 0 {
				continue
			}
			settled = false
			step := overshoot * (float64(usualLatency)/4 - delay) / (2 + 2*m.at*m.at)
			shifts[m.dest], shifts[m.source] = shifts[m.dest]+step, shifts[m.source]-step
			slopes[m.dest], slopes[m.source] = slopes[m.dest]+step*m.at, slopes[m.source]-step*m.at
		}
	}
	nudged := slices.Clone(drifts)
	for rank := range nudged {
		nudged[rank].Drift = min(max(drifts[rank].Drift+(slopes[rank]-slopes[0])/unit, -largestDrift), largestDrift)
	}
	return nudged
}
