package report

import (
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/export/internal/table"
)

// pictureOf returns a layout in columns, which parse many times faster than objects.
// So that they repeat, y and to are steps from the value before, and from is counted from to.
func pictureOf(t *table.Table, p *layout.Picture) map[string]any {
	labels, labelOf := []string{}, map[string]int{}
	nodes := func(of func(*layout.Node) int) []int { return column(p.Nodes, of) }
	var edges []compress.Edge
	var row table.Row
	for id := range t.Len {
		t.EdgesInto(&row, id)
		edges = append(edges, row.Edges...)
	}
	picture := map[string]any{
		"width": p.Width, "height": p.Height, "nodeHeight": layout.NodeHeight,
		"lanes": column(p.Lanes, boxOf), "loops": column(p.Loops, boxOf), "ties": append([][2]int{}, p.Ties...),
		"x": nodes(func(n *layout.Node) int { return n.X }), "y": steps(nodes(func(n *layout.Node) int { return n.Y })),
		"w": nodes(func(n *layout.Node) int { return n.Width }), "lane": nodes(func(n *layout.Node) int { return n.Lane }),
		"kind": nodes(func(n *layout.Node) int { return int(n.Kind) }), "mark": nodes(func(n *layout.Node) int { return int(n.Mark) }),
		"label": nodes(func(n *layout.Node) int {
			if _, known := labelOf[n.Label]; !known {
				labelOf[n.Label], labels = len(labels), append(labels, n.Label)
			}
			return labelOf[n.Label]
		}),
		"from": column(edges, func(e *compress.Edge) int { return e.From - e.To }), "to": steps(column(edges, func(e *compress.Edge) int { return e.To })),
		"edgeKind": column(edges, func(e *compress.Edge) int { return int(e.Kind) }),
		"messages": column(edges, t.MessagesOn), "bytes": column(edges, func(e *compress.Edge) int { return int(e.Bytes) }),
	}
	picture["labels"] = labels
	return picture
}

func steps(values []int) []int {
	for i := len(values) - 1; i > 0; i-- {
		values[i] -= values[i-1]
	}
	return values
}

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
