package analyze

import (
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/graph"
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
	served      map[link]bool
	collectives map[int]graph.Collective
	shared      map[needKey]*need
	users       map[int][]int
}

type needKey struct {
	function   *trace.Function
	comm, what int
}

func newHang(g *graph.Graph, calls []*blockedCall) *hang {
	h := &hang{graph: g, calls: calls, callsOf: map[int][]*blockedCall{}, collectives: map[int]graph.Collective{}, shared: map[needKey]*need{}}
	for _, c := range calls {
		h.callsOf[c.rank.Number()] = append(h.callsOf[c.rank.Number()], c)
		for _, event := range c.events {
			if v, ok := h.vertexOf(c.rank, c.rank.Origin(event)); ok {
				if id, isCollective := g.CollectiveID(v); isCollective {
					h.collectives[id] = graph.Collective{}
				}
			}
		}
	}
	for c := range g.Collectives() {
		if _, wanted := h.collectives[c.ID]; wanted {
			h.collectives[c.ID] = c
		}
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

func (h *hang) vertexOf(r *trace.Rank, event int) (int, bool) {
	first, end := h.graph.OnRank(r.Number())
	at, found := sort.Find(end-first, func(i int) int {
		_, other := h.graph.Locate(first + i)
		return event - other
	})
	return first + at, found
}

// matchOpenEnds finds the blocked operations whose other end is there: they wait for nobody.
func (h *hang) matchOpenEnds() {
	g := h.graph
	endOf := func(l link, source int) match.End {
		return match.End{Envelope: match.Envelope{Source: int32(source), Comm: int32(l.rank.Comm(l.event)), Tag: int32(l.rank.Tag(l.event))}, Count: 1}
	}
	sendsTo := map[int][]link{}
	for v := range g.Len() {
		if g.Kind(v) == trace.Send && !g.Matched(v) {
			r, event := g.Locate(v)
			sendsTo[g.Peer(v)] = append(sendsTo[g.Peer(v)], link{r, event})
		}
	}
	h.served = map[link]bool{}
	var matcher match.Matcher
	for dest, loose := range sendsTo {
		open := openReceives(g.Trace().Rank(dest))
		sends, receives := make([]match.End, len(loose)), make([]match.End, len(open))
		for i, l := range loose {
			sends[i] = endOf(l, l.rank.Number())
		}
		for i, l := range open {
			receives[i] = endOf(l, l.rank.Peer(l.event))
		}
		matcher.Match(sends, receives)
		for i, l := range loose {
			h.served[l] = sends[i].With != match.Unmatched
		}
		for i, l := range open {
			h.served[l] = receives[i].With != match.Unmatched
		}
	}
}

// openReceives returns the posts that never ended, and the blocking receives that never returned.
func openReceives(r *trace.Rank) (open []link) {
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
			open = append(open, link{r, i})
		}
	}
	slices.Reverse(open)
	return open
}

func (h *hang) needOf(r *trace.Rank, event int) *need {
	start := r.Origin(event)
	if start < 0 {
		start = event
	}
	f, comm, peer := r.Function(start), r.Comm(start), r.Peer(start)
	v, isVertex := h.vertexOf(r, start)
	switch kind := r.Kind(start); {
	case h.served[link{r, start}] || peer == trace.NullPeer || kind == trace.Send && isVertex && h.graph.Matched(v):
		return nil
	case kind == trace.Collective:
		id, _ := h.graph.CollectiveID(v)
		return h.absentFrom(h.collectives[id], f, comm)
	case f.Class == trace.ClassCommunicator || f.Class == trace.ClassFinalize:
		return h.share(needKey{f, comm, 0}, func(member int) bool {
			return !hasFinished(h.graph.Trace().Rank(member)) && !slices.ContainsFunc(h.callsOf[member], func(c *blockedCall) bool { return c.rank.Function(c.events[0]) == f })
		})
	case peer >= 0:
		return &need{ranks: []int{peer}}
	case peer == trace.AnyPeer:
		n := h.share(needKey{nil, comm, 0}, func(int) bool { return true })
		n.any = true
		return n
	}
	return nil
}

func (h *hang) absentFrom(c graph.Collective, f *trace.Function, comm int) *need {
	if len(c.Members) == 0 {
		return nil
	}
	return h.share(needKey{f, comm, c.ID + 1}, func(member int) bool {
		from, end := h.graph.OnRank(member)
		at, _ := slices.BinarySearch(c.Members, from)
		if at == len(c.Members) || c.Members[at] >= end {
			return true
		}
		other, event := h.graph.Locate(c.Members[at])
		return other.Function(event) != f
	})
}

// share returns the need for those members of a communicator that pass a test.
func (h *hang) share(key needKey, awaited func(member int) bool) *need {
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
	if c := t.Comms()[comm]; c.Members != nil {
		return slices.Concat(c.Members, c.Remote)
	}
	if h.users == nil {
		h.users = map[int][]int{}
		for _, r := range t.Ranks() {
			used := map[int]bool{0: true}
			for i := 0; i < r.Len() && len(t.Comms()) > 1; i++ {
				used[r.Comm(i)] = true
			}
			for c := range used {
				h.users[c] = append(h.users[c], r.Number())
			}
		}
		// A few missing ranks are worth naming; the missing_rank problem has them all.
		for number := range min(t.WorldSize(), 2*len(t.Ranks())+1024) {
			if t.Rank(number) == nil {
				h.users[0] = append(h.users[0], number)
			}
		}
	}
	return slices.Clone(h.users[comm])
}
