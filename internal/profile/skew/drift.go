package skew

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

const (
	// stretches is how many parts of a rank's time each give their quickest message from a source.
	stretches = 12
	// A slope beyond largestDrift comes from a sender that runs ahead, and not from a clock.
	largestDrift = 1e-3
	// A slope with more than largestDoubt is worse than assuming no drift.
	largestDoubt = 1e-4
)

// timing is how long a message seemed to take, and when it arrived. Both are in nanoseconds.
type timing struct{ at, delay float64 }

// slope says how much faster the clock of dest runs than that of source.
type slope struct {
	source, dest int
	value, doubt float64
}

// findDrifts joins the ranks by their least doubtful slopes, as Kruskal's spanning tree does.
func findDrifts(ctx context.Context, run []Rank) ([]float64, error) {
	byRank := make([][]slope, len(run))
	err := pool.Each(ctx, len(run), func(rank int) error {
		byRank[rank] = slopesInto(run, rank)
		return nil
	})
	slopes := slices.Concat(byRank...)
	slices.SortFunc(slopes, func(a, b slope) int { return cmp.Or(cmp.Compare(a.doubt, b.doubt), a.dest-b.dest, a.source-b.source) })
	drifts, treeOf, trees := make([]float64, len(run)), make([]int, len(run)), make([][]int, len(run))
	for rank := range trees {
		treeOf[rank], trees[rank] = rank, []int{rank}
	}
	for _, s := range slopes {
		kept, moved := treeOf[s.source], treeOf[s.dest]
		if kept == moved {
			continue
		}
		change := drifts[s.source] - s.value - drifts[s.dest]
		if len(trees[moved]) > len(trees[kept]) {
			kept, moved, change = moved, kept, -change
		}
		for _, rank := range trees[moved] {
			drifts[rank] += change
			treeOf[rank] = kept
		}
		trees[kept], trees[moved] = append(trees[kept], trees[moved]...), nil
	}
	return drifts, err
}

func slopesInto(run []Rank, dest int) (slopes []slope) {
	first, last := time.Duration(math.MaxInt64), time.Duration(math.MinInt64)
	for _, a := range run[dest].sample {
		first, last = min(first, a.Returned), max(last, a.Returned)
	}
	span := float64(last-first) + 1
	quickest := map[int][]timing{}
	for _, a := range run[dest].sample {
		s, known := timing{float64(a.Returned - first), float64(a.Returned - a.Sent)}, quickest[a.Source]
		i := slices.IndexFunc(known, func(k timing) bool { return int(k.at/span*stretches) == int(s.at/span*stretches) })
		if i < 0 {
			quickest[a.Source] = append(known, s)
		} else if s.delay < known[i].delay {
			known[i] = s
		}
	}
	for source, timings := range quickest {
		value, doubt := fitBelow(timings)
		if source != dest && doubt <= largestDoubt {
			slopes = append(slopes, slope{source, dest, value, doubt})
		}
	}
	return slopes
}

// fitBelow returns the slope of the line that most nearly passes under all timings, and through half of them.
// Its doubt is by how much that half misses, for the time that they span.
func fitBelow(timings []timing) (value, doubt float64) {
	const jitter = 100 // nanoseconds, so that of two exact fits the longer wins
	doubt = math.Inf(1)
	if len(timings) < 3 {
		return 0, doubt
	}
	misses := make([]timing, len(timings))
	for _, a := range timings {
		for _, b := range timings {
			tried := (b.delay - a.delay) / (b.at - a.at)
			if b.at <= a.at || math.Abs(tried) > largestDrift {
				continue
			}
			for i, s := range timings {
				misses[i] = timing{s.at, s.delay - a.delay - tried*(s.at-a.at)}
			}
			slices.SortFunc(misses, func(x, y timing) int { return cmp.Compare(x.delay, y.delay) })
			half := misses[:max(3, len(misses)/2)]
			byTime := func(x, y timing) int { return cmp.Compare(x.at, y.at) }
			span := slices.MaxFunc(half, byTime).at - slices.MinFunc(half, byTime).at
			if d := (half[len(half)-1].delay - half[0].delay + jitter) / span; d < doubt {
				value, doubt = tried, d
			}
		}
	}
	return value, doubt
}
