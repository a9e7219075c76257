package graph

import "github.com/tracecomp/tracecomp/trace"

// LogicalTime returns a vertex's Lamport time: 0 for a rank's first vertex, and
// otherwise one more than the previous vertex's or, if that is later, than the
// send's. It counts within the selection. A graph file's own value is kept.
func (g *Graph) LogicalTime(id int) int {
	if g.given != nil && g.given.LogicalTime != nil {
		if stated := g.given.LogicalTime[g.whole(id)]; stated >= 0 {
			return int(stated)
		}
	}
	if s := g.share(); s != nil {
		return int(s.LogicalTimes[id])
	}
	return int(g.logicalTimes()[id])
}

func (g *Graph) lamportClocks() []int32 {
	clocks := make([]int32, g.Len())
	if g.given == nil && g.runClocks(clocks) {
		return clocks
	}
	clear(clocks)
	sendOf := func(v, k int32) int32 {
		if k > 0 || g.kind[v] != trace.Recv {
			return -1
		}
		return g.link[v]
	}
	g.walk(sendOf, func(l *lane, v int32, after int32) bool {
		if v > l.first {
			clocks[v] = clocks[v-1] + 1
		}
		if after >= 0 {
			clocks[v] = max(clocks[v], clocks[after]+1)
		}
		return true
	})
	return clocks
}

// runClocks is the quick way for matched messages, where a send has one receive. It gives up at a cycle.
func (g *Graph) runClocks(clocks []int32) bool {
	const pending = -1 // or less: the lane that waits for the vertex, counted down from there
	for v := range clocks {
		clocks[v] = pending
	}
	next, ready, left := make([]int32, len(g.lanes)), make([]int32, len(g.lanes)), len(g.lanes)
	for i := range g.lanes {
		next[i], ready[i] = g.lanes[i].first, int32(i)
	}
	for len(ready) > 0 {
		i := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		v, end, clock := next[i], g.lanes[i].end, int32(-1)
		if v > g.lanes[i].first {
			clock = clocks[v-1]
		}
		for ; v < end; v++ {
			if send := g.link[v]; g.kind[v] == trace.Recv && send >= 0 {
				if clocks[send] < 0 {
					clocks[send] = pending - 1 - i
					break
				}
				clock = max(clock, clocks[send])
			}
			if clocks[v] < pending {
				ready = append(ready, pending-1-clocks[v])
			}
			clock++
			clocks[v] = clock
		}
		if next[i] = v; v == end {
			left--
		}
	}
	return left == 0
}
