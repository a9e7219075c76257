package table

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

type executionRows struct {
	g *graph.Graph
	fields
}

func ofExecution(g *graph.Graph) *Table {
	t, k := newTable("execution", g, g.Len())
	t.Rows = &executionRows{g, k}
	t.Attributes = slices.Concat([]Attribute{ProcessID, Function, Peer}, onlyIf(k.tags, Tag), onlyIf(k.bytes, Bytes), k.vertexAttributes())
	if !g.InNumberOrder() {
		t.Order = make([]int32, g.Len())
		for id := range t.Order {
			t.Order[id] = int32(id)
		}
		slices.SortFunc(t.Order, func(a, b int32) int { return cmp.Compare(g.Number(int(a)), g.Number(int(b))) })
	}
	return t
}

// vertexAttributes returns the attributes that a condensed node takes from its first vertex.
func (k fields) vertexAttributes() []Attribute {
	return slices.Concat([]Attribute{EventType, LogicalTime}, onlyIf(k.times, WallTime), onlyIf(k.sites, Callstack), onlyIf(k.collectives, CollectiveID))
}

func (k fields) addVertex(row *Row, g *graph.Graph, v int) {
	row.addText(EventType, g.EventType(v))
	row.addInt(LogicalTime, int64(g.LogicalTime(v)))
	row.addFloat(WallTime, g.WallTime(v))
	if k.sites {
		r, event := g.Locate(v)
		row.addText(Callstack, r.Site(event))
	}
	if id, ok := g.CollectiveID(v); ok {
		row.addInt(CollectiveID, int64(id))
	}
}

func (x *executionRows) Name(id int) int { return x.g.Number(id) }

func (x *executionRows) addNode(row *Row, id int) {
	r, event := x.g.Locate(id)
	row.addInt(ProcessID, int64(r.Number()))
	row.addText(Function, r.Function(event).Name)
	if peer := x.g.Peer(id); peer >= 0 {
		row.addInt(Peer, int64(peer))
	}
	kind := x.g.Kind(id)
	isMessage := kind == trace.Send || kind == trace.Recv
	if x.tags && isMessage && r.Tag(event) >= 0 {
		row.addInt(Tag, int64(r.Tag(event)))
	}
	if x.bytes {
		row.addInt(Bytes, x.g.Bytes(id))
	}
	x.addVertex(row, x.g, id)
}

func (x *executionRows) EdgesInto(row *Row, id int) {
	row.vertexEdges, row.Edges = x.g.AppendEdgesInto(row.vertexEdges[:0], id), row.Edges[:0]
	for _, e := range row.vertexEdges {
		edge := compress.Edge{From: e.From, To: e.To, Kind: e.Kind, Bytes: e.Bytes}
		if e.Kind == graph.MessageEdge {
			edge.Messages = 1
		}
		row.Edges = append(row.Edges, edge)
	}
}

func (x *executionRows) Appearance(row *Row, id int) Appearance {
	v := x.g.Vertex(id)
	row.peers = row.peers[:0]
	if v.Peer != trace.NoPeer {
		row.peers = append(row.peers, v.Peer)
	}
	row.label = appendLabel(row.label[:0], v.Function, v.Kind, 1, row.peers, appendPeer)
	return Appearance{Label: string(row.label), Kind: v.Kind, Collective: collectiveOf(x.g, id)}
}

func (x *executionRows) Boxes() []Box { return rankBoxes(x.g.Trace(), x.g.OnRank) }
