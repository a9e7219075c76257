// Package table presents every kind of graph in one way, so that each format is written once.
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
	// Attributes are those that nodes may have.
	Attributes     []Attribute
	HasBytes       bool
	CountsMessages bool
	// Order lists the IDs by ascending name. It is nil if they are in that order.
	Order []int32
	// FirstPassInto, in a folded graph, is EdgesInto without the edges that only later passes have, which make cycles.
	FirstPassInto func(c *Cells, id int)
}

// Rows is what differs between the kinds of graph.
type Rows interface {
	// Name returns the number by which exports know a node.
	Name(id int) int
	// Node appends a node's attributes.
	Node(c *Cells, id int)
	// EdgesInto sets c.Edges to those that end at a node.
	EdgesInto(c *Cells, id int)
	// Look returns how to draw a node.
	Look(c *Cells, id int) Look
	// Boxes returns the lanes and loops, ordered by First, an outer one before those in it.
	Boxes() []Box
}

// Look is how a node is drawn.
type Look struct {
	Label string
	Kind  trace.Kind
	// Collective is the same for the members of one, and zero where that is unknown.
	Collective int
	Mark       analyze.Mark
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
		return ofMarked(g)
	default:
		return ofFolded(g.(*compress.Folded))
	}
}

// EdgeAttributes returns the attributes that every edge has.
func (t *Table) EdgeAttributes() []Attribute {
	return slices.Concat([]Attribute{EdgeKind}, when(t.CountsMessages, EdgeMessages), when(t.HasBytes, EdgeBytes))
}

// HasMoreEdges reports whether there are more than limit, without counting on past it.
func (t *Table) HasMoreEdges(limit int) bool {
	var cells Cells
	for id := 0; id < t.Len && limit >= 0; id++ {
		t.EdgesInto(&cells, id)
		limit -= len(cells.Edges)
	}
	return limit < 0
}

func when(known bool, a Attribute) []Attribute {
	if known {
		return []Attribute{a}
	}
	return nil
}

// known is what the input states.
type known struct{ times, sites, tags, bytes, collectives bool }

func newTable(form string, g *graph.Graph, length int) (*Table, known) {
	k := g.Known()
	t := &Table{Form: form, Len: length, WorldSize: g.WorldSize(), Complete: g.Complete(), HasBytes: k.Bytes}
	return t, known{k.Times, k.Sites, k.Tags, k.Bytes, k.Collectives}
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
