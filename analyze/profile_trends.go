package analyze

import (
	"math"
	"slices"
)

// span is the values of a series from first up to but without end.
type span struct{ first, end int }

func (s span) len() int { return s.end - s.first }

func quantile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)-1)+0.5)]
}

func median(values []float64) float64 { return quantile(values, 0.5) }

const (
	// farLonger is how much longer than their neighbours the passes of a slow stretch take.
	farLonger = 1.5
	// A stretch has at least shortestStretch passes, and would occur in noise at most so often.
	shortestStretch = 3
	byChance        = 1e-3
	mostStretches   = 3
)

// slowStretches returns those of a series of times, each with the usual time around it.
func slowStretches(times []float64) (stretches []span, usual []float64) {
	times = slices.Clone(times)
	for range mostStretches {
		s := densest(times, farLonger*quantile(times, 0.25))
		// Between the two levels, the ends are sharper.
		if s.len() >= shortestStretch && s.len() < len(times) {
			s = densest(times, math.Sqrt(median(times[s.first:s.end])*median(around(times, s))))
		}
		if s.len() < shortestStretch || s.len() == len(times) {
			break
		}
		level := median(around(times, s))
		if standsOut(times, s, level) {
			stretches, usual = append(stretches, s), append(usual, level)
		}
		for i := s.first; i < s.end; i++ {
			times[i] = level
		}
	}
	return stretches, usual
}

// densest returns the span in which the values over a limit most outweigh the others.
func densest(values []float64, limit float64) (best span) {
	const penalty = 2
	first, score, most := 0, 0, 0
	for i, value := range values {
		if value > limit {
			score++
		} else if score -= penalty; score <= 0 {
			first, score = i+1, 0
		}
		if score > most {
			best, most = span{first, i + 1}, score
		}
	}
	return best
}

// around returns a span's nearest neighbours.
func around(values []float64, s span) []float64 {
	reach := max(shortestStretch, s.len()/4)
	return slices.Concat(values[max(0, s.first-reach):s.first], values[s.end:min(len(values), s.end+reach)])
}

// standsOut reports whether a span is a step above its neighbours, and has more slow values in a row than the rest makes likely.
func standsOut(times []float64, s span, level float64) bool {
	reach := min(s.len(), max(shortestStretch, s.len()/4))
	inside := median(times[s.first:s.end])
	// A time that grows evenly has no such step.
	if edges := slices.Concat(times[s.first:s.first+reach], times[s.end-reach:s.end]); inside < farLonger*level ||
		s.first > 0 && median(edges[:reach]) < farLonger*level || s.end < len(times) && median(edges[reach:]) < farLonger*level {
		return false
	}
	within, without, limit := 0.0, 0.0, math.Sqrt(inside*level)
	for i, t := range times {
		switch {
		case t <= limit:
		case s.first <= i && i < s.end:
			within++
		default:
			without++
		}
	}
	// A short run has few ways to place its slow values. Then it is enough that several are in a row, and that the rest is calm.
	n, all, rest := float64(s.len()), float64(len(times)), slices.Concat(times[:s.first], times[s.end:])
	if within == n && n > shortestStretch && slices.Max(rest) < farLonger*slices.Min(rest) {
		return true
	}
	// This is the chance that the slow values, in a random order, put so many into some span of this length.
	chance := (all - n + 1) * math.Exp(logChoose(n, within)+logChoose(all-n, without)-logChoose(all, within+without))
	return within/n > without/(all-n) && chance < byChance
}

func logChoose(n, k float64) float64 {
	logFactorial := func(n float64) float64 {
		value, _ := math.Lgamma(n + 1)
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// growth is a series that rises steadily.
type growth struct {
	// It begins at onset. Early and late are its first and its last tenth, and from and to the medians of those.
	onset       int
	early, late span
	from, to    float64
}

// growthOf reports whether the medians of a series' tenths rise steadily, and not in one step.
func growthOf(values []float64) (growth, bool) {
	const tenths, mostFalls = 10, 4
	if len(values) < tenths {
		return growth{}, false
	}
	tenth := func(i int) span { return span{i * len(values) / tenths, (i + 1) * len(values) / tenths} }
	var medians [tenths]float64
	for i := range medians {
		medians[i] = median(values[tenth(i).first:tenth(i).end])
	}
	g := growth{early: tenth(0), late: tenth(tenths - 1), from: medians[0], to: medians[tenths-1]}
	// What lies within this of the start has not begun to rise.
	level, falls, rises := g.from+(g.to-g.from)/20, 0, 0
	for i, m := range medians {
		if m <= level {
			g.onset = tenth(i).first
		} else if i > 0 && m > medians[i-1]+(g.to-g.from)/20 {
			rises++
		}
		for _, earlier := range medians[:i] {
			if earlier >= m && earlier > level {
				falls++
			}
		}
	}
	return g, g.to > 2*g.from && falls <= mostFalls && rises >= 4
}
