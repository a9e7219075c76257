package table

import (
	"slices"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/runs"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

type condensedRows struct {
	condensed *compress.Graph
	g         *graph.Graph
	data      *graphdata.Graph
	runs      *runs.Runs
	fields
}

func ofCondensed(c *compress.Graph) *Table {
	t, k := newTable("condensed", c.Execution(), c.Len())
	rows := &condensedRows{condensed: c, g: c.Execution(), data: graphdata.Of(c.Execution()), runs: store.Of(c), fields: k}
	t.Rows, t.CountsMessages = rows, true
	t.Attributes = slices.Concat(
		[]Attribute{ProcessID, Function, RunLength, IsendSeq, RecvSeq, PeerSeq, Label, EvNodes, Level}, onlyIf(k.bytes, Bytes), k.vertexAttributes(),
		costAttributes(c.Cost, c.Len()), onlyIf(k.sites, Callstacks))
	return t
}

func (x *condensedRows) Name(id int) int { return id }

func (x *condensedRows) addNode(row *Row, id int) {
	d := x.describe(row, id)
	row.addCall(d.call)
	row.addList(EvNodes, d.numbers)
	row.addInt(Level, int64(d.level))
	if x.bytes {
		row.addInt(Bytes, d.bytes)
	}
	x.addVertex(row, x.data, &row.facts)
	row.addCost(x.condensed.Cost(id))
	if x.sites && len(d.numbers) > 1 {
		x.addSiteCount(row, id, row.facts.ID())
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

// described is the condensed node that a row was last asked about. The row has the facts of its first vertex.
type described struct {
	id, level int
	bytes     int64
	numbers   []int // those of its vertices
	call      *call
	own       call
}

func (x *condensedRows) describe(row *Row, id int) *described {
	d, g := &row.described, x.data
	if d.call != nil && d.id == id {
		return d
	}
	n := x.runs.At(id)
	first := n.First
	for !n.Has(g.At(first)) {
		first++
	}
	facts, rank := g.FindFacts(&row.facts, first), g.RankIndexOf(first)
	kind, numbers, ends := facts.Kind, d.numbers[:0], d.own.ends[:0]
	d.id, d.level, d.bytes = id, id-x.runs.FirstNode[rank], facts.Bytes()
	for v, vertex := range g.Vertices(first, n.End()) {
		if !n.Has(vertex) {
			continue
		}
		if vertex.Kind == trace.Recv {
			kind = trace.Recv
		}
		if v > first && x.bytes {
			d.bytes = saturate.Add(d.bytes, g.BytesOf(v, vertex))
		}
		end := vertex.Peer << 1
		if vertex.Matched() {
			end |= 1
		}
		numbers, ends = append(numbers, g.Number(v)), append(ends, end)
	}
	d.numbers, d.own.ends, d.own.key = numbers, ends, uint64(rank)<<40|uint64(facts.Field(store.FieldFunction))<<8|uint64(kind)
	if d.call = row.calls.find(&d.own); d.call.function == nil {
		d.call.rank, d.call.function = facts.Rank().Number(), g.Function(first)
	}
	return d
}

func (x *condensedRows) EdgesInto(row *Row, id int) {
	row.Edges = x.condensed.AppendEdgesInto(row.Edges[:0], id)
}

func (x *condensedRows) Appearance(row *Row, id int) Appearance {
	d := x.describe(row, id)
	return Appearance{Label: string(row.labelOf(d.call)), Kind: d.call.kind(), Collective: collectiveOf(x.g, row.facts.ID())}
}

func (x *condensedRows) Boxes() []Box { return rankBoxes(x.g.Trace(), x.condensed.OnRank) }
