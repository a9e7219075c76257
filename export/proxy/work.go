package proxy

import (
	"math"
	"slices"
	"time"
)

// encodeWork returns the work before a statement as the C reads it, given that of each call and the rank's whole time.
//
// A rare and long one, such as a checkpoint, stays in its place. Spread over calls at which the ranks take turns, it would count once for each rank.
func encodeWork(work []float64, whole time.Duration) (values []float64) {
	const leastShare, longestInterruption, overUsual = 0.002, 100e6, 10
	long := max(leastShare*float64(whole), longestInterruption)
	if slices.Max(work) > long {
		long = max(long, overUsual*slices.Sorted(slices.Values(work))[len(work)/2])
	}
	first := 0
	for i, w := range work {
		if w > long {
			values = append(appendStretch(values, work[first:i], whole), w)
			first = i + 1
		}
	}
	if values == nil {
		return condense(work, whole) // a series starts again at its end, so it needs no loop
	}
	return appendStretch(values, work[first:], whole)
}

// appendStretch appends condensed work as a loop, which gives one value for each call.
func appendStretch(values, work []float64, whole time.Duration) []float64 {
	if len(work) == 0 {
		return values
	}
	short := condense(work, whole)
	loop := []float64{float64(isRoot - len(short)), float64(len(work) / len(short))}
	return slices.Concat(values, short, loop, short[:len(work)%len(short)])
}

// condense returns some work as a short series with the same sum.
//
// Mostly that is the mean. But ranks that take turns at being late would then never wait for each other. So work that
// varies by much keeps a few stretches of its values. Those are the same on all ranks that make as many calls.
func condense(work []float64, whole time.Duration) []float64 {
	const stretches, stretchLength = 4, 32
	total := sum(work)
	if !varies(work, whole) {
		return []float64{total / float64(len(work))}
	}
	if len(work) <= stretches*stretchLength {
		return slices.Clone(work)
	}
	var kept []float64
	for i := range stretches {
		middle := (2*i + 1) * len(work) / (2 * stretches)
		kept = append(kept, work[middle-stretchLength/2:][:stretchLength]...)
	}
	spent := float64(len(work)/len(kept))*sum(kept) + sum(kept[:len(work)%len(kept)])
	for i := range kept {
		// What the stretches lack is shared out evenly, and what they have too much of in proportion.
		if spent < total {
			kept[i] += (total - spent) / float64(len(work))
		} else {
			kept[i] *= total / spent
		}
	}
	return kept
}

// varies reports whether work strays from its mean by enough to matter. The few longest do not count, since they are mostly interruptions.
func varies(work []float64, whole time.Duration) bool {
	const leastShare, leastStep, interruptions = 0.02, 20e3, 0.02 // the step is in nanoseconds
	enough := max(leastShare*float64(whole), leastStep*float64(len(work)))
	if 2*sum(work) <= enough {
		return false
	}
	usual := slices.Sorted(slices.Values(work))
	usual = usual[:max(0, len(usual)-2-int(interruptions*float64(len(usual))))]
	mean, strays := sum(usual)/float64(len(usual)), 0.0
	for _, w := range usual {
		strays += math.Abs(w - mean)
	}
	return strays > enough
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
