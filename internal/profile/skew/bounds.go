package skew

import (
	"container/heap"
	"context"
	"math"
	"slices"
	"time"
)

// usualLatency is what the quickest message is taken to need, unless messages in a circle prove it quicker.
const usualLatency = time.Microsecond

// bound is the least time that a message from or to another rank seemed to take.
type bound struct {
	rank  int
	delay time.Duration
}

// bounds asks of the offsets that delay + offset of dest - offset of source ≥ latency, for each bound.
type bounds struct {
	into, from [][]bound
	// latency is negative if the clocks cannot be made to agree.
	latency time.Duration
}

// newBounds takes each pair's quickest message, once the drifts are removed. It returns offsets that satisfy the bounds.
func newBounds(ctx context.Context, pairs []pair, drifts []Correction) (*bounds, []time.Duration) {
	b := &bounds{into: make([][]bound, len(drifts)), from: make([][]bound, len(drifts)), latency: usualLatency}
	for _, p := range pairs {
		least := time.Duration(math.MaxInt64)
		for _, m := range p.quickest {
			least = min(least, drifts[p.dest].Apply(m.Returned)-drifts[p.source].Apply(m.Sent))
		}
		b.into[p.dest] = append(b.into[p.dest], bound{p.source, least})
		b.from[p.source] = append(b.from[p.source], bound{p.dest, least})
	}
	for {
		offsets := make([]time.Duration, len(drifts))
		mean, hasCircle := b.raise(ctx, offsets)
		if !hasCircle {
			return b, offsets
		}
		// Going a little below the circle's mean keeps the number of rounds small.
		b.latency = mean - mean.Abs()/16 - 1
	}
}

// raise raises offsets as little as the bounds ask, by Bellman and Ford's method.
// If a circle of bounds would raise them without end, it returns the mean delay of that circle.
func (b *bounds) raise(ctx context.Context, offsets []time.Duration) (mean time.Duration, hasCircle bool) {
	raisedBy := slices.Repeat([]bound{{rank: -1}}, len(offsets))
	queue, queued := make([]int, len(offsets)), slices.Repeat([]bool{true}, len(offsets))
	for rank := range queue {
		queue[rank] = rank
	}
	for turn := 1; len(queue) > 0; turn++ {
		source := queue[0]
		queue, queued[source] = queue[1:], false
		for _, out := range b.from[source] {
			least := offsets[source] - out.delay + b.latency
			if offsets[out.rank] >= least {
				continue
			}
			offsets[out.rank], raisedBy[out.rank] = least, bound{source, out.delay}
			if !queued[out.rank] {
				queue, queued[out.rank] = append(queue, out.rank), true
			}
		}
		if turn%len(offsets) == 0 {
			mean, hasCircle = findCircle(raisedBy)
			if hasCircle || ctx.Err() != nil {
				break
			}
		}
	}
	return mean, hasCircle
}

// findCircle returns the lowest mean delay of the circles in which each rank was raised by the next.
func findCircle(raisedBy []bound) (lowest time.Duration, found bool) {
	seenFrom := make([]int, len(raisedBy)) // the walk's start, plus one
	for start := range raisedBy {
		rank := start
		for rank >= 0 && seenFrom[rank] == 0 {
			seenFrom[rank] = start + 1
			rank = raisedBy[rank].rank
		}
		if rank < 0 || seenFrom[rank] != start+1 {
			continue
		}
		sum, length := raisedBy[rank].delay, time.Duration(1)
		for next := raisedBy[rank].rank; next != rank; next = raisedBy[next].rank {
			sum += raisedBy[next].delay
			length++
		}
		if !found || sum/length < lowest {
			lowest, found = sum/length, true
		}
	}
	return lowest, found
}

// setBack starts from offsets that satisfy the bounds, and holds one rank still. It sets the ranks
// that hear from it back as far as they can go. A rank that only sends to those is set forward
// instead, and so on in turns. Ranks that are not joined to these start anew, in the order given.
func (b *bounds) setBack(feasible []time.Duration, start int, others []int) []time.Duration {
	offsets, placed := slices.Clone(feasible), make([]bool, len(feasible))
	for _, rank := range slices.Concat([]int{start}, others) {
		if placed[rank] {
			continue
		}
		placed[rank] = true
		newest := b.spread([]int{rank}, b.from, -1, feasible, offsets, placed)
		newest = append(newest, rank)
		for len(newest) > 0 {
			senders := b.spread(newest, b.into, +1, feasible, offsets, placed)
			newest = b.spread(senders, b.from, -1, feasible, offsets, placed)
		}
	}
	return offsets
}

// spread is Dijkstra's method. It moves each rank that edges reach from some placed ones in a direction,
// until one of its bounds is tight. It returns those that it has placed.
func (b *bounds) spread(from []int, edges [][]bound, direction time.Duration, feasible, offsets []time.Duration, placed []bool) (moved []int) {
	var next moves
	reach := func(rank int) {
		for _, e := range edges[rank] {
			if !placed[e.rank] {
				tight := offsets[rank] + direction*(e.delay-b.latency)
				heap.Push(&next, bound{e.rank, direction * (tight - feasible[e.rank])})
			}
		}
	}
	for _, rank := range from {
		reach(rank)
	}
	for len(next) > 0 {
		move, _ := heap.Pop(&next).(bound)
		if !placed[move.rank] {
			offsets[move.rank], placed[move.rank] = feasible[move.rank]+direction*move.delay, true
			moved = append(moved, move.rank)
			reach(move.rank)
		}
	}
	return moved
}

// moves is a heap of how far ranks could be moved, with the shortest on top.
type moves []bound

func (m *moves) Len() int           { return len(*m) }
func (m *moves) Less(i, j int) bool { return (*m)[i].delay < (*m)[j].delay }
func (m *moves) Swap(i, j int)      { (*m)[i], (*m)[j] = (*m)[j], (*m)[i] }

func (m *moves) Push(move any) {
	b, _ := move.(bound)
	*m = append(*m, b)
}

func (m *moves) Pop() any {
	last := (*m)[len(*m)-1]
	*m = (*m)[:len(*m)-1]
	return last
}
