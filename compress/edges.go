package compress

import (
	"iter"
	"slices"

	dgraph "github.com/dominikbraun/graph"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// Edge stands for all the execution graph's edges from one node to another.
type Edge struct {
	From, To int
	// Kind is the first of program, message and collective that is among them.
	Kind graph.EdgeKind
	// Messages and Bytes are the totals of the message edges.
	Messages int
	Bytes    int64
}

// Edges yields every edge, ordered by To and then From.
func (c *Graph) Edges() iter.Seq[Edge] { return view.Edges(c.Len(), c.AppendEdgesInto) }

// AppendEdgesInto appends the edges that end at a node, ordered by From. They
// are worked out on each call, in time linear in the node's vertices.
func (c *Graph) AppendEdgesInto(edges []Edge, id int) []Edge {
	const stretch = 16 // vertices, whose edges mostly fit on the stack
	var room [stretch]graphdata.Edge
	data, n, start := (*graphdata.Graph)(c.source), c.nodes[id], len(edges)
	if n.part == restOfRun {
		edges = append(edges, Edge{From: id - 1, To: id})
	} else if data.Follows(int(n.first)) {
		edges = append(edges, Edge{From: c.exit(int(n.first) - 1), To: id})
	}
	for v := int(n.first); v < int(n.end); v += stretch {
		for _, e := range data.AppendTraffic(room[:0], v, min(v+stretch, int(n.end))) {
			switch from := c.NodeOf(e.From); {
			case from == id || n.part != wholeRun && c.NodeOf(e.To) != id:
			case e.Kind == graphdata.MessageEdge:
				edges = append(edges, Edge{From: from, To: id, Kind: graph.MessageEdge, Messages: 1, Bytes: e.Bytes})
			default:
				edges = append(edges, Edge{From: from, To: id, Kind: graph.EdgeKind(e.Kind)})
			}
		}
	}
	for _, e := range c.remote.EdgesInto(n.first, n.end) {
		switch to := int(e.To); {
		case c.NodeOf(to) != id:
		case c.source.Kind(to) == trace.Collective:
			edges = append(edges, Edge{From: e.FromNode, To: id, Kind: graph.CollectiveEdge})
		default:
			edges = append(edges, Edge{From: e.FromNode, To: id, Kind: graph.MessageEdge, Messages: 1, Bytes: c.source.Bytes(to)})
		}
	}
	return edges[:start+len(mergeEdges(edges[start:]))]
}

// AppendEdgesFrom appends the edges that start at a node, ordered by To.
// The first call indexes the whole graph, which takes 40 bytes an edge.
func (c *Graph) AppendEdgesFrom(edges []Edge, id int) []Edge {
	return append(edges, c.outEdges().From(id)...)
}

func (c *Graph) indexOutEdges() *view.OutEdges[Edge] {
	return view.NewOutEdges(c.Len(), c.AppendEdgesInto, func(e Edge) int { return e.From })
}

// mergeEdges sorts edges, and makes one of those with the same ends.
func mergeEdges(edges []Edge) []Edge {
	if len(edges) < 2 {
		return edges
	}
	sortEdges(edges)
	merged := edges[:1]
	for _, e := range edges[1:] {
		if last := &merged[len(merged)-1]; last.From == e.From && last.To == e.To {
			last.absorb(e)
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// sortEdges sorts the few edges that most nodes have without a call for each comparison.
func sortEdges(edges []Edge) {
	const few = 12
	if len(edges) > few {
		slices.SortFunc(edges, compareEdges)
		return
	}
	for i := 1; i < len(edges); i++ {
		e, place := edges[i], i
		for ; place > 0 && compareEdges(edges[place-1], e) > 0; place-- {
			edges[place] = edges[place-1]
		}
		edges[place] = e
	}
}

func compareEdges(a, b Edge) int { return (a.To-b.To)<<32 + a.From - b.From }

func (e *Edge) absorb(other Edge) {
	e.Kind = min(e.Kind, other.Kind)
	e.Messages += other.Messages
	e.Bytes = saturate.Add(e.Bytes, other.Bytes)
}

// View returns the graph as a read-only dominikbraun/graph, keyed by ID, with
// each Edge in its properties' Data. See graph.Graph.View for its costs.
func (c *Graph) View() dgraph.Graph[int, Node] {
	return view.New(view.Source[Node]{
		Len:       c.Len(),
		Vertex:    c.Node,
		ID:        func(n Node) int { return n.ID },
		Label:     func(n Node) string { return n.Function },
		EdgesInto: viewEdges(c.AppendEdgesInto),
	})
}

func viewEdges(appendEdgesInto func([]Edge, int) []Edge) func(id int) []dgraph.Edge[int] {
	return func(id int) (edges []dgraph.Edge[int]) {
		for _, e := range appendEdgesInto(nil, id) {
			edges = append(edges, view.Edge(e.From, e.To, e.Kind, e))
		}
		return edges
	}
}
