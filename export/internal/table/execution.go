package table

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

type graphEdge = graph.Edge

type executionRows struct {
	g *graph.Graph
	known
}

func ofExecution(g *graph.Graph) *Table {
	t, k := newTable("execution", g, g.Len())
	t.Rows = &executionRows{g, k}
	t.Attributes = slices.Concat([]Attribute{ProcessID, Function, Peer}, when(k.tags, Tag), when(k.bytes, Bytes), k.ofVertex())
	if !g.InNumberOrder() {
		t.Order = make([]int32, g.Len())
		for id := range t.Order {
			t.Order[id] = int32(id)
		}
		slices.SortFunc(t.Order, func(a, b int32) int { return cmp.Compare(g.Number(int(a)), g.Number(int(b))) })
	}
	return t
}

// ofVertex returns the attributes that a condensed node takes from its first vertex.
func (k known) ofVertex() []Attribute {
	return slices.Concat([]Attribute{EventType, LogicalTime}, when(k.times, WallTime), when(k.sites, Callstack), when(k.collectives, CollectiveID))
}

func (k known) vertex(c *Cells, g *graph.Graph, v int) {
	c.String(EventType, g.EventType(v))
	c.Int(LogicalTime, int64(g.LogicalTime(v)))
	c.seconds(WallTime, g.WallTime(v))
	if k.sites {
		r, event := g.Locate(v)
		c.String(Callstack, r.Site(event))
	}
	if id, ok := g.CollectiveID(v); ok {
		c.Int(CollectiveID, int64(id))
	}
}

func (x *executionRows) Name(id int) int { return x.g.Number(id) }

func (x *executionRows) Node(c *Cells, id int) {
	r, event := x.g.Locate(id)
	c.Int(ProcessID, int64(r.Number()))
	c.String(Function, r.Function(event).Name)
	if peer := x.g.Peer(id); peer >= 0 {
		c.Int(Peer, int64(peer))
	}
	kind := x.g.Kind(id)
	isMessage := kind == trace.Send || kind == trace.Recv
	if x.tags && isMessage && r.Tag(event) >= 0 {
		c.Int(Tag, int64(r.Tag(event)))
	}
	if x.bytes {
		c.Int(Bytes, x.g.Bytes(id))
	}
	x.vertex(c, x.g, id)
}

func (x *executionRows) EdgesInto(c *Cells, id int) {
	c.into, c.Edges = x.g.AppendEdgesInto(c.into[:0], id), c.Edges[:0]
	for _, e := range c.into {
		edge := compress.Edge{From: e.From, To: e.To, Kind: e.Kind, Bytes: e.Bytes}
		if e.Kind == graph.MessageEdge {
			edge.Messages = 1
		}
		c.Edges = append(c.Edges, edge)
	}
}

func (x *executionRows) Look(c *Cells, id int) Look {
	v := x.g.Vertex(id)
	if c.numbers = c.numbers[:0]; v.Peer != trace.NoPeer {
		c.numbers = append(c.numbers, v.Peer)
	}
	c.label = appendLabel(c.label[:0], v.Function, v.Kind, 1, c.numbers, appendPeer)
	return Look{Label: string(c.label), Kind: v.Kind, Collective: collectiveOf(x.g, id)}
}

func (x *executionRows) Boxes() []Box { return rankBoxes(x.g.Trace(), x.g.OnRank) }
