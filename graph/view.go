package graph

import (
	"slices"

	dgraph "github.com/dominikbraun/graph"

	"github.com/tracecomp/tracecomp/internal/graph/view"
)

// View returns the graph as a read-only dominikbraun/graph, keyed by ID, with
// each Edge in its properties' Data. Of parallel edges it has the first.
//
// The view copies nothing, but that library's algorithms build maps of the
// whole graph, and its TopologicalSort is quadratic: on large graphs use
// CausalOrder and AppendEdgesInto.
func (g *Graph) View() dgraph.Graph[int, Vertex] {
	return view.New(view.Source[Vertex]{
		Len:    g.Len(),
		Vertex: g.Vertex,
		ID:     func(v Vertex) int { return v.ID },
		Label:  func(v Vertex) string { return v.Function },
		EdgesInto: func(id int) (edges []dgraph.Edge[int]) {
			into := g.AppendEdgesInto(nil, id)
			slices.SortStableFunc(into, func(a, b Edge) int { return a.From - b.From })
			for _, e := range slices.CompactFunc(into, func(a, b Edge) bool { return a.From == b.From }) {
				edges = append(edges, view.Edge(e.From, e.To, e.Kind, e))
			}
			return edges
		},
	})
}
