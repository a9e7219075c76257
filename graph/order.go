package graph

import (
	"iter"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// CausalOrder yields every vertex's ID after those of the vertices that it depends on, in linear time.
// These are the starts of its edges, with collectives as stars, and the Dependencies of its thread's
// earlier calls. So what follows a barrier comes after all its members, and what follows an
// MPI_Ssend after all that precedes the receive. A cycle, which only a faulty run has, is cut anywhere.
func (g *Graph) CausalOrder() iter.Seq[int] { return g.data().CausalOrder }

// Call names a call by its world rank, and the index there of one of its events.
type Call struct{ Rank, Event int }

// Dependencies yields the calls that must have been entered, in every MPI library, before a call can return:
//
//   - for a receive, its send;
//   - for a synchronous send, the call that posted its receive;
//   - for a collective, the root, all members, or in a scan those before the caller. An empty share needs nobody and is not needed;
//   - for an alltoallv or a neighbourhood collective, the sources that the trace names;
//   - for MPI_Comm_split, all members, and for MPI_Win_wait the origins' MPI_Win_complete.
//
// A non-blocking operation's dependencies are those of the wait or test that completes it.
// The call is never its own dependency. One that did not return has none.
func (g *Graph) Dependencies(call Call) iter.Seq[Call] {
	return func(yield func(Call) bool) {
		own, exists := g.callAt(call.Rank, call.Event)
		if !exists {
			return
		}
		ranks := g.Trace().Ranks()
		for own.Event = range eventsOfCall(ranks[own.Rank], call.Event) {
			wait := g.data().WaitOf(own)
			for place := range int(wait.Calls) {
				other := wait.Call
				if wait.Shared() {
					other = g.data().Member(wait.Group, place)
				}
				isOwn := other.Rank == own.Rank && firstOfCall(ranks[own.Rank], other.Event) == firstOfCall(ranks[own.Rank], own.Event)
				if !isOwn && !yield(Call{ranks[other.Rank].Number(), other.Event}) {
					return
				}
			}
		}
	}
}

func (g *Graph) callAt(rank, event int) (causal.Call, bool) {
	i, present := g.data().RankIndex(rank)
	return causal.Call{Rank: i, Event: event}, present && event >= 0 && event < g.Trace().Ranks()[i].Len()
}

// firstOfCall returns the first event of the call that has an event. Other threads' events may lie between.
func firstOfCall(r *trace.Rank, event int) int {
	first := event
	for i := event - 1; i >= 0 && r.Continues(first); i-- {
		if r.Thread(i) == r.Thread(event) {
			first = i
		}
	}
	return first
}

func eventsOfCall(r *trace.Rank, event int) iter.Seq[int] {
	return func(yield func(int) bool) {
		first := firstOfCall(r, event)
		for i := first; i < r.Len(); i++ {
			if r.Thread(i) != r.Thread(event) {
				continue
			}
			if i > first && !r.Continues(i) || !yield(i) {
				return
			}
		}
	}
}
