package table

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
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

func (k fields) addVertex(row *Row, g *graphdata.Graph, facts *graphdata.Facts) {
	row.addName(EventType, facts.EventType())
	row.addInt(LogicalTime, int64(facts.LogicalTime()))
	row.addWallTime(facts.WallTime())
	if k.sites {
		row.addName(Callstack, store.Of(g.Trace()).SiteName(int(facts.Field(store.FieldSite))))
	}
	if facts.Kind != trace.Collective {
		return
	}
	if id, ok := g.CollectiveID(facts.ID()); ok {
		row.addInt(CollectiveID, int64(id))
	}
}

func (x *executionRows) Name(id int) int { return x.g.Number(id) }

func (x *executionRows) addNode(row *Row, id int) {
	g := graphdata.Of(x.g)
	facts := g.FindFacts(&row.facts, id)
	row.addInt(ProcessID, int64(facts.Rank().Number()))
	row.addName(Function, g.Function(id).Name)
	if facts.Peer >= 0 {
		row.addInt(Peer, int64(facts.Peer))
	}
	if tag := facts.Field(store.FieldTag); x.tags && facts.IsMessageEnd() && tag >= 0 {
		row.addInt(Tag, tag)
	}
	if x.bytes {
		row.addInt(Bytes, facts.Bytes())
	}
	x.addVertex(row, g, facts)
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
