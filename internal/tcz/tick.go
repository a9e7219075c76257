package tcz

import (
	"math"
	"slices"
)

const (
	tickSamples = 1 << 14
	// jitter is how far rounding to nanoseconds moves a difference of two times.
	jitter = 1.5
	// shortestTick is the least that is worth coding a remainder for.
	shortestTick = 6
)

// findTick returns the step in which the run's clock advances, or nanosecond if none shows.
// Many advance by a microsecond, or by tens of nanoseconds and a fraction. A wrong answer costs only room.
func findTick(sample []float64) int64 {
	short := sample[:len(sample)/2]
	tick := usualSpacing(short)
	if tick < shortestTick || tick > 1e9 {
		return nanosecond
	}
	tick = bestNear(tick, short)
	// Ever longer times refine the tick by least squares, each while it is exact enough to count their ticks.
	// The conversions forbid fused multiplication, so that every machine writes the same bytes.
	var products, squares float64
	fitting := 0
	for i, t := range sample {
		ticks := math.Round(t / tick)
		miss := math.Abs(t - float64(ticks*tick))
		if miss <= jitter && i < len(short) {
			fitting++
		}
		if miss <= tick/4 && ticks > 0 {
			products, squares = products+float64(ticks*t), squares+float64(ticks*ticks)
			tick = products / squares
		}
	}
	if fitting < len(short)*4/5 {
		return nanosecond
	}
	return int64(math.Round(tick * nanosecond))
}

// bestNear returns the tick, within a few percent of a guess, whose multiples are nearest to some sorted values.
func bestNear(guess float64, values []float64) (best float64) {
	const steps, step, probes = 60, 0.0005, 256
	least := math.Inf(1)
	for i := -steps; i <= steps; i++ {
		tick, total := guess*(1+float64(float64(i)*step)), 0.0
		for j := 0; j < len(values); j += 1 + len(values)/probes {
			total += math.Abs(math.Remainder(values[j], tick))
		}
		if total < least {
			best, least = tick, total
		}
	}
	return best
}

// sampleTimes returns some positive gaps and durations, in ascending order.
func sampleTimes(blocks []*block) []float64 {
	var sample []float64
	for i, b := range blocks {
		if i%(1+len(blocks)/tickSamples) != 0 {
			continue
		}
		for at := b.from + 1; at < min(b.from+2+tickSamples/len(blocks), b.end()); at++ {
			_, lastEnd := b.rank.Times(at - 1)
			start, end := b.rank.Times(at)
			sample = append(sample, float64(start-lastEnd), float64(end-start))
		}
	}
	slices.Sort(sample)
	first, _ := slices.BinarySearch(sample, 1)
	return sample[first:]
}

// usualSpacing returns the mean distance between neighbouring clusters of sorted values.
func usualSpacing(values []float64) float64 {
	var distances []float64
	var centre float64
	for len(values) > 0 {
		size, sum := 1, values[0]
		for ; size < len(values) && values[size]-values[size-1] <= jitter; size++ {
			sum += values[size]
		}
		distances, centre, values = append(distances, sum/float64(size)-centre), sum/float64(size), values[size:]
	}
	if len(distances) == 0 {
		return 0
	}
	slices.Sort(distances)
	median, sum, count := distances[len(distances)/2], 0.0, 0.0
	for _, d := range distances {
		if math.Abs(d-median) <= jitter {
			sum, count = sum+d, count+1
		}
	}
	return sum / count
}
