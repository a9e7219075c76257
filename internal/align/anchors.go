package align

import (
	"slices"
	"sort"
)

type point struct{ x, y int }

const (
	// anchorLength symbols are unlikely to agree by chance.
	anchorLength = 32
	// Of this many stretches in a row, the one with the least hash is considered, so that both sides choose alike.
	window   = 16
	hashBase = 0x9e3779b97f4a7c15
)

// findAnchors pairs the nth occurrence of a stretch in one sequence with its
// nth in the other, and returns the most pairs that are in the same order.
func findAnchors(a, b []int32) []point {
	type sample struct{ at, next int32 }
	var samples []sample
	queues := map[uint64][2]int32{} // the first and last sample of b, counted from 1
	eachSample(b, func(hash uint64, at int) {
		samples = append(samples, sample{at: int32(at)})
		q, latest := queues[hash], int32(len(samples))
		if q[0] == 0 {
			q[0] = latest
		} else {
			samples[q[1]-1].next = latest
		}
		queues[hash] = [2]int32{q[0], latest}
	})
	var pairs []point
	eachSample(a, func(hash uint64, at int) {
		if first := queues[hash][0]; first != 0 {
			pairs, queues[hash] = append(pairs, point{at, int(samples[first-1].at)}), [2]int32{samples[first-1].next}
		}
	})
	return longestAscent(pairs)
}

func eachSample(symbols []int32, visit func(hash uint64, at int)) {
	var recent [window]uint64
	hash, oldestWeight := uint64(0), uint64(1)
	for i, symbol := range symbols {
		hash = hash*hashBase + uint64(symbol)
		if i < anchorLength {
			oldestWeight *= hashBase
		} else {
			hash -= oldestWeight * uint64(symbols[i-anchorLength])
		}
		mixed := hash * hashBase
		recent[i%window] = mixed
		if i >= anchorLength-1 && !slices.ContainsFunc(recent[:], func(other uint64) bool { return other < mixed }) {
			visit(hash, i-anchorLength+1)
		}
	}
}

// longestAscent returns the longest subsequence in which y ascends.
func longestAscent(points []point) (ascent []point) {
	ends, before := []int{-1}, make([]int, len(points)) // ends[n] is the lowest end of an ascent of n points
	for i, p := range points {
		length := 1 + sort.Search(len(ends)-1, func(n int) bool { return points[ends[n+1]].y >= p.y })
		before[i] = ends[length-1]
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	for i := ends[len(ends)-1]; i >= 0; i = before[i] {
		ascent = append(ascent, points[i])
	}
	slices.Reverse(ascent)
	return ascent
}
