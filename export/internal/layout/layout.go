// Package layout places a graph's nodes: lanes side by side, and time running down them.
package layout

import (
	"slices"
	"unicode/utf8"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/graph"
)

// Sizes, in points.
const (
	FontSize   = 12
	NodeHeight = 22
	// TitleHeight is the room for the title at the top of a lane or loop.
	TitleHeight = 20

	charWidth   = 6.9
	nodePadding = 9
	rowHeight   = NodeHeight + 16
	boxPadding  = 7
	laneGap     = 44
)

// Rect is a rectangle, with y growing downwards.
type Rect struct{ X, Y, Width, Height int }

// Node is a placed node.
type Node struct {
	table.Appearance
	Rect
	Lane int
}

// Box is a placed lane or loop.
type Box struct {
	table.Box
	Rect
}

// Picture is a placed graph.
type Picture struct {
	Width, Height int
	Nodes         []Node // by ID
	Lanes, Loops  []Box
	// Edges are ordered by To. They lack those that the rest shows: the way back in a loop, and those along a tie.
	Edges []compress.Edge
	// Ties join the neighbouring members of a collective that stand in one row.
	Ties [][2]int
}

// Of places a graph in near-linear time. Every message points down, unless the graph has a cycle.
func Of(t *table.Table) *Picture {
	p := &Picture{Nodes: make([]Node, t.Len)}
	var row table.Row
	for id := range p.Nodes {
		look := t.Appearance(&row, id)
		p.Nodes[id] = Node{Appearance: look, Rect: Rect{Width: textWidth(look.Label) + 2*nodePadding, Height: NodeHeight}}
		t.EdgesInto(&row, id)
		p.Edges = append(p.Edges, row.Edges...)
	}
	for _, box := range t.Boxes() {
		if box.Depth == 0 {
			p.Lanes = append(p.Lanes, Box{Box: box})
		} else {
			p.Loops = append(p.Loops, Box{Box: box})
		}
	}
	causes := p.Edges
	if t.FirstPassInto != nil {
		causes = nil
		for id := range p.Nodes {
			t.FirstPassInto(&row, id)
			causes = append(causes, row.Edges...)
		}
	}
	if t.CountsEdges {
		p.keepOutlineEdges(t)
	}
	p.placeAcross(t.CountsEdges)
	p.placeDown(causes)
	p.Edges = slices.DeleteFunc(p.Edges, func(e compress.Edge) bool {
		tied := e.Kind == graph.CollectiveEdge && p.Nodes[e.From].Y == p.Nodes[e.To].Y
		return tied || e.Kind == graph.ProgramEdge && e.To <= e.From && e.Messages == 0
	})
	return p
}

// keepOutlineEdges drops the edges that the boxes and the order of the columns already show.
func (p *Picture) keepOutlineEdges(t *table.Table) {
	beginsLane := map[int]bool{}
	for _, lane := range p.Lanes {
		beginsLane[lane.First] = true
	}
	p.Edges = slices.DeleteFunc(p.Edges, func(e compress.Edge) bool {
		return e.Kind == graph.ProgramEdge && (e.To != e.From+1 || beginsLane[e.To]) || e.Kind == graph.CollectiveEdge && e.From == e.To
	})
	for i := range p.Edges {
		p.Edges[i].Messages = t.MessagesOn(&p.Edges[i])
	}
}

func textWidth(text string) int { return int(charWidth * float64(utf8.RuneCountInString(text))) }

// placeAcross centres each node in its lane, with room beside it for the loops around it.
// A short title must end before the line down the middle.
func (p *Picture) placeAcross(longTitles bool) {
	loops := p.Loops
	for i := range p.Lanes {
		lane := &p.Lanes[i]
		widest, own, deepest := 0, 0, 0
		for id := lane.First; id < lane.End; id++ {
			widest = max(widest, p.Nodes[id].Width)
		}
		for ; own < len(loops) && loops[own].First < lane.End; own++ {
			room := textWidth(loops[own].Title)
			if !longTitles {
				room *= 2
			}
			deepest, widest = max(deepest, loops[own].Depth), max(widest, room+boxPadding)
		}
		lane.X, lane.Width = p.Width, max(widest+2*boxPadding*deepest, textWidth(lane.Title))+2*boxPadding
		for id := lane.First; id < lane.End; id++ {
			p.Nodes[id].Lane, p.Nodes[id].X = i, lane.X+(lane.Width-p.Nodes[id].Width)/2
		}
		for j := range own {
			inset := boxPadding * loops[j].Depth
			loops[j].X, loops[j].Width = lane.X+inset, lane.Width-2*inset
		}
		loops, p.Width = loops[own:], p.Width+lane.Width+laneGap
	}
}

func (p *Picture) placeDown(causes []compress.Edge) {
	above, below := make([]int, len(p.Nodes)), make([]int, len(p.Nodes))
	for _, loop := range p.Loops {
		above[loop.First] += TitleHeight
		below[loop.End-1] += boxPadding
	}
	newSchedule(p, causes, above, below).run()
	for _, lane := range p.Lanes {
		p.Height = max(p.Height, p.Nodes[lane.End-1].Y+NodeHeight+below[lane.End-1]+boxPadding)
	}
	for i := range p.Lanes {
		p.Lanes[i].Height = p.Height
	}
	for i := range p.Loops {
		loop := &p.Loops[i]
		loop.Y = p.Nodes[loop.First].Y - above[loop.First]
		loop.Height = p.Nodes[loop.End-1].Y + NodeHeight + below[loop.End-1] - loop.Y
		above[loop.First] -= TitleHeight
		below[loop.End-1] -= boxPadding
	}
}
