package analyze

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// maxCycles are reported of a trace whose order is impossible; more would say nothing new.
const maxCycles = 1000

// replay runs the threads of all ranks again, letting each call return only
// when what it truly depends on has been entered. Those that are left waiting form cycles.
type replay struct {
	graph       *graph.Graph
	ranks       map[*trace.Rank]*replayedRank
	strands     []*strand
	ready       []*strand
	collectives map[int]*meeting
}

type replayedRank struct {
	*trace.Rank
	vertex  []int32 // of each event, or -1
	next    []int32 // the same thread's next event; nil if there is one thread
	entered []bool
	awaited []bool
	waiters map[int][]*strand
	strands map[int]*strand
}

// strand is one thread of a rank.
type strand struct {
	rank    *replayedRank
	event   int // the first that is not known to have returned
	waitsAt *strand
	meeting *meeting
	mark    int
}

// meeting is a collective that its members enter one by one.
type meeting struct {
	graph.Collective
	flow       trace.Flow
	rootVertex int
	entered    int
	waiters    []*strand
}

func findImpossibleOrders(ctx context.Context, g *graph.Graph) ([]graph.Problem, error) {
	p := &replay{graph: g, ranks: map[*trace.Rank]*replayedRank{}, collectives: map[int]*meeting{}}
	for c := range g.Collectives() {
		m := &meeting{Collective: c, flow: trace.Lookup(c.Function).Flow, rootVertex: -1}
		for _, v := range c.Members {
			if r, _ := g.Locate(v); r.Number() == c.Root {
				m.rootVertex = v
			}
		}
		p.collectives[c.ID] = m
	}
	for _, r := range g.Trace().Ranks() {
		p.addRank(r)
	}
	var cycles []graph.Problem
	for stuck := 0; len(cycles) < maxCycles; {
		for len(p.ready) > 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			s := p.ready[len(p.ready)-1]
			p.ready = p.ready[:len(p.ready)-1]
			p.advance(s)
		}
		for stuck < len(p.strands) && p.strands[stuck].event >= p.strands[stuck].rank.Len() {
			stuck++
		}
		if stuck == len(p.strands) {
			break
		}
		cycles = append(cycles, p.cutCycle(p.strands[stuck], len(cycles)+1))
	}
	return cycles, nil
}

func (p *replay) addRank(rank *trace.Rank) {
	n := rank.Len()
	r := &replayedRank{Rank: rank, vertex: make([]int32, n), entered: make([]bool, n), awaited: make([]bool, n), strands: map[int]*strand{}}
	p.ranks[rank] = r
	if rank.Threaded() {
		r.next = make([]int32, n)
	}
	var s *strand
	for i, thread := n-1, -1; i >= 0; i-- {
		if t := r.Thread(i); t != thread {
			if thread, s = t, r.strands[t]; s == nil {
				s = &strand{rank: r, event: n}
				r.strands[t], p.strands, p.ready = s, append(p.strands, s), append(p.ready, s)
			}
		}
		if r.next != nil {
			r.next[i] = int32(s.event)
		}
		s.event, r.vertex[i] = i, -1
	}
	first, end := p.graph.OnRank(r.Number())
	for v := first; v < end; v++ {
		_, i := p.graph.Locate(v)
		r.vertex[i] = int32(v)
	}
}

func (r *replayedRank) after(event int) int {
	if r.next == nil {
		return event + 1
	}
	return int(r.next[event])
}

func (p *replay) advance(s *strand) {
	r := s.rank
	for ; s.event < r.Len(); s.event = r.after(s.event) {
		// The events of one call are entered together.
		for i := s.event; i < r.Len() && !r.entered[i] && (i == s.event || r.Continues(i)); i = r.after(i) {
			p.enter(r, i)
		}
		s.waitsAt, s.meeting = nil, nil
		if r.Status(s.event) == trace.Returned && p.mustWait(s) {
			return
		}
	}
}

func (p *replay) enter(r *replayedRank, event int) {
	r.entered[event] = true
	if r.awaited[event] {
		p.ready = append(p.ready, r.waiters[event]...)
		delete(r.waiters, event)
	}
	if m := p.meetingOf(int(r.vertex[event])); m != nil {
		if m.entered++; m.entered == len(m.Members) {
			p.ready, m.waiters = append(p.ready, m.waiters...), nil
		}
	}
}

func (p *replay) meetingOf(vertex int) *meeting {
	if vertex < 0 {
		return nil
	}
	if id, ok := p.graph.CollectiveID(vertex); ok {
		return p.collectives[id]
	}
	return nil
}

// mustWait reports whether the strand's event cannot return yet, and then arranges for it to be woken.
func (p *replay) mustWait(s *strand) bool {
	r, g := s.rank, p.graph
	if v := int(r.vertex[s.event]); v >= 0 && g.Kind(v) == trace.Recv {
		send, matched := g.Partner(v)
		return matched && p.awaitVertex(s, send)
	}
	// Any other operation ends at its completion, or if it is blocking in its own call.
	start := r.Origin(s.event)
	if start < 0 || r.vertex[start] < 0 || start == s.event && r.Function(start).NonBlocking {
		return false
	}
	v := int(r.vertex[start])
	if recv, matched := g.Partner(v); matched && g.Kind(v) == trace.Send && r.Function(start).Synchronous && !g.Trace().IsGraph() {
		other, event := g.Locate(recv)
		return other.Origin(event) >= 0 && p.await(s, p.ranks[other], other.Origin(event))
	}
	m := p.meetingOf(v)
	switch {
	case m == nil || !m.Consistent || g.Peer(v) == trace.NullPeer:
		return false
	case m.flow == trace.FlowFromRoot:
		return m.rootVertex >= 0 && p.awaitVertex(s, m.rootVertex)
	case m.flow == trace.FlowPrefix && m.Comm == trace.World:
		place, _ := slices.BinarySearch(m.Members, v)
		return p.awaitVertex(s, m.Members[0]) || p.awaitVertex(s, m.Members[max(place-1, 0)])
	case m.entered < len(m.Members) && (m.flow == trace.FlowAllToAll || m.flow == trace.FlowBarrier || m.flow == trace.FlowToRoot && v == m.rootVertex):
		s.meeting, m.waiters = m, append(m.waiters, s)
		return true
	}
	return false
}

func (p *replay) awaitVertex(s *strand, vertex int) bool {
	r, event := p.graph.Locate(vertex)
	return p.await(s, p.ranks[r], event)
}

func (p *replay) await(s *strand, r *replayedRank, event int) bool {
	if r.entered[event] {
		return false
	}
	if r.waiters == nil {
		r.waiters = map[int][]*strand{}
	}
	s.waitsAt, r.awaited[event], r.waiters[event] = r.strands[r.Thread(event)], true, append(r.waiters[event], s)
	return true
}

// cutCycle follows the waits from s to a cycle, reports it, and lets one of its calls return.
func (p *replay) cutCycle(s *strand, mark int) graph.Problem {
	for s.mark != mark {
		s.mark, s = mark, p.awaitedBy(s)
	}
	cycle := []link{{s.rank.Rank, s.event}}
	for at := p.awaitedBy(s); at != s; at = p.awaitedBy(at) {
		cycle = append(cycle, link{at.rank.Rank, at.event})
	}
	s.event, p.ready = s.rank.after(s.event), append(p.ready, s)
	return describeCycle("calls that cannot all have returned", cycle)
}

func (p *replay) awaitedBy(s *strand) *strand {
	if s.meeting != nil {
		for _, v := range s.meeting.Members {
			if rank, event := p.graph.Locate(v); !p.ranks[rank].entered[event] {
				return p.ranks[rank].strands[rank.Thread(event)]
			}
		}
	}
	return s.waitsAt
}
