// Package table presents every kind of graph as nodes and edges with attributes, so that each format is written once.
// A format gives a Syntax, in which a Row then spells them.
package table

import (
	"slices"
	"strconv"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// Table is a graph as rows. Nodes have IDs from 0 to Len-1, lane by lane.
type Table struct {
	Rows
	Form      string
	Len       int
	WorldSize int
	// Complete is false for a selection, and for a run with missing or cut-off ranks.
	Complete bool
	// An outline says where its loops are from, and has the loop path of its main loop.
	loopsFrom, mainLoop string
	// Attributes are those that nodes may have.
	Attributes     []Attribute
	HasBytes       bool
	CountsMessages bool
	// CountsEdges is set for an outline, in which the Messages of an edge of any kind is its count.
	CountsEdges bool
	// Order lists the IDs by ascending name. It is nil if they are in that order.
	Order []int32
	// FirstPassInto, in a folded graph, is EdgesInto without the edges that only later passes have, which make cycles.
	FirstPassInto func(row *Row, id int)
}

// Rows is what differs between the kinds of graph.
type Rows interface {
	// Name returns the number by which exports know a node.
	Name(id int) int
	// addNode adds a node's attributes to a row.
	addNode(row *Row, id int)
	// EdgesInto sets row.Edges to those that end at a node.
	EdgesInto(row *Row, id int)
	// Appearance returns how to draw a node.
	Appearance(row *Row, id int) Appearance
	// Boxes returns the lanes and loops, ordered by First, an outer one before those in it.
	Boxes() []Box
}

// Appearance is how a node is drawn.
type Appearance struct {
	Label string
	Kind  trace.Kind
	// Collective is the same for all members of a collective, and zero where that is unknown.
	Collective int
	Mark       analyze.Mark
	// Critical means that the node has much of the critical path.
	Critical bool
}

// Box is a lane or a loop.
type Box struct {
	First, End int
	Title      string
	Depth      int // 0 for a lane
}

// Of returns the table of one of the types of export.Graph.
func Of(g any) *Table {
	switch g := g.(type) {
	case *graph.Graph:
		return ofExecution(g)
	case *compress.Graph:
		return ofCondensed(g)
	case *analyze.Marked:
		return OfMarked(g, false)
	case *compress.Outlined:
		return ofOutline(g)
	default:
		return ofFolded(g.(*compress.Folded))
	}
}

// AddGraph adds the attributes of the whole graph to a row.
func (t *Table) AddGraph(row *Row) {
	row.addText(GraphForm, t.Form)
	row.addInt(WorldSize, int64(t.WorldSize))
	row.addBool(Complete, t.Complete)
	if t.loopsFrom != "" {
		row.addText(LoopsFrom, t.loopsFrom)
		row.addText(MainLoop, t.mainLoop)
	}
}

// GraphAttributes returns those of GraphRow.
func (t *Table) GraphAttributes() []Attribute {
	isOutline := t.loopsFrom != ""
	return slices.Concat([]Attribute{GraphForm, WorldSize, Complete}, onlyIf(isOutline, LoopsFrom), onlyIf(isOutline, MainLoop))
}

// AddNode adds the attributes of a node to a row.
func (t *Table) AddNode(row *Row, id int) { t.addNode(row, id) }

// AddEdge adds the attributes of an edge to a row. Most edges have those of the last edge of their kind.
func (t *Table) AddEdge(row *Row, e *compress.Edge) {
	last, start := &row.lastEdges[e.Kind], len(row.Text)
	if len(last.text) > 0 && last.messages == e.Messages && last.bytes == e.Bytes {
		row.Text = append(row.Text, last.text...)
		return
	}
	row.addName(EdgeKind, e.Kind.String())
	if t.CountsMessages {
		row.addInt(EdgeMessages, int64(e.Messages))
	}
	if t.CountsEdges {
		row.addInt(EdgeCount, int64(e.Messages))
		row.addInt(EdgeMessages, int64(t.MessagesOn(e)))
	}
	if t.HasBytes {
		row.addInt(EdgeBytes, e.Bytes)
	}
	last.messages, last.bytes, last.text = e.Messages, e.Bytes, append(last.text[:0], row.Text[start:]...)
}

// MessagesOn returns the number of messages that an edge stands for.
func (t *Table) MessagesOn(e *compress.Edge) int {
	if t.CountsEdges && e.Kind != graph.MessageEdge {
		return 0
	}
	return e.Messages
}

// EdgeAttributes returns the attributes that every edge has.
func (t *Table) EdgeAttributes() []Attribute {
	return slices.Concat([]Attribute{EdgeKind}, onlyIf(t.CountsEdges, EdgeCount),
		onlyIf(t.CountsMessages || t.CountsEdges, EdgeMessages), onlyIf(t.HasBytes, EdgeBytes))
}

// HasMoreEdges reports whether the graph has more edges than limit. It stops counting at the limit.
func (t *Table) HasMoreEdges(limit int) bool {
	var row Row
	for id := 0; id < t.Len && limit >= 0; id++ {
		t.EdgesInto(&row, id)
		limit -= len(row.Edges)
	}
	return limit < 0
}

func onlyIf(present bool, a Attribute) []Attribute {
	if present {
		return []Attribute{a}
	}
	return nil
}

// fields says which optional fields the input has.
type fields struct{ times, sites, tags, bytes, collectives bool }

func newTable(form string, g *graph.Graph, length int) (*Table, fields) {
	k := g.Known()
	t := &Table{Form: form, Len: length, WorldSize: g.WorldSize(), Complete: g.Complete(), HasBytes: k.Bytes}
	return t, fields{k.Times, k.Sites, k.Tags, k.Bytes, k.Collectives}
}

// costAttributes returns those that a graph with a method Cost has.
func costAttributes(cost func(id int) (compress.Cost, bool), nodes int) []Attribute {
	if nodes == 0 {
		return nil
	}
	_, known := cost(0)
	return slices.Concat(onlyIf(known, TimeNanos), onlyIf(known, WaitNanos))
}

func (r *Row) addCost(cost compress.Cost, known bool) {
	if known {
		r.addInt(TimeNanos, int64(cost.Time))
		r.addInt(WaitNanos, int64(cost.Wait))
	}
}

func collectiveOf(g *graph.Graph, vertex int) int {
	if id, known := g.CollectiveID(vertex); known {
		return id + 1
	}
	return 0
}

// rankBoxes returns a lane for each rank with nodes.
func rankBoxes(t *trace.Trace, onRank func(rank int) (first, end int)) (boxes []Box) {
	for _, r := range t.Ranks() {
		if first, end := onRank(r.Number()); first < end {
			boxes = append(boxes, Box{First: first, End: end, Title: "rank " + strconv.Itoa(r.Number())})
		}
	}
	return boxes
}
