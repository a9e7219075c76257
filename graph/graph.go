// Package graph matches a trace's messages and collectives, and holds the
// result as the directed execution graph.
//
// A vertex is a send, a completed receive, a collective, MPI_Init or
// MPI_Finalize. Vertices have IDs from 0 to Len()-1, by rank and then in
// program order. Edges are program order, messages, and a star for each
// collective. What does not match stays in the graph, and is in Problems.
package graph

import (
	"iter"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Graph is an execution graph. It is immutable and safe for concurrent use.
// Methods that take a vertex's ID and return one fact are much faster than Vertex.
type Graph struct{ handle }

type handle = graphdata.Handle

func (g *Graph) data() *graphdata.Graph { return graphdata.Of(&g.handle) }

// Vertex is one vertex of the graph.
type Vertex struct {
	// ID is the vertex's index in this graph.
	ID int
	// Number is the vertex's number in the whole run or in the graph file. It is ID for a whole trace.
	Number int
	// Rank made the call, and Event is the index among its events.
	Rank, Event int
	// Function is the call; for a receive, the call that completed it.
	Function string
	Kind     trace.Kind
	// Peer is as in trace.Event, but also holds a source that was inferred.
	Peer int
}

// Trace returns the trace that the graph was built from.
func (g *Graph) Trace() *trace.Trace { return g.data().Trace() }

// Len returns the number of vertices.
func (g *Graph) Len() int { return g.data().Len() }

// Vertex returns a vertex.
func (g *Graph) Vertex(id int) Vertex {
	r, i := g.Locate(id)
	return Vertex{ID: id, Number: g.Number(id), Rank: r.Number(), Event: i, Function: r.Function(i).Name, Kind: g.Kind(id), Peer: g.Peer(id)}
}

// Vertices yields the vertices in the order of their IDs.
func (g *Graph) Vertices() iter.Seq[Vertex] { return view.Nodes(g.Len(), g.Vertex) }

// OnRank returns the IDs of a rank's vertices, from first up to but without end.
func (g *Graph) OnRank(rank int) (first, end int) { return g.data().OnRank(rank) }

// Locate returns a vertex's rank, and the index of its event there.
func (g *Graph) Locate(id int) (*trace.Rank, int) { return g.data().Locate(id) }

// VertexAt is the reverse of Locate: it returns the ID of the vertex of a rank's event, if that has one.
func (g *Graph) VertexAt(rank, event int) (int, bool) {
	call, exists := g.callAt(rank, event)
	if !exists {
		return 0, false
	}
	return g.data().VertexFrom(call.Rank, call.Event)
}

// EventIndex returns the vertex's Event.
func (g *Graph) EventIndex(id int) int { return g.data().Event(id) }

// Event returns a vertex's event.
func (g *Graph) Event(id int) trace.Event {
	r, i := g.Locate(id)
	return r.Event(i)
}

// Kind returns the vertex's Kind.
func (g *Graph) Kind(id int) trace.Kind { return g.data().Kind(id) }

// Peer returns the vertex's Peer.
func (g *Graph) Peer(id int) int { return g.data().Peer(id) }

// Number returns the vertex's Number.
func (g *Graph) Number(id int) int { return g.data().Number(id) }

// Position returns the vertex's place among its rank's in the whole run, from 0.
func (g *Graph) Position(id int) int { return g.data().Position(id) }

// Partner returns the other end of a send's or receive's message, if that is a vertex.
func (g *Graph) Partner(id int) (int, bool) { return g.data().Partner(id) }

// Matched reports whether a send or receive has another end, even one that is
// outside the selection or that the trace does not single out.
func (g *Graph) Matched(id int) bool { return g.data().Matched(id) }

// Bytes returns the size of the vertex's message. A receive has that of its send, as only the sender knows it for sure.
func (g *Graph) Bytes(id int) int64 { return g.data().Bytes(id) }

// WallTime returns the seconds from the middle of the rank's MPI_Init to the
// middle of the call, or what the graph file states. It is NaN if unknown.
func (g *Graph) WallTime(id int) float64 { return store.Seconds(g.facts(id).WallTime()) }

// LogicalTime returns a vertex's Lamport time: 0 for a rank's first vertex, and
// otherwise one more than the previous vertex's or, if that is later, than the
// send's. It counts within the selection. A graph file's own value is kept.
func (g *Graph) LogicalTime(id int) int { return g.facts(id).LogicalTime() }

// EventType returns the vertex's event_type, in the words of ANACIN-X where it has them.
func (g *Graph) EventType(id int) string { return g.facts(id).EventType() }

func (g *Graph) facts(id int) *graphdata.Facts { return g.data().FindFacts(new(graphdata.Facts), id) }
