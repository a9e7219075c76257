package analyze

import (
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// influence follows the differences of one run along its true dependencies. Each vertex is visited once.
type influence struct {
	*graph.Graph
	from     map[int]int // by rank: its first vertex that differs or depends on one that does, by index
	reached  map[int]int // likewise, but only through another vertex's message or collective
	pending  [][2]int    // ranges of vertex IDs
	joins    map[int]*join
	joinedBy func(vertex int) int
}

// join is a collective, through which the entry of some members bears on the exit of others.
type join struct {
	members []int // those that nothing has reached through it yet, by rank
	flow    trace.Flow
	root    int // a rank
}

// spread returns, for each rank that a difference reaches from outside, the index of the first vertex that it does.
func spread(g *graph.Graph, firsts []RankDifference) map[int]int {
	s := &influence{Graph: g, from: map[int]int{}, reached: map[int]int{}, joins: map[int]*join{}}
	if g.Trace().IsGraph() {
		s.joinByEdges()
	} else {
		s.joinByCollectives()
	}
	for _, first := range firsts {
		s.extend(first.Rank, first.index)
	}
	for len(s.pending) > 0 {
		stretch := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		for v := stretch[0]; v < stretch[1]; v++ {
			s.passOn(v)
		}
	}
	return s.reached
}

func (s *influence) joinByCollectives() {
	for c := range s.Collectives() {
		r, event := s.Locate(c.Members[0])
		s.joins[c.ID] = &join{c.Members, r.Function(event).Flow, c.Root}
	}
	s.joinedBy = func(vertex int) int {
		id, _ := s.CollectiveID(vertex)
		return id
	}
}

// joinByEdges takes a graph file's collectives from their stars and cliques, each known by its centre.
func (s *influence) joinByEdges() {
	centreOf := map[int]int{}
	var edges []graph.Edge
	for v := range s.Len() {
		if s.Kind(v) != trace.Collective {
			continue
		}
		edges = slices.DeleteFunc(s.AppendEdgesInto(edges[:0], v), func(e graph.Edge) bool { return e.Kind != graph.CollectiveEdge })
		r, event := s.Locate(v)
		centre, flow := v, r.Function(event).Flow
		for _, e := range edges {
			if flow == trace.FlowFromRoot || flow != trace.FlowToRoot && e.From < centre {
				centre = e.From
			}
		}
		if s.joins[centre] == nil {
			s.joins[centre] = &join{flow: flow, root: s.rankOf(centre)}
		}
		for _, e := range edges {
			for _, member := range []int{e.From, v} {
				if _, known := centreOf[member]; !known {
					centreOf[member], s.joins[centre].members = centre, append(s.joins[centre].members, member)
				}
			}
		}
	}
	s.joinedBy = func(vertex int) int {
		if centre, known := centreOf[vertex]; known {
			return centre
		}
		return -1
	}
}

func (s *influence) rankOf(vertex int) int {
	r, _ := s.Locate(vertex)
	return r.Number()
}

func (s *influence) extend(rank, index int) {
	first, end := s.OnRank(rank)
	if old, known := s.from[rank]; known {
		end = first + old
	}
	if first+index < end {
		s.from[rank], s.pending = index, append(s.pending, [2]int{first + index, end})
	}
}

// reach says that a vertex, or what lies some places after it, depends on a difference.
func (s *influence) reach(vertex, after int) {
	rank := s.rankOf(vertex)
	first, _ := s.OnRank(rank)
	index := vertex - first + after
	if old, known := s.reached[rank]; !known || index < old {
		s.reached[rank] = index
		s.extend(rank, index)
	}
}

func (s *influence) passOn(v int) {
	partner, matched := s.Partner(v)
	switch kind := s.Kind(v); {
	case matched && kind == trace.Send:
		s.reach(partner, 0)
	case matched:
		// A synchronous send returns only once a receive has taken it.
		receiver, receive := s.Locate(v)
		sender, send := s.Locate(partner)
		if f := sender.Function(send); f.Synchronous && !f.NonBlocking && receiver.Origin(receive) == receive {
			s.reach(partner, 1)
		}
	case kind == trace.Collective:
		if j := s.joins[s.joinedBy(v)]; j != nil {
			s.passThrough(j, v)
		}
	}
}

func (s *influence) passThrough(j *join, entered int) {
	keep := 0
	switch {
	case j.flow == trace.FlowFromRoot && s.rankOf(entered) != j.root:
		return
	case j.flow == trace.FlowToRoot:
		j.members = slices.DeleteFunc(j.members, func(v int) bool { return s.rankOf(v) != j.root })
	case j.flow == trace.FlowPrefix:
		keep, _ = slices.BinarySearch(j.members, entered)
	}
	for _, v := range j.members[keep:] {
		s.reach(v, 1)
	}
	j.members = j.members[:keep]
}
