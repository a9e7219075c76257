package analyze

import (
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/causal"
	"github.com/tracecomp/tracecomp/internal/match"
	"github.com/tracecomp/tracecomp/trace"
)

// need is the ranks that a blocked call waits for: all of them, or any one. Calls share equal needs.
type need struct {
	ranks []int
	any   bool
}

// hang is who waits for whom at the end of a run that never finished.
type hang struct {
	graph   *graph.Graph
	calls   []*blockedCall
	callsOf map[int][]*blockedCall

	// served holds the sends and receives that have met, although the receive has not completed.
	served map[eventRef]bool
	shared map[needKey]*need
}

type needKey struct {
	function   *trace.Function
	comm, what int
}

func newHang(g *graph.Graph, calls []*blockedCall) *hang {
	h := &hang{graph: g, calls: calls, callsOf: map[int][]*blockedCall{}, shared: map[needKey]*need{}}
	for _, c := range calls {
		h.callsOf[c.rank.Number()] = append(h.callsOf[c.rank.Number()], c)
	}
	h.matchOpenEnds()
	for _, c := range calls {
		for _, event := range c.events {
			if n := h.needOf(c.rank, event); n != nil && len(n.ranks) > 0 {
				c.needs = append(c.needs, n)
			}
		}
	}
	return h
}

// matchOpenEnds finds the blocked operations whose other end is there: they wait for nobody.
func (h *hang) matchOpenEnds() {
	g := h.graph
	endOf := func(l eventRef, source int) match.End {
		return match.End{Envelope: match.Envelope{Source: int32(source), Comm: int32(l.rank.Comm(l.event)), Tag: int32(l.rank.Tag(l.event))}, Count: 1}
	}
	sendsTo := map[int][]eventRef{}
	for v := range g.Len() {
		if g.Kind(v) == trace.Send && !g.Matched(v) {
			r, event := g.Locate(v)
			sendsTo[g.Peer(v)] = append(sendsTo[g.Peer(v)], eventRef{r, event})
		}
	}
	h.served = map[eventRef]bool{}
	for dest, loose := range sendsTo {
		open := openReceives(g.Trace().Rank(dest))
		sends, receives := make([]match.End, len(loose)), make([]match.End, len(open))
		for i, l := range loose {
			sends[i] = endOf(l, l.rank.Number())
		}
		for i, l := range open {
			receives[i] = endOf(l, l.rank.Peer(l.event))
		}
		match.Infer(sends, receives)
		for i, l := range loose {
			h.served[l] = sends[i].With != match.Unmatched
		}
		for i, l := range open {
			h.served[l] = receives[i].With != match.Unmatched
		}
	}
}

// openReceives returns the posts that never ended, and the blocking receives that never returned.
func openReceives(r *trace.Rank) (open []eventRef) {
	if r == nil {
		return nil
	}
	ended := map[int]bool{}
	for i := r.Len() - 1; i >= 0; i-- {
		blocked := r.Status(i) == trace.Blocked
		switch origin := r.Origin(i); {
		case origin != i && !blocked && origin >= 0 && r.Kind(origin) == trace.Post:
			ended[origin] = true
		case ended[i]:
			delete(ended, i)
		case origin == i && r.Peer(i) >= trace.AnyPeer && (r.Kind(i) == trace.Post || r.Kind(i) == trace.Recv && blocked):
			open = append(open, eventRef{r, i})
		}
	}
	slices.Reverse(open)
	return open
}

// needOf returns the ranks that a blocked event may be waiting for, by the table of package causal.
func (h *hang) needOf(r *trace.Rank, event int) *need {
	start := r.Origin(event)
	if start < 0 {
		start = event
	}
	kind, f, comm, peer := r.Kind(start), r.Function(start), r.Comm(start), r.Peer(start)
	v, isVertex := h.graph.VertexAt(r.Number(), start)
	hasMet := h.served[eventRef{r, start}] || kind == trace.Send && isVertex && h.graph.Matched(v)
	switch target := causal.TargetOf(kind, f, causal.May); {
	case target == causal.Nothing || hasMet || peer == trace.NullPeer:
		return nil
	case target == causal.Members && kind == trace.Collective:
		return h.absentFrom(v, f, comm)
	case target == causal.Members:
		return h.sharedNeed(needKey{f, comm, 0}, func(member int) bool {
			isInCall := slices.ContainsFunc(h.callsOf[member], func(c *blockedCall) bool { return c.rank.Function(c.events[0]) == f })
			return !isInCall && !hasFinished(h.graph.Trace().Rank(member))
		})
	case peer >= 0:
		return &need{ranks: []int{peer}}
	case peer == trace.AnyPeer:
		n := h.sharedNeed(needKey{nil, comm, 0}, func(int) bool { return true })
		n.any = true
		return n
	}
	return nil
}

// absentFrom returns the need for the members that have not joined a vertex's collective with the same function.
func (h *hang) absentFrom(v int, f *trace.Function, comm int) *need {
	id, _ := h.graph.CollectiveID(v)
	key := needKey{f, comm, id + 1}
	if n := h.shared[key]; n != nil {
		return n
	}
	c, found := h.graph.Collective(id)
	if !found {
		return nil
	}
	return h.sharedNeed(key, func(member int) bool {
		from, end := h.graph.OnRank(member)
		at, _ := slices.BinarySearch(c.Members, from)
		if at == len(c.Members) || c.Members[at] >= end {
			return true
		}
		other, event := h.graph.Locate(c.Members[at])
		return other.Function(event) != f
	})
}

// sharedNeed returns the need for those members of a communicator that pass a test.
func (h *hang) sharedNeed(key needKey, awaited func(member int) bool) *need {
	if h.graph.Trace().Comms()[key.comm].Name == trace.Self {
		return &need{}
	}
	if h.shared[key] == nil {
		h.shared[key] = &need{ranks: slices.DeleteFunc(h.membersOf(key.comm), func(member int) bool { return !awaited(member) })}
	}
	return h.shared[key]
}

func (h *hang) membersOf(comm int) []int {
	t := h.graph.Trace()
	if comm != 0 {
		return t.Members(comm)
	}
	// A few missing ranks are worth naming; the missing_rank problem has them all.
	members := rankNumbers(t)
	for number := range min(t.WorldSize(), 2*len(members)+1024) {
		if t.Rank(number) == nil {
			members = append(members, number)
		}
	}
	return members
}
