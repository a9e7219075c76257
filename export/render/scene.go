package render

import (
	"fmt"
	"strings"

	"github.com/goccy/go-graphviz"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/graph"
)

const (
	pngFont     = "Arial"
	arrowLength = 7
	margin      = 12
	arcRoom     = 40 // right of the last lane
)

// notInXML replaces the characters that XML forbids and that are not control characters, which EscapeDOT spells out.
var notInXML = strings.NewReplacer("\ufffe", "\ufffd", "\uffff", "\ufffd")

func escape(label string) []byte { return table.EscapeDOT(nil, notInXML.Replace(label)) }

// sketch is DOT text that gives the position of everything, so that Graphviz paints it and does no layout.
type sketch struct {
	*layout.Picture
	text []byte
}

func (s *sketch) add(format string, args ...any) { s.text = fmt.Appendf(s.text, format, args...) }

// at returns a point as Graphviz has it, with y growing upwards.
func (s *sketch) at(x, y int) string { return fmt.Sprintf("%d,%d", x, s.Height-y) }

func scene(p *layout.Picture, complete bool, format graphviz.Format) []byte {
	s, fontName := &sketch{Picture: p}, "Helvetica"
	if format == graphviz.PNG {
		fontName = pngFont
	}
	caption := ""
	if !complete {
		caption, p.Height = "a part of the run", p.Height+layout.TitleHeight
	}
	s.add("digraph tracecomp {\ngraph [dpi=72 outputorder=edgesfirst notranslate=true pad=%.2f fontname=%s fontsize=%d]\n", margin/72.0, fontName, layout.FontSize)
	s.add("graph [bb=\"0,0,%d,%d\" label=%q lp=\"50,%d\"]\n", p.Width, p.Height, caption, layout.TitleHeight/3)
	s.add("node [fixedsize=true height=%.3f fontname=%s fontsize=%d]\nedge [arrowsize=0.7]\n", layout.NodeHeight/72.0, fontName, layout.FontSize)
	for _, lane := range p.Lanes {
		s.box(lane, `style=filled color="`+table.LaneFill+`"`, lane.Width/2)
	}
	for _, loop := range p.Loops {
		s.box(loop, `style="filled,rounded" fillcolor=white color="`+table.LoopLine+`"`, 4*len(loop.Title)+2)
	}
	for id, n := range p.Nodes {
		s.add("n%d [%s width=%.3f pos=%q label=\"%s\"]\n", id, n.Style(), float64(n.Width)/72, s.at(n.X+n.Width/2, n.Y+n.Height/2), escape(n.Label))
	}
	for _, tie := range p.Ties {
		a, b := p.Nodes[tie[0]], p.Nodes[tie[1]]
		from, to := s.at(a.X+a.Width, a.Y+a.Height/2), s.at(b.X, b.Y+b.Height/2)
		s.add("n%d -> n%d [%s dir=none pos=\"%s %[4]s %s %[5]s\"]\n", tie[0], tie[1], table.EdgeStyle(graph.CollectiveEdge), from, to)
	}
	for _, e := range p.Edges {
		s.edge(e)
	}
	s.add("}\n")
	return s.text
}

func (s *sketch) box(b layout.Box, style string, titleX int) {
	s.add("subgraph cluster_%d_%d { graph [%s bb=\"%s,%s\" lp=%q label=\"%s\"] }\n", b.First, b.Depth+1, style,
		s.at(b.X, b.Y+b.Height), s.at(b.X+b.Width, b.Y), s.at(b.X+titleX, b.Y+layout.TitleHeight/2+1), escape(b.Title))
}

// edge draws program order straight down, and the rest as curves between the nodes' sides.
func (s *sketch) edge(e compress.Edge) {
	a, b := s.Nodes[e.From], s.Nodes[e.To]
	if e.Kind == graph.ProgramEdge && e.To == e.From+1 {
		x := a.X + a.Width/2
		from, to := s.at(x, a.Y+a.Height), s.at(x, b.Y-arrowLength)
		s.add("n%d -> n%d [%s pos=\"e,%s %s %[5]s %s %[6]s\"]\n", e.From, e.To, table.EdgeStyle(e.Kind), s.at(x, b.Y), from, to)
		if e.Messages == 0 {
			return
		}
	}
	fromX, toX, out, in := a.X+a.Width, b.X+b.Width, 1, 1
	switch {
	case a.Lane < b.Lane:
		toX, in = b.X, -1
	case a.Lane > b.Lane:
		fromX, out = a.X, -1
	}
	fromY, toY, reach := a.Y+a.Height/2+3, b.Y+b.Height/2-3, max(arcRoom-arrowLength, (toX-fromX)*out/3)
	if a.Lane == b.Lane {
		reach = arcRoom - arrowLength
	}
	s.add("n%d -> n%d [%s pos=\"e,%s %s %s %s %s\"]\n", e.From, e.To, table.EdgeStyle(max(e.Kind, graph.MessageEdge)), s.at(toX, toY),
		s.at(fromX, fromY), s.at(fromX+out*reach, fromY), s.at(toX+in*reach, toY), s.at(toX+in*arrowLength, toY))
}
