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

// edgeList is the edges of an input that lists them.
type edgeList struct {
	follows        []bool // the vertex has a program edge from the one before it
	first, sources []int32
}

// sourcesOf returns the starts of a vertex's in-edges, other than its program edge.
func (l *edgeList) sourcesOf(v int) []int32 { return l.sources[l.first[v]:l.first[v+1]] }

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

// Follows reports whether a vertex has a program edge, which comes from the one before it.
func (g *Graph) Follows(v int) bool {
	return v > g.rankOf(v).first && (g.stated.edges == nil || g.stated.edges.follows[v])
}

func appendEdges[K ~uint8, E anyEdge[K]](g *Graph, edges []E, first, end int, withProgram bool) []E {
	for first < end {
		r := g.rankOf(first)
		stop := min(end, r.end)
		follower := stop // the first vertex that may get a program edge
		if withProgram {
			follower = r.first + 1
		}
		if g.stated.edges != nil {
			edges = appendListedEdges(g, edges, first, stop, follower)
		} else {
			edges = appendLinkedEdges(g, edges, first, stop, follower)
		}
		first = stop
	}
	return edges
}

func appendLinkedEdges[K ~uint8, E anyEdge[K]](g *Graph, edges []E, first, end, follower int) []E {
	for v := first; v < end; v++ {
		if v >= follower {
			edges = append(edges, E{From: v - 1, To: v})
		}
		if g.sideEdges != nil {
			for _, e := range g.sideEdges[v] {
				edges = append(edges, E{From: e.From, To: v, Kind: K(e.Kind), Bytes: e.Bytes})
			}
		}
		switch x := g.At(v); {
		case x.link < 0:
		case x.Kind == trace.Recv:
			edges = append(edges, E{From: x.link, To: v, Kind: MessageEdge, Bytes: g.BytesOf(v, x)})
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

func appendListedEdges[K ~uint8, E anyEdge[K]](g *Graph, edges []E, first, end, follower int) []E {
	list := g.stated.edges
	for v := first; v < end; v++ {
		if v >= follower && list.follows[v] {
			edges = append(edges, E{From: v - 1, To: v})
		}
		for _, source := range list.sourcesOf(v) {
			switch from := int(source); {
			case g.At(v).Kind != trace.Collective || g.Kind(from) != trace.Collective:
				edges = append(edges, E{From: from, To: v, Kind: MessageEdge, Bytes: g.Bytes(from)})
			case g.options.Shape != NoEdges:
				edges = append(edges, E{From: from, To: v, Kind: CollectiveEdge})
			}
		}
	}
	return edges
}

// EdgesFrom returns the edges that start at a vertex, ordered by their ends.
func (g *Graph) EdgesFrom(v int) []Edge { return g.outEdges().From(v) }

// MayReceive reports whether a message edge can end at a vertex.
func (g *Graph) MayReceive(v int) bool { return g.At(v).Kind == trace.Recv || g.stated.edges != nil }

// OnlySource returns the send that a receive met, or the root that a member of a broadcast or scatter hears from. It is for a trace.
func (g *Graph) OnlySource(v int, x *Vertex) (int, bool) {
	if x.Kind != trace.Collective {
		return x.link, x.Kind == trace.Recv && x.link >= 0
	}
	c := g.collectives.list.At(g.groupOf(v))
	return c.centre, c.centre != none && c.flow == trace.FlowFromRoot
}
