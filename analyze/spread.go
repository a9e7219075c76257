package analyze

import (
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// influence follows the differences of one run from each call to the returns that depend on it.
// It reads the table of package causal backwards. Each vertex is visited once.
//
// An index is a vertex's place among its rank's.
type influence struct {
	*graphdata.Graph
	from    map[int]int // by rank: the index of its first vertex that differs or depends on one that does
	reached map[int]int // likewise, but only through another vertex's message or collective
	pending []vertexRange
	// servedFrom has, by group, the first place from which a difference has reached the members through it.
	servedFrom map[int]int
	// postsMatter means that some send depends on the post of its receive.
	postsMatter bool
}

type vertexRange struct{ first, end int }

// spread returns, for each rank that a difference reaches from outside, the index of the first vertex that it does.
func spread(g *graph.Graph, firsts []RankDifference) map[int]int {
	s := &influence{Graph: graphdata.Of(g), from: map[int]int{}, reached: map[int]int{}, servedFrom: map[int]int{}}
	s.postsMatter = slices.ContainsFunc(g.Trace().Functions(), func(f trace.Function) bool {
		return causal.TargetOf(trace.Send, &f, causal.Data) == causal.Post
	})
	for _, first := range firsts {
		s.extend(first.Rank, first.index)
	}
	for len(s.pending) > 0 {
		stretch := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		for v := stretch.first; v < stretch.end; v++ {
			s.passOn(v)
		}
	}
	return s.reached
}

func (s *influence) extend(rank, index int) {
	first, end := s.OnRank(rank)
	if old, known := s.from[rank]; known {
		end = first + old
	}
	if first+index < end {
		s.from[rank] = index
		s.pending = append(s.pending, vertexRange{first + index, end})
	}
}

// reach says that a vertex of a rank depends on a difference. The vertex may be the rank's end.
func (s *influence) reach(r *trace.Rank, vertex int) {
	first, _ := s.OnRank(r.Number())
	index := vertex - first
	if old, known := s.reached[r.Number()]; !known || index < old {
		s.reached[r.Number()] = index
		s.extend(r.Number(), index)
	}
}

// reachReturn says that what follows the end of a send or collective depends on a difference.
func (s *influence) reachReturn(operation int) {
	r, event := s.Locate(operation)
	if r.Function(event).NonBlocking {
		completion, completed := r.Completion(event)
		if !completed {
			return
		}
		event = completion
	}
	next, _ := s.VertexFrom(s.CallOf(operation).Rank, event+1)
	s.reach(r, next)
}

func (s *influence) passOn(v int) {
	if receive, matched := s.Partner(v); matched && s.Kind(v) == trace.Send {
		receiver, _ := s.Locate(receive)
		s.reach(receiver, receive)
	}
	if m, isMember := s.MembershipOf(v); isMember {
		s.passThrough(m)
	}
	if s.postsMatter {
		s.passToSenders(v)
	}
}

// passToSenders follows the receives that are posted from a vertex up to the next one.
func (s *influence) passToSenders(v int) {
	r, _ := s.Locate(v)
	call := s.CallOf(v)
	for i := call.Event; i < r.Len(); i++ {
		receive, isVertex := s.VertexFrom(call.Rank, i)
		if isVertex && receive != v {
			return
		}
		if r.Kind(i) == trace.Post {
			completion, completed := r.Completion(i)
			receive, isVertex = s.VertexFrom(call.Rank, completion)
			isVertex = isVertex && completed
		}
		if !isVertex || s.Kind(receive) != trace.Recv || r.Origin(s.Event(receive)) != i {
			continue
		}
		send, matched := s.Partner(receive)
		if matched && causal.TargetOf(trace.Send, s.Function(send), causal.Data) == causal.Post {
			s.reachReturn(send)
		}
	}
}

// passThrough reaches the members of a collective that depend on one member's entry.
func (s *influence) passThrough(m graphdata.Membership) {
	// Where the communicator's order is unknown, that of the world is the best guess.
	m.Ordered = true
	// A share that is empty here may not be so in the other run.
	m.Sharers, m.TwoSided = m.Size, false
	target := causal.TargetOf(trace.Collective, s.Function(s.MemberAt(m.Index, 0)), causal.Data)
	first, end := m.Awaiting(target, m.Place)
	// All such ranges of one collective have the same end.
	if served, known := s.servedFrom[m.Index]; known {
		end = served
	}
	if first >= end {
		return
	}
	s.servedFrom[m.Index] = first
	for place := first; place < end; place++ {
		s.reachReturn(s.MemberAt(m.Index, place))
	}
}
