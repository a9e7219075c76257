package table

import (
	"slices"
	"unsafe"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

type condensedRows struct {
	condensed *compress.Graph
	g         *graph.Graph
	known
}

func ofCondensed(c *compress.Graph) *Table {
	t, k := newTable("condensed", c.Execution(), c.Len())
	rows := &condensedRows{condensed: c, g: c.Execution(), known: k}
	t.Rows, t.CountsMessages = rows, true
	t.Attributes = slices.Concat(
		[]Attribute{ProcessID, Function, RunLength, IsendSeq, RecvSeq, PeerSeq, Label, EvNodes, Level}, when(k.bytes, Bytes), k.ofVertex())
	return t
}

func (x *condensedRows) Name(id int) int { return x.condensed.Number(id) }

func (x *condensedRows) Node(c *Cells, id int) {
	g, n := x.g, x.gather(c, id)
	// A program's loops make the same call over and over, so its text is remembered.
	c.numbers = append(c.numbers[:0], n.Rank, int(n.Kind))
	for _, v := range c.vertices {
		peer := 2 * g.Peer(v)
		if g.Matched(v) {
			peer++
		}
		c.numbers = append(c.numbers, peer)
	}
	if known := c.calls.find(n.Function, c.numbers); len(known.text) > 0 {
		c.Text = append(c.Text, known.text...)
	} else {
		start := len(c.Text)
		x.call(c, &n)
		known.keep(c.Text[start:])
	}
	for i, v := range c.vertices {
		c.vertices[i] = g.Number(v)
	}
	c.sequence(EvNodes, c.vertices)
	c.Int(Level, int64(n.Level))
	if x.bytes {
		c.Int(Bytes, n.Bytes)
	}
	x.vertex(c, g, n.First)
}

// call appends the attributes that follow from a node's rank, function, kind and peers.
func (x *condensedRows) call(c *Cells, n *compress.Node) {
	r, event := x.g.Locate(n.First)
	c.Int(ProcessID, int64(n.Rank))
	c.String(Function, n.Function)
	c.Int(RunLength, int64(n.Count))
	x.partners(c, IsendSeq, n, trace.Send, r.Function(event).NonBlocking)
	x.partners(c, RecvSeq, n, trace.Recv, true)
	x.labelPeers(c, n)
	c.sequence(PeerSeq, c.numbers)
	c.String(Label, unsafe.String(unsafe.SliceData(c.label), len(c.label)))
}

// gather returns a node, and sets c.vertices.
func (x *condensedRows) gather(c *Cells, id int) compress.Node {
	c.vertices = c.vertices[:0]
	for v := range x.condensed.Vertices(id) {
		c.vertices = append(c.vertices, v)
	}
	return x.condensed.Node(id)
}

// partners appends the other ranks that the node's vertices of a kind exchanged a message with.
func (x *condensedRows) partners(c *Cells, a Attribute, n *compress.Node, kind trace.Kind, applies bool) {
	if c.numbers = c.numbers[:0]; applies && n.Kind == kind {
		for _, v := range c.vertices {
			if peer := x.g.Peer(v); peer >= 0 && peer != n.Rank && x.g.Matched(v) {
				c.numbers = append(c.numbers, peer)
			}
		}
	}
	c.sequence(a, c.numbers)
}

// labelPeers sets c.numbers to the peers of c.vertices, and c.label to the node's label.
func (x *condensedRows) labelPeers(c *Cells, n *compress.Node) {
	c.numbers = c.numbers[:0]
	for _, v := range c.vertices {
		if peer := x.g.Peer(v); peer != trace.NoPeer {
			c.numbers = append(c.numbers, peer)
		}
	}
	c.label = appendLabel(c.label[:0], n.Function, n.Kind, n.Count, c.numbers, appendPeer)
}

func (x *condensedRows) EdgesInto(c *Cells, id int) {
	c.Edges = x.condensed.AppendEdgesInto(c.Edges[:0], id)
}

func (x *condensedRows) Look(c *Cells, id int) Look {
	n := x.gather(c, id)
	x.labelPeers(c, &n)
	return Look{Label: string(c.label), Kind: n.Kind, Collective: collectiveOf(x.g, n.First)}
}

func (x *condensedRows) Boxes() []Box { return rankBoxes(x.g.Trace(), x.condensed.OnRank) }
