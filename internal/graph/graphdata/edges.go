package graphdata

import (
	"slices"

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
	return v > int(g.rankOf(v).first) && (g.stated.edges == nil || g.stated.edges.follows[v])
}

func appendEdges[K ~uint8, E anyEdge[K]](g *Graph, edges []E, first, end int, withProgram bool) []E {
	for first < end {
		r := g.rankOf(first)
		stop := min(end, int(r.end))
		follower := stop // the first vertex that may get a program edge
		if withProgram {
			follower = int(r.first) + 1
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
			for _, e := range g.sideEdges[int32(v)] {
				edges = append(edges, E{From: e.From, To: v, Kind: K(e.Kind), Bytes: e.Bytes})
			}
		}
		switch link := int(g.link[v]); {
		case link < 0:
		case g.kind[v] == trace.Recv:
			edges = append(edges, E{From: link, To: v, Kind: MessageEdge, Bytes: g.Bytes(v)})
		case g.kind[v] == trace.Collective:
			for _, from := range g.collectiveSources(v, g.options.Shape) {
				if int(from) != v || g.options.Shape == Clique && g.peer[v] < 0 {
					edges = append(edges, E{From: int(from), To: v, Kind: CollectiveEdge})
				}
			}
		}
	}
	return edges
}

// collectiveSources returns the members with an edge to a vertex, perhaps with the vertex itself.
func (g *Graph) collectiveSources(v int, shape Shape) []int32 {
	i := int(g.link[v])
	c := &g.collectives.list[i]
	members := g.collectives.membersOf(i)[:c.size]
	switch {
	case shape == NoEdges || g.peer[v] == trace.NullPeer:
	case c.centre != none && c.flow == trace.FlowFromRoot:
		return members[c.centre:][:1]
	case c.centre != none && int(members[c.centre]) == v,
		shape == Clique && c.flow == trace.FlowAllToAll && c.consistent && c.blocking:
		if c.empties > 0 {
			return slices.Sorted(slices.Values(members))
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
			case g.kind[v] != trace.Collective || g.kind[from] != trace.Collective:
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
func (g *Graph) MayReceive(v int) bool { return g.kind[v] == trace.Recv || g.stated.edges != nil }
