package report

import (
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/export/internal/table"
)

// picture is a layout in columns, which parse many times faster than objects.
// So that they repeat, Y and To are steps from the value before, and From is counted from To.
type picture struct {
	Width      int      `json:"width"`
	Height     int      `json:"height"`
	NodeHeight int      `json:"nodeHeight"`
	Lanes      []box    `json:"lanes"`
	Loops      []box    `json:"loops"`
	Ties       [][2]int `json:"ties"`
	Labels     []string `json:"labels"`

	// These have a value for each node.
	X     []int `json:"x"`
	Y     []int `json:"y"`
	W     []int `json:"w"`
	Lane  []int `json:"lane"`
	Kind  []int `json:"kind"`
	Mark  []int `json:"mark"`
	Label []int `json:"label"`

	// These have a value for each edge.
	From     []int   `json:"from"`
	To       []int   `json:"to"`
	EdgeKind []int   `json:"edgeKind"`
	Messages []int   `json:"messages"`
	Bytes    []int64 `json:"bytes"`
}

func pictureOf(t *table.Table, p *layout.Picture) picture {
	var labels numbering[string]
	labelOf := column(p.Nodes, func(n *layout.Node) int { return labels.add(n.Label) })
	var edges []compress.Edge
	var row table.Row
	for id := range t.Len {
		t.EdgesInto(&row, id)
		edges = append(edges, row.Edges...)
	}
	return picture{
		Width: p.Width, Height: p.Height, NodeHeight: layout.NodeHeight,
		Lanes: column(p.Lanes, boxOf), Loops: column(p.Loops, boxOf), Ties: append([][2]int{}, p.Ties...),
		Labels: labels.list, Label: labelOf,
		X:        column(p.Nodes, func(n *layout.Node) int { return n.X }),
		Y:        steps(column(p.Nodes, func(n *layout.Node) int { return n.Y })),
		W:        column(p.Nodes, func(n *layout.Node) int { return n.Width }),
		Lane:     column(p.Nodes, func(n *layout.Node) int { return n.Lane }),
		Kind:     column(p.Nodes, func(n *layout.Node) int { return int(n.Kind) }),
		Mark:     column(p.Nodes, func(n *layout.Node) int { return int(n.Mark) }),
		From:     column(edges, func(e *compress.Edge) int { return e.From - e.To }),
		To:       steps(column(edges, func(e *compress.Edge) int { return e.To })),
		EdgeKind: column(edges, func(e *compress.Edge) int { return int(e.Kind) }),
		Messages: column(edges, t.MessagesOn),
		Bytes:    column(edges, func(e *compress.Edge) int64 { return e.Bytes }),
	}
}

func steps(values []int) []int {
	for i := len(values) - 1; i > 0; i-- {
		values[i] -= values[i-1]
	}
	return values
}

// box is a lane or a loop.
type box struct {
	First  int    `json:"first"`
	End    int    `json:"end"`
	Title  string `json:"title"`
	X      int    `json:"x"`
	Y      int    `json:"y"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

func boxOf(b *layout.Box) box { return box{b.First, b.End, b.Title, b.X, b.Y, b.Width, b.Height} }
