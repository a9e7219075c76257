package report

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sort"

	"github.com/klauspost/compress/gzip"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/pool"
)

const (
	// A graph with more than foldedAbove nodes opens folded.
	foldedAbove = 5000
	// A graph with more nodes or edges than these is left out.
	mostNodes = 500_000
	mostEdges = 4_000_000
)

// view is one form of the graph. Its parts are gzipped JSON, which the page unpacks only when they are needed.
type view struct {
	Name    string `json:"name"`
	Nodes   int    `json:"nodes"`
	Opens   bool   `json:"opens"`
	Picture []byte `json:"picture"` // nil if it is left out
	Details []byte `json:"details"`
	// Places has the node of each link in the page, or -1.
	Places map[string][]int `json:"places"`

	table  *table.Table
	nodeOf func(vertex int) int
}

func (r *report) drawViews(ctx context.Context, asked any) error {
	condensed := table.Of(r.condensed)
	if r.marked != nil {
		condensed = table.Of(r.marked)
	}
	r.Views = []view{
		{table: condensed, nodeOf: r.condensed.NodeOf},
		{table: table.Of(r.folded), nodeOf: func(v int) int { return r.folded.NodeOf(r.condensed.NodeOf(v)) }},
	}
	if g, ok := asked.(*graph.Graph); ok {
		r.Views = slices.Insert(r.Views, 0, view{table: table.Of(g), nodeOf: func(v int) int { return v }})
	}
	if r.outline != nil {
		r.Views = append(r.Views, view{table: table.Of(r.outline), nodeOf: r.stepOf})
	}
	opening := 0
	if _, folded := asked.(*compress.Folded); folded || r.outline != nil || r.Views[0].table.Len > foldedAbove {
		opening = len(r.Views) - 1
	}
	r.Views[opening].Opens = true
	return pool.Each(ctx, len(r.Views), func(i int) error {
		v := &r.Views[i]
		v.Name, v.Nodes = v.table.Form, v.table.Len
		if v.Nodes > mostNodes || v.table.HasMoreEdges(mostEdges) {
			return nil
		}
		p := layout.Of(v.table)
		if r.marked != nil && i == len(r.Views)-1 {
			r.markFolded(p)
		}
		v.Picture, v.Details, v.Places = pack(pictureOf(v.table, p)), pack(detailsOf(v.table)), r.places(v)
		return nil
	})
}

func (r *report) stepOf(vertex int) int {
	rank, event := r.execution.Locate(vertex)
	step, _ := r.outline.StepOf(rank.Number(), event)
	return step
}

func (r *report) markFolded(p *layout.Picture) {
	for id := range r.condensed.Len() {
		mark, _ := r.marked.Mark(id)
		n := &p.Nodes[r.folded.NodeOf(id)]
		n.Mark = max(n.Mark, mark)
	}
}

// places returns the nodes that the page's lists link to. A problem links to the first vertex at or after
// its event, and a difference to its own vertex. Where there is no such vertex, the link goes to the rank's last.
func (r *report) places(v *view) map[string][]int {
	g, places := r.execution, map[string][]int{}
	add := func(list string, rank int, reached func(vertex int) bool) {
		node := -1
		if first, end := g.OnRank(rank); first < end {
			node = v.nodeOf(first + sort.Search(end-first-1, func(i int) bool { return reached(first + i) }))
		}
		if len(places[list]) < mostListed {
			places[list] = append(places[list], node)
		}
	}
	for _, p := range r.Check.Problems {
		add("problem", p.Rank, func(vertex int) bool {
			rank, event := g.Locate(vertex)
			return rank.Offset()+event >= p.Event
		})
	}
	addDifference := func(list string, d analyze.RankDifference) {
		add(list, d.Rank, func(vertex int) bool { return d.A != nil && vertex >= d.A.Vertex })
	}
	if r.Difference != nil {
		for _, o := range r.Difference.Origins {
			addDifference("origin", o.RankDifference)
		}
		for _, d := range r.Difference.Ranks {
			addDifference("first", d)
		}
	}
	return places
}

// pictureOf returns a layout in columns, which parse many times faster than objects.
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
		"width": p.Width, "height": p.Height, "nodeHeight": layout.NodeHeight, "lanes": p.Lanes, "loops": p.Loops, "ties": p.Ties,
		"x": nodes(func(n *layout.Node) int { return n.X }), "y": nodes(func(n *layout.Node) int { return n.Y }),
		"w": nodes(func(n *layout.Node) int { return n.Width }), "lane": nodes(func(n *layout.Node) int { return n.Lane }),
		"kind": nodes(func(n *layout.Node) int { return int(n.Kind) }), "mark": nodes(func(n *layout.Node) int { return int(n.Mark) }),
		"label": nodes(func(n *layout.Node) int {
			if _, known := labelOf[n.Label]; !known {
				labelOf[n.Label], labels = len(labels), append(labels, n.Label)
			}
			return labelOf[n.Label]
		}),
		"from": column(edges, func(e *compress.Edge) int { return e.From }), "to": column(edges, func(e *compress.Edge) int { return e.To }),
		"edgeKind": column(edges, func(e *compress.Edge) int { return int(e.Kind) }),
		"messages": column(edges, t.MessagesOn), "bytes": column(edges, func(e *compress.Edge) int { return int(e.Bytes) }),
	}
	picture["labels"] = labels
	return picture
}

func column[T any](rows []T, of func(*T) int) []int {
	values := make([]int, len(rows))
	for i := range rows {
		values[i] = of(&rows[i])
	}
	return values
}

// pack cannot fail: it writes plain values to memory.
func pack(value any) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_ = json.NewEncoder(w).Encode(value)
	_ = w.Close()
	return packed.Bytes()
}
