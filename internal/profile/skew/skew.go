// Package skew estimates the offset and drift of each rank's clock from the messages of a run.
//
// A message is received after it is sent, which bounds the difference of two clocks from one side.
// Halfway between the bounds of both directions would be wrong where one rank always waits for
// the other: it would halve that wait. But a call that waits returns soon after the send begins.
// So the right clocks lie at the bound, and are those that explain most of the time in long calls.
//
//  1. The drift between two ranks is the slope under their quickest messages.
//  2. With the drifts removed, the quickest message between two ranks bounds their offset.
//  3. If those bounds contradict each other, the drifts are nudged until they agree.
//  4. Several sets of offsets that satisfy the bounds are tried, and the one that explains most waiting wins.
package skew

import (
	"context"
	"math"
	"time"
)

// Correction turns a rank's time into the run's.
type Correction struct {
	// Offset is added at the time Origin, and Drift for each unit of time from there.
	Origin, Offset time.Duration
	Drift          float64
}

// Apply returns the corrected time.
func (c Correction) Apply(t time.Duration) time.Duration {
	return t + c.Offset + time.Duration(math.Round(c.Drift*float64(t-c.Origin)))
}

// Estimate returns each rank's correction. That of rank 0 changes nothing. It fails only if ctx ends.
func Estimate(ctx context.Context, run []Rank) ([]Correction, error) {
	drifts, err := findDrifts(ctx, run)
	if err != nil {
		return nil, err
	}
	corrections := make([]Correction, len(run))
	for rank := range corrections {
		corrections[rank] = Correction{Origin: run[rank].Start, Drift: drifts[rank] - drifts[0]}
	}
	corrections, b := reconcile(ctx, pairsOf(run), corrections)
	offsets, err := chooseOffsets(ctx, run, b, corrections)
	if err != nil {
		return nil, err
	}
	for rank := range corrections {
		corrections[rank].Offset = offsets[rank] - offsets[0]
	}
	return corrections, nil
}
