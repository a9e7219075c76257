package graph

import (
	"iter"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/view"
)

// EdgeKind says why two vertices are joined.
type EdgeKind uint8

// The kinds of edge.
const (
	ProgramEdge    EdgeKind = iota // to the rank's next vertex
	MessageEdge                    // from a send to its receive
	CollectiveEdge                 // between members of a collective
)

// String returns the kind as the exports spell it.
func (k EdgeKind) String() string {
	return [...]string{"program", "message", "collective"}[min(k, CollectiveEdge)]
}

// Edge joins two vertices, by their IDs. A message to oneself can lie beside a program edge.
type Edge struct {
	From, To int
	Kind     EdgeKind
	// Bytes is the size of a message, and otherwise zero.
	Bytes int64
}

// Edges yields every edge, in the order of the vertices that they end at.
func (g *Graph) Edges() iter.Seq[Edge] { return view.Edges(g.Len(), g.AppendEdgesInto) }

// AppendEdgesInto appends the edges that end at a vertex, its program edge first.
func (g *Graph) AppendEdgesInto(edges []Edge, id int) []Edge {
	return g.AppendEdgesIntoRange(edges, id, id+1)
}

// AppendEdgesIntoRange is AppendEdgesInto for each vertex from first up to but without end, and faster.
//
//go:noinline // inlined into another package, the generic call would move the caller's slice to the heap
func (g *Graph) AppendEdgesIntoRange(edges []Edge, first, end int) []Edge {
	return graphdata.AppendEdgesInto(g.data(), edges, first, end)
}

// AppendEdgesFrom appends the edges that start at a vertex, ordered by To.
// The first call indexes the whole graph, which takes 32 bytes an edge.
func (g *Graph) AppendEdgesFrom(edges []Edge, id int) []Edge {
	for _, e := range g.data().EdgesFrom(id) {
		edges = append(edges, Edge{From: e.From, To: e.To, Kind: EdgeKind(e.Kind), Bytes: e.Bytes})
	}
	return edges
}
