package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/goccy/go-graphviz"

	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// painting guards go-graphviz, of which a program has one instance.
var painting sync.Mutex

var painter = sync.OnceValues(func() (*graphviz.Graphviz, error) { return graphviz.New(context.Background()) })

// paintSVG leaves go-graphviz running if ctx ends, because stopping its one instance would break every later picture.
func paintSVG(ctx context.Context, w io.Writer, p *layout.Picture, caption string) error {
	return pool.Interruptible(ctx, func() error {
		painting.Lock()
		defer painting.Unlock()
		engine, err := painter()
		if err != nil {
			return err
		}
		g, err := graphviz.ParseBytes(scene(p, caption))
		if err != nil {
			return err
		}
		return errors.Join(engine.SetLayout(graphviz.NOP2).Render(context.Background(), g, graphviz.SVG, w), g.Close())
	})
}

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

func scene(p *layout.Picture, caption string) []byte {
	const fontName = "Helvetica"
	s := &sketch{Picture: p}
	p.Height = heightWith(p, caption)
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
		s.add("n%d [%s width=%.3f pos=%q label=\"%s\"]\n", id, n.AppendStyle(nil), float64(n.Width)/72, s.at(n.X+n.Width/2, n.Y+n.Height/2), escape(n.Label))
	}
	for _, l := range linesOf(p) {
		s.line(l)
	}
	s.add("}\n")
	return s.text
}

func (s *sketch) box(b layout.Box, style string, titleX int) {
	s.add("subgraph cluster_%d_%d { graph [%s bb=\"%s,%s\" lp=%q label=\"%s\"] }\n", b.First, b.Depth+1, style,
		s.at(b.X, b.Y+b.Height), s.at(b.X+b.Width, b.Y), s.at(b.X+titleX, b.Y+layout.TitleHeight/2+1), escape(b.Title))
}

func (s *sketch) line(l line) {
	head := `pos="e,` + s.at(l.tip.X, l.tip.Y) + " "
	if l.tip == l.curve[3] {
		head = `dir=none pos="`
	}
	var points []string
	for _, point := range l.curve {
		points = append(points, s.at(point.X, point.Y))
	}
	s.add("n%d -> n%d [%s %s%s\"]\n", l.from, l.to, table.EdgeStyle(l.kind), head, strings.Join(points, " "))
}
