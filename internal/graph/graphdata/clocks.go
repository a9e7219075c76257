package graphdata

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// LogicalTime returns a vertex's Lamport time, unless the input states another.
func (g *Graph) LogicalTime(v int) int {
	if stated := g.stated.logicalTimes; stated != nil && stated[v] >= 0 {
		return int(stated[v])
	}
	return int(g.logicalTimes()[v])
}

func (g *Graph) lamportTimes() []int32 {
	c := g.NewClocks(func(int, int32) {})
	c.sweep()
	for c.Advance() {
		c.CutCycle()
	}
	return c.Times()
}

// Clocks works out Lamport times. They follow messages only, as ANACIN-X's do, and so only receives wait.
// The scheduler's threads are the ranks, and its positions are vertices.
type Clocks struct {
	graph     *Graph
	scheduler *causal.Scheduler
	next      []int32 // by rank: its first vertex that has no time yet
	// times has the time of each vertex that its rank has passed. A later one has
	// notYet, or the value of stamp for the time after which it comes.
	times      []int32
	sendRemote func(send int, time int32)
}

const (
	notYet = -1
	noSend = -1 // a time before every other
)

// stamp turns a time into a value below notYet, and back.
func stamp(time int32) int32 { return -3 - time }

// NewClocks returns clocks at the start of the run. sendRemote is told the time of each send to another partition.
func (g *Graph) NewClocks(sendRemote func(send int, time int32)) *Clocks {
	c := &Clocks{graph: g, scheduler: causal.NewScheduler(len(g.ranks), nil), times: slices.Repeat([]int32{notYet}, g.Len()), sendRemote: sendRemote}
	for i := range g.ranks {
		c.next = append(c.next, g.ranks[i].first)
	}
	return c
}

// Advance takes each rank as far as it can go, and reports whether any still waits.
func (c *Clocks) Advance() bool {
	for rank, ready := c.scheduler.Next(); ready; rank, ready = c.scheduler.Next() {
		c.advanceRank(rank, true)
	}
	_, waits := c.scheduler.LowestWaiting()
	return waits
}

// sweep takes the ranks in turn, for as long as that gets them far. In most
// programs it finishes the job, in a third of the time that waking each rank takes.
func (c *Clocks) sweep() {
	for passed := len(c.next) + 1; passed > len(c.next); {
		passed = 0
		for rank, from := range c.next {
			c.advanceRank(rank, false)
			passed += int(c.next[rank] - from)
		}
	}
}

// advanceRank stops at a receive whose send has no time yet. With waits, the scheduler wakes the rank for it.
func (c *Clocks) advanceRank(rank int, waits bool) {
	g, times := c.graph, c.times
	r := &g.ranks[rank]
	v, time := c.next[rank], int32(noSend)
	if v > r.first {
		time = times[v-1]
	}
	for ; v < r.end; v++ {
		link := g.link[v]
		if g.kind[v] == trace.Recv {
			sent := stamp(times[v])
			if times[v] == notYet && link >= 0 {
				sent = times[link]
			}
			if times[v] == notYet && sent < 0 && (!waits || c.await(rank, v, link)) {
				break
			}
			time = max(time, sent)
		}
		time++
		times[v] = time
		if link == remote && g.kind[v] == trace.Send {
			c.sendRemote(int(v), time)
		}
	}
	c.next[rank] = v
	c.scheduler.Pass(rank, int(v))
}

// await reports whether a receive must wait for its send, which has no time yet.
func (c *Clocks) await(rank int, receive, send int32) bool {
	if send == remote {
		c.scheduler.Suspend(rank)
		return true
	}
	return send >= 0 && send != receive && c.scheduler.AwaitPosition(rank, c.graph.rankIndexOf(int(send)), int(send))
}

// Deliver gives a receive the time of its send in another partition.
func (c *Clocks) Deliver(receive int, time int32) {
	if c.times[receive] != notYet {
		return // CutCycle has released it
	}
	c.times[receive] = stamp(time)
	if rank := c.graph.rankIndexOf(receive); int(c.next[rank]) == receive {
		c.scheduler.Resume(rank)
	}
}

// CutCycle lets the lowest rank that waits go on without its message. Only a damaged trace needs that.
func (c *Clocks) CutCycle() {
	rank, _ := c.scheduler.LowestWaiting()
	c.Deliver(int(c.next[rank]), noSend)
}

// Times returns each vertex's time, once no rank waits.
func (c *Clocks) Times() []int32 { return c.times }
