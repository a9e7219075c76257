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

// Arrival is something that a call could not return without. Sent is on the source's clock.
type Arrival struct {
	// Call is the same for the arrivals of one call, which come together.
	Call, Source            int
	Sent, Entered, Returned time.Duration
}

// Run is the arrivals on each rank, from 0 to Ranks()-1.
type Run interface {
	Ranks() int
	// Start returns when a rank began. MPI_Init returns on all ranks at about the same time.
	Start(rank int) time.Duration
	// Arrivals visits those of the calls that a sample keeps. It may be called for several ranks at once.
	Arrivals(rank int, keep Sample, visit func(Arrival))
	// Calls returns the number of calls on all ranks.
	Calls() int
}

// Sample is the share of the calls to look at, as a fraction of 2³².
type Sample uint64

const everyCall Sample = 1 << 32

// sampleOf returns a sample that is large enough for an estimate, however long the run is.
func sampleOf(run Run) Sample {
	const leastCalls, callsOnRank = 1 << 18, 1 << 8
	return min(everyCall, everyCall*Sample(max(leastCalls, callsOnRank*run.Ranks()))/Sample(run.Calls()+1))
}

// Keeps reports whether a call is in the sample. Fibonacci hashing keeps the choice out of step with any loop.
func (s Sample) Keeps(call int) bool { return Sample(uint32(call)*2654435769) < s }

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
func Estimate(ctx context.Context, run Run) ([]Correction, error) {
	drifts, err := findDrifts(ctx, run)
	if err != nil {
		return nil, err
	}
	pairs, err := findPairs(ctx, run)
	if err != nil {
		return nil, err
	}
	corrections := make([]Correction, run.Ranks())
	for rank := range corrections {
		corrections[rank] = Correction{Origin: run.Start(rank), Drift: drifts[rank] - drifts[0]}
	}
	corrections, b := reconcile(ctx, pairs, corrections)
	offsets, err := chooseOffsets(ctx, run, b, corrections)
	if err != nil {
		return nil, err
	}
	for rank := range corrections {
		corrections[rank].Offset = offsets[rank] - offsets[0]
	}
	return corrections, nil
}
