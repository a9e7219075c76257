package graphdata

import (
	"slices"
	"unsafe"

	"github.com/tracecomp/tracecomp/trace"
)

// Shape is the way that edges join the members of a collective. The values are those of graph.Shape.
type Shape uint8

// The shapes.
const (
	Star Shape = iota
	Clique
	NoEdges
)

// The kinds of edge. The values are those of graph.EdgeKind.
const (
	ProgramEdge = iota
	MessageEdge
	CollectiveEdge
)

// Edge joins two vertices.
type Edge struct {
	From, To int
	Kind     uint8
	Bytes    int64
}

// anyEdge is Edge or graph.Edge, so that a caller's slice is filled without a copy.
type anyEdge[K ~uint8] interface {
	~struct {
		From, To int
		Kind     K
		Bytes    int64
	}
}

// AppendEdgesInto appends the edges that end at each vertex from first up to but without end, its program edge first.
func AppendEdgesInto[K ~uint8, E anyEdge[K]](g *Graph, edges []E, first, end int) []E {
	return appendEdges(g, edges, first, end, true)
}

// AppendTraffic is AppendEdgesInto without the program edges. Inlined, it would move its caller's slice to the heap.
//
//go:noinline
func (g *Graph) AppendTraffic(edges []Edge, first, end int) []Edge {
	return appendEdges(g, edges, first, end, false)
}

func appendEdges[K ~uint8, E anyEdge[K]](g *Graph, edges []E, first, end int, withProgram bool) []E {
	for v := first; v < end; v++ {
		x := g.At(v)
		if withProgram && x.Follows() {
			edges = append(edges, E{From: v - 1, To: v})
		}
		if x.flags&listed != 0 && g.file != nil {
			edges = appendListedEdges(g, edges, v)
			continue
		}
		if x.flags&listed != 0 {
			for _, e := range g.sideEdges[v] {
				edges = append(edges, E{From: e.From, To: v, Kind: K(e.Kind), Bytes: e.Bytes})
			}
		}
		switch {
		case x.link() < 0:
		case x.Kind == trace.Recv:
			edges = append(edges, E{From: x.link(), To: v, Kind: MessageEdge, Bytes: g.BytesOf(v, x)})
		case x.Kind == trace.Collective:
			for _, from := range g.collectiveSources(v, g.options.Shape) {
				if from != v || g.options.Shape == Clique && x.Peer < 0 {
					edges = append(edges, E{From: from, To: v, Kind: CollectiveEdge})
				}
			}
		}
	}
	return edges
}

func appendListedEdges[K ~uint8, E anyEdge[K]](g *Graph, edges []E, v int) []E {
	for _, source := range g.file.sourcesOf(v) {
		switch from := int(source); {
		case g.Kind(v) != trace.Collective || g.Kind(from) != trace.Collective:
			edges = append(edges, E{From: from, To: v, Kind: MessageEdge, Bytes: g.Bytes(from)})
		case g.options.Shape != NoEdges:
			edges = append(edges, E{From: from, To: v, Kind: CollectiveEdge})
		}
	}
	return edges
}

// collectiveSources returns the members with an edge to a vertex, perhaps with the vertex itself.
func (g *Graph) collectiveSources(v int, shape Shape) []int {
	if shape == NoEdges || g.At(v).Peer == trace.NullPeer {
		return nil
	}
	i := g.groupOf(v)
	switch c := g.collectives.list.At(i); {
	case c.centre != none && c.flow == trace.FlowFromRoot:
		return unsafe.Slice(&c.centre, 1)
	case c.centre == v, shape == Clique && c.flow == trace.FlowAllToAll && c.consistent && c.blocking:
		members := g.AppendMembers(nil, i)
		if c.empties > 0 {
			slices.Sort(members)
		}
		return members
	}
	return nil
}

// EdgesFrom returns the edges that start at a vertex, ordered by their ends.
func (g *Graph) EdgesFrom(v int) []Edge { return g.outEdges().From(v) }

// MayReceive reports whether a message edge can end at a vertex.
func (g *Graph) MayReceive(v int) bool { return g.At(v).Kind == trace.Recv || g.file != nil }
