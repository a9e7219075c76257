package graphdata

import (
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// CallOf returns a vertex's call.
func (g *Graph) CallOf(v int) causal.Call {
	return causal.Call{Rank: g.RankIndexOf(v), Event: int(g.At(v).Event)}
}

// VertexAt returns the vertex of an event of the rank with a number, if that has one.
func (g *Graph) VertexAt(number, event int) (int, bool) {
	rank, found := g.RankIndex(number)
	if !found {
		return 0, false
	}
	return g.VertexFrom(rank, event)
}

// Member returns the call at a place of a group that a Wait names.
//
// The groups are numbered in this order: the collectives, the joint calls, and the partners of each epoch.
// A negative number is the complement of a vertex, and stands for its sources.
func (g *Graph) Member(group, place int) causal.Call {
	if group < 0 {
		return g.sourceOf(^group, place)
	}
	if g.IsCollective(group) {
		return g.CallOf(g.MemberAt(group, place))
	}
	group -= g.groups().list.Len()
	if joints := g.joints().groups; group < len(joints) {
		return joints[group][place]
	}
	return g.epochs().Matched(group - len(g.joints().groups)).Met[place]
}

// IsCollective reports whether a group that a Wait names is the members of a collective.
func (g *Graph) IsCollective(group int) bool { return 0 <= group && group < g.groups().list.Len() }

// Epochs returns those of the graph's trace.
func (g *Graph) Epochs() *epoch.Epochs { return g.epochs() }

// PostOf returns the call that posted a receive, if the input shows that.
// A matched probe only takes its message, and the MPI_Mrecv or MPI_Imrecv begins the receive.
func (g *Graph) PostOf(receive int) (causal.Call, bool) {
	end := g.CallOf(receive)
	r := g.ranks[end.Rank].events
	post := causal.Call{Rank: end.Rank, Event: r.Origin(end.Event)}
	if g.hasProbes && post.Event >= 0 && r.Function(post.Event).Class == trace.ClassProbe {
		post.Event, _ = MatchedReceiveOf(r, post.Event, end.Event)
	}
	return post, post.Event >= 0 && g.run.Posts
}

// MatchedReceiveOf returns the first event up to last that names the request of a matched probe.
// If there is none, it returns the probe.
func MatchedReceiveOf(r *trace.Rank, probe, last int) (event int, found bool) {
	requests := &store.Of(r).Events
	for i := probe + 1; i <= last; i++ {
		if requests.At(i, store.FieldRequest) == requests.At(probe, store.FieldRequest) {
			return i, true
		}
	}
	return probe, false
}

// OperationEndedBy returns the vertex of the send, receive or collective that ends when an event returns.
func (g *Graph) OperationEndedBy(call causal.Call) (int, bool) {
	return g.OperationEndedAt(call, g.EventPlace(call))
}

// OperationEndedAt is OperationEndedBy for a caller that has the event's place.
func (g *Graph) OperationEndedAt(call causal.Call, event column.Place) (int, bool) {
	flags := event.At(store.FieldFlags)
	if flags&(store.VertexFlag|store.KindMask) == store.VertexFlag|int64(trace.Recv) && g.file == nil {
		return g.VertexFrom(call.Rank, call.Event)
	}
	start := call.Event - int(event.At(store.FieldOrigin))
	if start < 0 {
		return 0, false
	}
	v, isVertex := g.VertexFrom(call.Rank, start)
	if !isVertex {
		return 0, false
	}
	switch kind := g.At(v).Kind; {
	case kind == trace.Recv:
		return v, start == call.Event
	case start == call.Event && g.FunctionAt(event).NonBlocking:
		return 0, false
	default:
		return v, (kind == trace.Send || kind == trace.Collective) && trace.Status(flags>>store.StatusShift) == trace.Returned
	}
}

// WaitOf returns the entries that an event's return waits for in every MPI library.
func (g *Graph) WaitOf(call causal.Call) causal.Wait {
	v, ends := g.OperationEndedBy(call)
	if !ends {
		return g.WaitOfLocal(call, causal.Must)
	}
	f := g.ranks[call.Rank].events.Function(int(g.At(v).Event))
	return g.WaitFor(v, causal.TargetOf(g.At(v).Kind, f, causal.Must))
}

// WaitOfLocal is for an event that ends no send, receive or collective. Which holder a lock waits for depends on timing, so it names none.
func (g *Graph) WaitOfLocal(call causal.Call, level causal.Level) causal.Wait {
	r := g.ranks[call.Rank].events
	f := r.Function(call.Event)
	if !f.Joint && f.Epoch == trace.EpochNone || r.Status(call.Event) != trace.Returned {
		return causal.Wait{}
	}
	switch causal.TargetOf(trace.Local, f, level) {
	case causal.Members:
		if g.joints().seats[call].waits {
			group, size := g.JointOf(call)
			return causal.ForMembers(group, size, size)
		}
	case causal.Posts, causal.Completes:
		if own := g.epochs().Of(call); own != nil && len(own.Met) > 0 {
			return causal.ForMembers(g.groups().list.Len()+len(g.joints().groups)+own.Index, len(own.Met), 1)
		}
	default:
	}
	return causal.Wait{}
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
			if target == causal.Sources {
				return g.waitForSources(v, m)
			}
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
		return causal.For(g.CallOf(g.MemberAt(m.Index, first)))
	}
	// Whoever waits for several members waits for the first of them.
	from, to := m.Awaiting(target, 0)
	return causal.ForMembers(m.Index, end, to-from)
}
