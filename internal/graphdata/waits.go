package graphdata

import (
	"github.com/tracecomp/tracecomp/internal/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// CallOf returns a vertex's call.
func (g *Graph) CallOf(v int) causal.Call {
	return causal.Call{Rank: g.rankIndexOf(v), Event: int(g.event[v])}
}

// VertexAt returns the vertex of an event of the rank with a number, if that has one.
func (g *Graph) VertexAt(number, event int) (int, bool) {
	rank, found := g.RankIndex(number)
	if !found {
		return 0, false
	}
	return g.VertexFrom(rank, event)
}

// Groups returns the number of groups that a Wait can name.
func (g *Graph) Groups() int { return len(g.groups().list) }

// Member returns the call of the member at a place of a group.
func (g *Graph) Member(group, place int) causal.Call {
	return g.CallOf(int(g.groups().membersOf(group)[place]))
}

// PostOf returns the call that posted a receive, if the input shows that.
func (g *Graph) PostOf(receive int) (causal.Call, bool) {
	post := g.CallOf(receive)
	post.Event = g.ranks[post.Rank].events.Origin(post.Event)
	return post, post.Event >= 0 && g.run.Posts
}

// OperationEndedBy returns the vertex of the send, receive or collective that ends when an event returns.
func (g *Graph) OperationEndedBy(call causal.Call) (int, bool) {
	r := &g.ranks[call.Rank]
	v, isVertex := r.vertexFrom(call.Event)
	if isVertex && g.kind[v] == trace.Recv {
		return int(v), true
	}
	switch start := r.events.Origin(call.Event); {
	case start < 0:
		return 0, false
	case start != call.Event:
		v, isVertex = r.vertexFrom(start)
	case isVertex && r.events.Function(start).NonBlocking:
		return 0, false
	}
	isOperation := isVertex && (g.kind[v] == trace.Send || g.kind[v] == trace.Collective)
	return int(v), isOperation && r.events.Status(call.Event) == trace.Returned
}

// WaitOf returns the entries that an event's return waits for in every MPI library.
func (g *Graph) WaitOf(call causal.Call) causal.Wait {
	v, ends := g.OperationEndedBy(call)
	if !ends {
		return causal.Wait{}
	}
	f := g.ranks[call.Rank].events.Function(int(g.event[v]))
	return g.WaitFor(v, causal.TargetOf(g.kind[v], f, causal.Must))
}

// WaitFor finds the calls that the table of package causal names for a vertex's operation.
func (g *Graph) WaitFor(v int, target causal.Target) causal.Wait {
	partner, matched := g.Partner(v)
	switch {
	case target == causal.Nothing:
	case target == causal.Send && matched:
		return causal.For(g.CallOf(partner))
	case target == causal.Post && matched:
		if post, known := g.PostOf(partner); known {
			return causal.For(post)
		}
	default:
		if m, isMember := g.MembershipOf(v); isMember && m.Consistent {
			return g.waitOfMember(m, target)
		}
	}
	return causal.Wait{}
}

func (g *Graph) waitOfMember(m Membership, target causal.Target) causal.Wait {
	first, end := m.Awaited(target, m.Place)
	switch {
	case first == end:
		return causal.Wait{}
	case target == causal.Root:
		return causal.For(g.CallOf(int(m.Members[first])))
	}
	// Whoever waits for several members waits for the first of them.
	from, to := m.Awaiting(target, 0)
	return causal.ForMembers(m.Index, end, to-from)
}
