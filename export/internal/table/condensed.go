package table

import (
	"slices"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

type condensedRows struct {
	condensed *compress.Graph
	g         *graph.Graph
	fields
}

func ofCondensed(c *compress.Graph) *Table {
	t, k := newTable("condensed", c.Execution(), c.Len())
	rows := &condensedRows{condensed: c, g: c.Execution(), fields: k}
	t.Rows, t.CountsMessages = rows, true
	t.Attributes = slices.Concat(
		[]Attribute{ProcessID, Function, RunLength, IsendSeq, RecvSeq, PeerSeq, Label, EvNodes, Level}, onlyIf(k.bytes, Bytes), k.vertexAttributes(),
		costAttributes(c.Cost, c.Len()), onlyIf(k.sites, Callstacks))
	return t
}

func (x *condensedRows) Name(id int) int { return id }

func (x *condensedRows) addNode(row *Row, id int) {
	n := x.describe(row, id)
	row.HasCall = true
	row.addList(EvNodes, row.vertices)
	row.addInt(Level, int64(n.Level))
	if x.bytes {
		row.addInt(Bytes, n.Bytes)
	}
	x.addVertex(row, x.g, n.First)
	row.addCost(x.condensed.Cost(id))
	if x.sites && n.Count > 1 {
		x.addSiteCount(row, id, n.First)
	}
}

// addSiteCount says so if the site of a node's first vertex is not that of all.
func (x *condensedRows) addSiteCount(row *Row, id, first int) {
	r, event := x.g.Locate(first)
	site := r.Site(event)
	var others map[string]bool
	for v := range x.condensed.Vertices(id) {
		if other := r.Site(x.g.EventIndex(v)); other != site {
			if others == nil {
				others = map[string]bool{}
			}
			others[other] = true
		}
	}
	if others != nil {
		row.addInt(Callstacks, int64(1+len(others)))
	}
}

// describe returns a node. It sets row.Call, and row.vertices to the numbers of the node's vertices.
func (x *condensedRows) describe(row *Row, id int) compress.Node {
	n := x.condensed.Node(id)
	listsPartners := n.Kind == trace.Recv
	if n.Kind == trace.Send {
		rank, event := x.g.Locate(n.First)
		listsPartners = rank.Function(event).NonBlocking
	}
	call := &row.Call
	call.Rank, call.Function, call.Kind, call.Count = n.Rank, n.Function, n.Kind, n.Count
	row.vertices, call.Peers, call.Partners = row.vertices[:0], call.Peers[:0], call.Partners[:0]
	for v := range x.condensed.Vertices(id) {
		row.vertices = append(row.vertices, x.g.Number(v))
		peer := x.g.Peer(v)
		if peer != trace.NoPeer {
			call.Peers = append(call.Peers, peer)
		}
		if listsPartners && peer >= 0 && peer != n.Rank && x.g.Matched(v) {
			call.Partners = append(call.Partners, peer)
		}
	}
	return n
}

func (x *condensedRows) EdgesInto(row *Row, id int) {
	row.Edges = x.condensed.AppendEdgesInto(row.Edges[:0], id)
}

func (x *condensedRows) Appearance(row *Row, id int) Appearance {
	n := x.describe(row, id)
	row.label = row.Call.appendLabel(row.label[:0])
	return Appearance{Label: string(row.label), Kind: n.Kind, Collective: collectiveOf(x.g, n.First)}
}

func (x *condensedRows) Boxes() []Box { return rankBoxes(x.g.Trace(), x.condensed.OnRank) }
