package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

type foldedRows struct {
	f     *compress.Folded
	ranks []string // by lane
	fields
}

func ofFolded(f *compress.Folded) *Table {
	t, k := newTable("folded", f.Condensed().Execution(), f.Len())
	rows := &foldedRows{f: f, fields: k}
	for _, lane := range f.Lanes() {
		rows.ranks = append(rows.ranks, lane.Ranks.String())
	}
	t.Rows, t.CountsMessages, t.FirstPassInto = rows, true, rows.firstPassInto
	t.Attributes = slices.Concat(
		[]Attribute{Ranks, Function, RunLength, PeerSeq, Loop, Trips, Vertices, Level, CommRole, Label}, onlyIf(k.bytes, Bytes), onlyIf(k.tags, Tags),
		costAttributes(f.Cost, f.Len()))
	return t
}

func (x *foldedRows) Name(id int) int { return id }

func (x *foldedRows) addNode(row *Row, id int) {
	n := x.f.Node(id)
	peers := make([]string, len(n.Peers))
	for i, p := range n.Peers {
		peers[i] = p.String()
	}
	var path []string
	for i := n.Loop; i >= 0; i = x.f.Loops()[i].Parent {
		path = append(path, fmt.Sprintf("L%dx%d", i, x.f.Loops()[i].Count))
	}
	slices.Reverse(path)
	row.addText(Ranks, x.ranks[n.Lane])
	row.addText(Function, n.Function)
	row.addInt(RunLength, int64(n.Count))
	row.addText(PeerSeq, strings.Join(peers, "_"))
	row.addText(Loop, strings.Join(path, "/"))
	row.addInt(Trips, int64(n.Trips))
	row.addInt(Vertices, int64(n.Vertices))
	row.addInt(Level, int64(id-x.f.Lanes()[n.Lane].First))
	row.addInt(CommRole, int64(n.Comm))
	row.addText(Label, foldedLabel(n))
	if x.bytes {
		row.addInt(Bytes, n.Bytes)
	}
	if x.tags {
		row.addText(Tags, trace.NewRankSet(n.Tags...).String())
	}
	row.addCost(x.f.Cost(id))
}

func foldedLabel(n compress.FoldedNode) string {
	spell := func(text []byte, p compress.Peer) []byte { return append(text, p.String()...) }
	return string(appendLabel(nil, n.Function, n.Kind, n.Count, n.Peers, spell))
}

func (x *foldedRows) EdgesInto(row *Row, id int) { row.Edges = x.f.AppendEdgesInto(row.Edges[:0], id) }

func (x *foldedRows) firstPassInto(row *Row, id int) {
	row.Edges = x.f.Condensed().AppendEdgesInto(row.Edges[:0], x.f.Node(id).First)
	for i := range row.Edges {
		row.Edges[i].From, row.Edges[i].To = x.f.NodeOf(row.Edges[i].From), id
	}
}

func (x *foldedRows) Appearance(_ *Row, id int) Appearance {
	n := x.f.Node(id)
	c := x.f.Condensed()
	return Appearance{Label: foldedLabel(n), Kind: n.Kind, Collective: collectiveOf(c.Execution(), c.Node(n.First).First)}
}

func (x *foldedRows) Boxes() (boxes []Box) {
	loops, next := x.f.Loops(), 0
	depth := make([]int, len(loops))
	for _, lane := range x.f.Lanes() {
		boxes = append(boxes, Box{First: lane.First, End: lane.End, Title: words.Ranks(lane.Ranks)})
		for ; next < len(loops) && loops[next].First < lane.End; next++ {
			loop := loops[next]
			depth[next] = 1
			if loop.Parent >= 0 {
				depth[next] += depth[loop.Parent]
			}
			boxes = append(boxes, Box{loop.First, loop.End, fmt.Sprintf("×%d", loop.Count), depth[next]})
		}
	}
	return boxes
}
