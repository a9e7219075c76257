package graphdata

import (
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// clocks works out Lamport times. They follow messages only, as ANACIN-X's do, and so only receives wait.
// The scheduler's threads are the ranks, and its positions are vertices.
type clocks struct {
	graph     *Graph
	scheduler *causal.Scheduler
	next      []int // by rank: its first vertex that has no time yet
	// times has one more than the time of each vertex that its rank has passed, and 0 for the others.
	times *spool.Column[int]
	// released is the receive that last went on without its message, and untrimmed counts the times since the last Trim.
	released, untrimmed int
}

func (g *Graph) lamportTimes() *spool.Column[int] {
	c := &clocks{graph: g, scheduler: causal.NewScheduler(len(g.ranks), nil), times: spool.NewColumn[int](g.Cache(), g.Len()), released: none}
	for i := range g.ranks {
		c.next = append(c.next, g.ranks[i].first)
	}
	c.sweep()
	for {
		for rank, ready := c.scheduler.Next(); ready; rank, ready = c.scheduler.Next() {
			if c.advance(rank, true) == causal.Turn {
				c.scheduler.Yield(rank)
			}
		}
		// Only a damaged trace has a cycle. The lowest rank that waits then goes on without its message.
		rank, waits := c.scheduler.LowestWaiting()
		if !waits {
			c.times.Trim()
			return c.times
		}
		c.released = c.next[rank]
		c.scheduler.Resume(rank)
	}
}

// sweep takes the ranks in turn, for as long as that gets them far. In most
// programs it finishes the job, in a third of the time that waking each rank takes.
func (c *clocks) sweep() {
	for passed := len(c.next) + 1; passed > len(c.next); {
		passed = 0
		for rank := range c.next {
			passed += c.advance(rank, false)
		}
	}
}

// advance gives a rank a turn, and returns how many vertices it passed.
// It stops at a receive whose send has no time yet. With waits, the scheduler wakes the rank for that.
func (c *clocks) advance(rank int, waits bool) int {
	g, r, first := c.graph, &c.graph.ranks[rank], c.next[rank]
	v, time := first, 0
	if v > r.first {
		time = *c.times.At(v - 1)
	}
turn:
	for end := min(r.end, first+causal.Turn); v < end; {
		vertices := g.Stretch(v, end)
		times := c.times.EditRun(v, end)[:len(vertices)]
		for i := range vertices {
			if x := &vertices[i]; x.Kind == trace.Recv && x.link() >= 0 && x.link() != v && v != c.released {
				sent := *c.times.At(x.link())
				if sent == 0 && (!waits || c.scheduler.AwaitPosition(rank, g.RankIndexOf(x.link()), x.link())) {
					break turn
				}
				time = max(time, sent)
			}
			time++
			times[i] = time
			v++
		}
	}
	c.next[rank] = v
	c.scheduler.Pass(rank, v)
	if c.untrimmed += v - first; c.untrimmed > causal.Turn*len(c.next) {
		c.times.Trim()
		c.untrimmed = 0
	}
	return v - first
}
