package graph

import (
	"iter"

	"github.com/tracecomp/tracecomp/internal/view"
	"github.com/tracecomp/tracecomp/trace"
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
func (g *Graph) AppendEdgesIntoRange(edges []Edge, first, end int) []Edge {
	for first < end {
		l := g.laneOf(first)
		stop := min(end, int(l.end))
		if g.given != nil {
			edges = g.appendGivenEdges(edges, l, first, stop)
		} else {
			edges = g.appendMatchedEdges(edges, l, first, stop)
		}
		first = stop
	}
	return edges
}

func (g *Graph) appendMatchedEdges(edges []Edge, l *lane, first, end int) []Edge {
	for id := first; id < end; id++ {
		if id > int(l.first) {
			edges = append(edges, Edge{From: id - 1, To: id})
		}
		switch link := int(g.link[id]); {
		case link < 0:
		case g.kind[id] == trace.Recv:
			edges = append(edges, Edge{From: link, To: id, Kind: MessageEdge, Bytes: g.Bytes(id)})
		case g.kind[id] == trace.Collective && g.options.shape != NoEdges:
			edges = g.appendCollectiveEdges(edges, id)
		}
	}
	return edges
}

func (g *Graph) appendCollectiveEdges(edges []Edge, id int) []Edge {
	for _, from := range g.collectiveSources(id, g.options.shape) {
		// On an intercommunicator, the root's own group takes no part.
		if (int(from) != id || g.options.shape == Clique && g.peer[id] < 0) && g.peer[from] != trace.NullPeer && g.peer[id] != trace.NullPeer {
			edges = append(edges, Edge{From: int(from), To: id, Kind: CollectiveEdge})
		}
	}
	return edges
}

// collectiveSources returns the members with an edge to a vertex, perhaps with the vertex itself.
func (g *Graph) collectiveSources(id int, shape Shape) []int32 {
	i := int(g.link[id])
	op := &g.collectives.operations[i]
	switch {
	case op.flow == trace.FlowFromRoot && op.hub >= 0:
		return []int32{op.hub}
	case int(op.hub) == id, shape == Clique && op.flow == trace.FlowAllToAll && op.consistent && op.blocking:
		return g.collectives.membersOf(i)
	}
	return nil
}
