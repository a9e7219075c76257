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
	g, n, start := c.data, c.runs.At(id), len(edges)
	if g.At(n.End()-1).Kind == trace.Recv {
		edges = slices.Grow(edges, 1+n.End()-n.First) // a long run would otherwise be copied many times
	}
	if n.IsRest() || g.At(n.First).Follows() {
		edges = appendEdge(edges, id-1, id, graph.ProgramEdge, 0, 0)
	}
	hasBytes := g.Run().Bytes
	for v, x := range g.Vertices(n.First, n.End()) {
		switch {
		case !n.Has(x):
		case !x.IsPlain():
			edges = c.appendTraffic(edges, id, v)
		case x.Kind == trace.Recv:
			send, isMatched := x.Partner()
			if !isMatched {
				continue
			}
			if from := c.runs.NodeOf(g, send); from != id {
				var bytes int64
				if hasBytes {
					bytes = g.BytesOf(v, x)
				}
				edges = appendEdge(edges, from, id, graph.MessageEdge, 1, bytes)
			}
		}
	}
	return edges[:start+len(mergeEdges(edges[start:]))]
}

// appendEdge fills in place, since copying a fresh value would stall.
func appendEdge(edges []Edge, from, to int, kind graph.EdgeKind, messages int, bytes int64) []Edge {
	edges = append(edges, Edge{})
	e := &edges[len(edges)-1]
	e.From, e.To, e.Kind, e.Messages, e.Bytes = from, to, kind, messages, bytes
	return edges
}

// appendTraffic appends the edges into one of a node's vertices, but for the program edge and those from the node itself.
func (c *Graph) appendTraffic(edges []Edge, id, v int) []Edge {
	var room [4]graphdata.Edge
	for _, e := range c.data.AppendTraffic(room[:0], v, v+1) {
		switch from := c.NodeOf(e.From); {
		case from == id:
		case e.Kind == graphdata.MessageEdge:
			edges = append(edges, Edge{From: from, To: id, Kind: graph.MessageEdge, Messages: 1, Bytes: e.Bytes})
		default:
			edges = append(edges, Edge{From: from, To: id, Kind: graph.EdgeKind(e.Kind)})
		}
	}
	return edges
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
	const few = 12
	if len(edges) > few {
		slices.SortFunc(edges, compareEdges)
	}
	// The few edges that most nodes have are sorted here, with no call for each comparison.
	merged := min(1, len(edges))
	for i := 1; i < len(edges); i++ {
		e, place := &edges[i], merged
		for place > 0 && (edges[place-1].To > e.To || edges[place-1].To == e.To && edges[place-1].From > e.From) {
			place--
		}
		if place > 0 && edges[place-1].From == e.From && edges[place-1].To == e.To {
			edges[place-1].absorb(*e)
			continue
		}
		if place != i {
			own := *e
			for j := merged; j > place; j-- {
				edges[j] = edges[j-1]
			}
			edges[place] = own
		}
		merged++
	}
	return edges[:merged]
}

func compareEdges(a, b Edge) int {
	if a.To != b.To {
		return a.To - b.To
	}
	return a.From - b.From
}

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
