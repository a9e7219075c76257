package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

type foldedRows struct {
	f     *compress.Folded
	ranks []string // by lane
	known
}

func ofFolded(f *compress.Folded) *Table {
	t, k := newTable("folded", f.Condensed().Execution(), f.Len())
	rows := &foldedRows{f: f, known: k}
	for _, lane := range f.Lanes() {
		rows.ranks = append(rows.ranks, lane.Ranks.String())
	}
	t.Rows, t.CountsMessages, t.FirstPassInto = rows, true, rows.firstPassInto
	t.Attributes = slices.Concat(
		[]Attribute{Ranks, Function, RunLength, PeerSeq, Loop, Trips, Vertices, Level, CommRole, Label}, when(k.bytes, Bytes), when(k.tags, Tags))
	return t
}

func (x *foldedRows) Name(id int) int { return id }

func (x *foldedRows) Node(c *Cells, id int) {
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
	c.String(Ranks, x.ranks[n.Lane])
	c.String(Function, n.Function)
	c.Int(RunLength, int64(n.Count))
	c.String(PeerSeq, strings.Join(peers, "_"))
	c.String(Loop, strings.Join(path, "/"))
	c.Int(Trips, int64(n.Trips))
	c.Int(Vertices, int64(n.Vertices))
	c.Int(Level, int64(id-x.f.Lanes()[n.Lane].First))
	c.Int(CommRole, int64(n.Comm))
	c.String(Label, foldedLabel(n))
	if x.bytes {
		c.Int(Bytes, n.Bytes)
	}
	if x.tags {
		c.String(Tags, trace.NewRankSet(n.Tags...).String())
	}
}

func foldedLabel(n compress.FoldedNode) string {
	spell := func(text []byte, p compress.Peer) []byte { return append(text, p.String()...) }
	return string(appendLabel(nil, n.Function, n.Kind, n.Count, n.Peers, spell))
}

func (x *foldedRows) EdgesInto(c *Cells, id int) { c.Edges = x.f.AppendEdgesInto(c.Edges[:0], id) }

func (x *foldedRows) firstPassInto(c *Cells, id int) {
	c.Edges = x.f.Condensed().AppendEdgesInto(c.Edges[:0], x.f.Node(id).First)
	for i := range c.Edges {
		c.Edges[i].From, c.Edges[i].To = x.f.NodeOf(c.Edges[i].From), id
	}
}

func (x *foldedRows) Look(_ *Cells, id int) Look {
	n := x.f.Node(id)
	c := x.f.Condensed()
	return Look{Label: foldedLabel(n), Kind: n.Kind, Collective: collectiveOf(c.Execution(), c.Node(n.First).First)}
}

func (x *foldedRows) Boxes() (boxes []Box) {
	loops, next := x.f.Loops(), 0
	depth := make([]int, len(loops))
	for _, lane := range x.f.Lanes() {
		boxes = append(boxes, Box{First: lane.First, End: lane.End, Title: words.Ranks(lane.Ranks)})
		for ; next < len(loops) && loops[next].First < lane.End; next++ {
			loop := loops[next]
			if depth[next] = 1; loop.Parent >= 0 {
				depth[next] += depth[loop.Parent]
			}
			boxes = append(boxes, Box{loop.First, loop.End, fmt.Sprintf("×%d", loop.Count), depth[next]})
		}
	}
	return boxes
}
