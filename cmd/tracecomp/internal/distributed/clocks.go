package distributed

import (
	"slices"

	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// stamp is a send's logical time, on its way to the receive.
type stamp struct{ Receive, Time int32 }

// clocks works out logical times as graph.Graph.LogicalTime defines them, in
// rounds: each process goes as far as it can, and then they trade stamps.
type clocks struct {
	*process
	// times has the time of each vertex that its rank has passed, and of a later receive that of its send.
	times     []int32
	next, end []int // by rank, from the share's first
	laneOf    map[int]int
	ready     []int
	stamps    [][]stamp
}

const (
	unknown = -2
	noSend  = -1
)

func (p *process) runClocks() {
	c := &clocks{process: p, times: make([]int32, p.graph.Len()), laneOf: map[int]int{}, stamps: make([][]stamp, p.Processes)}
	for v := range c.times {
		if _, near := p.graph.Partner(v); p.graph.Kind(v) == trace.Recv && (near || p.farEnd[v] >= 0) {
			c.times[v] = unknown
		} else {
			c.times[v] = noSend
		}
	}
	for lane, r := range p.graph.Trace().Ranks() {
		first, end := p.graph.OnRank(r.Number())
		c.next, c.end, c.ready, c.laneOf[r.Number()] = append(c.next, first), append(c.end, end), append(c.ready, lane), lane
	}
	for stuck := 0; ; {
		for len(c.ready) > 0 {
			lane := c.ready[len(c.ready)-1]
			c.ready = c.ready[:len(c.ready)-1]
			c.advance(lane)
		}
		for stuck < len(c.next) && c.next[stuck] == c.end[stuck] {
			stuck++
		}
		switch lowest, stamped := c.vote(stuck < len(c.next)); {
		case lowest == p.Processes:
			p.LogicalTimes = c.times
			return
		case stamped:
			c.trade()
		case lowest == p.Process: // a cycle, which the lowest rank that waits cuts
			c.times[c.next[stuck]], c.ready = noSend, append(c.ready, stuck)
		}
	}
}

// vote returns the lowest process with a rank that waits, and whether any has a stamp to send.
func (c *clocks) vote(waits bool) (lowest int, stamped bool) {
	votes := []int{c.Processes, 1}
	if waits {
		votes[0] = c.Process
	}
	if slices.ContainsFunc(c.stamps, func(batch []stamp) bool { return len(batch) > 0 }) {
		votes[1] = 0
	}
	mpi.Allreduce(c.comm, votes, votes, mpi.Min[int]())
	return votes[0], votes[1] == 0
}

func (c *clocks) trade() {
	for _, batch := range exchange(c.outward, c.stamps) {
		for _, s := range batch {
			c.deliver(s)
		}
	}
	for to := range c.stamps {
		c.stamps[to] = c.stamps[to][:0]
	}
}

func (c *clocks) deliver(s stamp) {
	if c.times[s.Receive] != unknown {
		return // it was cut
	}
	c.times[s.Receive] = s.Time
	r, _ := c.graph.Locate(int(s.Receive))
	if lane := c.laneOf[r.Number()]; c.next[lane] == int(s.Receive) {
		c.ready = append(c.ready, lane)
	}
}

func (c *clocks) advance(lane int) {
	g := c.graph
	first, _ := g.OnRank(g.Trace().Ranks()[lane].Number())
	for ; c.next[lane] < c.end[lane] && c.times[c.next[lane]] != unknown; c.next[lane]++ {
		v := c.next[lane]
		if c.times[v]++; v > first {
			c.times[v] = max(c.times[v], c.times[v-1]+1)
		}
		if g.Kind(v) != trace.Send {
			continue
		}
		if receive, near := g.Partner(v); near {
			c.deliver(stamp{int32(receive), c.times[v]})
		} else if c.farEnd[v] >= 0 {
			to := c.owner(g.Peer(v))
			c.stamps[to] = append(c.stamps[to], stamp{c.farEnd[v], c.times[v]})
		}
	}
}
