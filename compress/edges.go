package compress

import (
	"context"
	"iter"
	"slices"

	dgraph "github.com/dominikbraun/graph"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/saturate"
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
	return c.appendEdges(edges, id, &c.nodeOf)
}

// naming gives each vertex the node that holds it, in the condensed graph or in the folded one.
type naming struct {
	Own *spool.Column[int]
	// Sources has, for a vertex with one edge from another rank, the node at its start. It is nil for a run in memory.
	// Without it, writing one rank's edges would load the pages of all ranks that send to it.
	Sources *spool.Column[int]
}

// findSources fills in Sources, piece by piece.
func (n *naming) findSources(ctx context.Context, g *graphdata.Graph) error {
	if len(g.Cuts()) == 0 {
		return nil
	}
	n.Sources = spool.NewColumn[int](g.Cache(), g.Len())
	return engine.Walk(ctx, g, func(_ *struct{}, p engine.Piece) {
		for v, x := range p.Vertices() {
			if from, isOnly := g.OnlySource(v, x); isOnly {
				*n.Sources.Edit(v) = *n.Own.At(from)
			}
		}
	}, n.Sources)
}

// sourceOf returns the node at the start of an edge.
func (n *naming) sourceOf(g *graphdata.Graph, e *graphdata.Edge) int {
	if n.Sources != nil {
		if from, isOnly := g.OnlySource(e.To, g.At(e.To)); isOnly && from == e.From {
			return *n.Sources.At(e.To)
		}
	}
	return *n.Own.At(e.From)
}

// appendEdges appends the edges into a condensed node, with their ends as a naming has them. It drops those that become loops.
func (c *Graph) appendEdges(edges []Edge, id int, names *naming) []Edge {
	const stretch = 16 // vertices, whose edges mostly fit on the stack
	var room [stretch]graphdata.Edge
	g, n, start := c.data, *c.nodes.At(id), len(edges)
	to := c.nameOf(id, names)
	if n.part == restOfRun || g.Follows(n.first) {
		if from := c.nameOf(id-1, names); from != to {
			edges = append(edges, Edge{From: from, To: to})
		}
	}
	for v := n.first; v < n.end(); v += stretch {
		traffic := g.AppendTraffic(room[:0], v, min(v+stretch, n.end()))
		for i := range traffic {
			e := &traffic[i]
			switch from := names.sourceOf(g, e); {
			case from == to || !n.has(g.At(e.To)):
			case e.Kind == graphdata.MessageEdge:
				edges = append(edges, Edge{From: from, To: to, Kind: graph.MessageEdge, Messages: 1, Bytes: e.Bytes})
			default:
				edges = append(edges, Edge{From: from, To: to, Kind: graph.EdgeKind(e.Kind)})
			}
		}
	}
	return edges[:start+len(mergeEdges(edges[start:]))]
}

// nameOf returns what a naming has for a condensed node.
func (c *Graph) nameOf(id int, names *naming) int {
	if names == &c.nodeOf {
		return id
	}
	n := *c.nodes.At(id)
	v := n.first
	for !n.has(c.data.At(v)) {
		v++
	}
	return *names.Own.At(v)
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
