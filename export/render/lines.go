package render

import (
	"image"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/graph"
)

const (
	arrowLength = 7
	margin      = 12
	arcRoom     = 40 // right of the last lane
)

// line is an edge or a tie as it is drawn.
type line struct {
	from, to int
	kind     graph.EdgeKind
	// curve is a cubic Bézier. An arrow leads from its end to tip, unless those are the same.
	curve [4]image.Point
	tip   image.Point
}

// at returns the point at a share of the way along the curve.
func (l *line) at(t float64) (x, y float64) {
	s := 1 - t
	for i, weight := range [...]float64{s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t} {
		x, y = x+weight*float64(l.curve[i].X), y+weight*float64(l.curve[i].Y)
	}
	return x, y
}

// linesOf draws program order straight down, and the other edges as curves between the nodes' sides.
func linesOf(p *layout.Picture) (lines []line) {
	for _, tie := range p.Ties {
		a, b := p.Nodes[tie[0]], p.Nodes[tie[1]]
		from, to := image.Pt(a.X+a.Width, a.Y+a.Height/2), image.Pt(b.X, b.Y+b.Height/2)
		lines = append(lines, line{tie[0], tie[1], graph.CollectiveEdge, [4]image.Point{from, from, to, to}, to})
	}
	for _, e := range p.Edges {
		a, b := p.Nodes[e.From], p.Nodes[e.To]
		straight := e.Kind == graph.ProgramEdge && e.To == e.From+1
		if straight {
			x := a.X + a.Width/2
			from, to := image.Pt(x, a.Y+a.Height), image.Pt(x, b.Y-arrowLength)
			lines = append(lines, line{e.From, e.To, e.Kind, [4]image.Point{from, from, to, to}, image.Pt(x, b.Y)})
		}
		if !straight || e.Messages > 0 {
			lines = append(lines, curveOf(e, &a, &b))
		}
	}
	return lines
}

func curveOf(e compress.Edge, a, b *layout.Node) line {
	from, to, out, in := image.Pt(a.X+a.Width, a.Y+a.Height/2+3), image.Pt(b.X+b.Width, b.Y+b.Height/2-3), 1, 1
	switch {
	case a.Lane < b.Lane:
		to.X, in = b.X, -1
	case a.Lane > b.Lane:
		from.X, out = a.X, -1
	}
	reach := arcRoom - arrowLength
	if a.Lane != b.Lane {
		reach = max(reach, (to.X-from.X)*out/3)
	}
	curve := [4]image.Point{from, from.Add(image.Pt(out*reach, 0)), to.Add(image.Pt(in*reach, 0)), to.Add(image.Pt(in*arrowLength, 0))}
	return line{e.From, e.To, max(e.Kind, graph.MessageEdge), curve, to}
}

// heightWith makes room for a caption, if there is one.
func heightWith(p *layout.Picture, caption string) int {
	if caption == "" {
		return p.Height
	}
	return p.Height + layout.TitleHeight
}
