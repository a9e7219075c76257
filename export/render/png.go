package render

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"github.com/fogleman/gg"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"

	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// raster paints a picture as pixels. Graphviz's own PNG engine takes minutes over long edges.
type raster struct {
	*gg.Context
	pixels *image.RGBA
}

func paintPNG(ctx context.Context, w io.Writer, p *layout.Picture, caption string) error {
	// Go's own font keeps the picture from depending on those of the machine.
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: layout.FontSize, DPI: 72})
	if err != nil {
		return err
	}
	pixels := image.NewRGBA(image.Rect(0, 0, p.Width+2*margin, heightWith(p, caption)+2*margin))
	r := raster{gg.NewContextForRGBA(pixels), pixels}
	r.SetColor(color.White)
	r.Clear()
	r.SetFontFace(face)
	r.Translate(margin, margin)
	r.boxes(p)
	r.write(caption, 0, float64(p.Height+layout.TitleHeight/2), 0)
	for _, l := range linesOf(p) {
		if ctx.Err() == nil {
			r.line(l)
		}
	}
	for i := 0; i < len(p.Nodes) && ctx.Err() == nil; i++ {
		r.node(&p.Nodes[i])
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return png.Encode(w, pixels)
}

func floats(r layout.Rect) (x, y, width, height float64) {
	return float64(r.X) + 0.5, float64(r.Y) + 0.5, float64(r.Width), float64(r.Height)
}

// write puts text at a point. An anchor of 0 is its left end, and 0.5 its middle.
func (r raster) write(text string, x, y, anchor float64) {
	r.SetColor(color.Black)
	r.DrawStringAnchored(words.Plain(text), x, y, anchor, 0.3)
}

func (r raster) outline(fill, line string, width float64) {
	r.SetHexColor(fill)
	r.FillPreserve()
	r.SetHexColor(line)
	r.SetLineWidth(width)
	r.Stroke()
}

func (r raster) boxes(p *layout.Picture) {
	for _, lane := range p.Lanes {
		x, y, width, height := floats(lane.Rect)
		r.DrawRectangle(x, y, width, height)
		r.SetHexColor(table.LaneFill)
		r.Fill()
		r.write(lane.Title, x+width/2, y+layout.TitleHeight/2, 0.5)
	}
	for _, loop := range p.Loops {
		x, y, width, height := floats(loop.Rect)
		r.DrawRoundedRectangle(x, y, width, height, 8)
		r.outline("#ffffff", table.LoopLine, 1)
		r.write(loop.Title, x+6, y+layout.TitleHeight/2, 0)
	}
}

func (r raster) node(n *layout.Node) {
	const corner = 8
	x, y, width, height := floats(n.Rect)
	switch n.Kind {
	case trace.Recv:
		r.DrawRoundedRectangle(x, y, width, height, corner)
	case trace.Collective:
		for _, at := range [][2]float64{{corner, 0}, {width - corner, 0}, {width, height / 2}, {width - corner, height}, {corner, height}, {0, height / 2}} {
			r.LineTo(x+at[0], y+at[1])
		}
		r.ClosePath()
	default:
		r.DrawRectangle(x, y, width, height)
	}
	fill, line, thickness := n.Colours()
	r.outline(fill, line, float64(thickness))
	r.write(n.Label, x+width/2, y+height/2, 0.5)
}

// line follows a curve in straight pieces.
func (r raster) line(l line) {
	const pieces = 24
	ink := color.RGBA{A: 0xff}
	_, _ = fmt.Sscanf(table.EdgeColour(l.kind), "#%2x%2x%2x", &ink.R, &ink.G, &ink.B) // the palette is well formed
	x, y := l.at(0)
	for piece := 1; piece <= pieces; piece++ {
		toX, toY := l.at(float64(piece) / pieces)
		r.segment(x+margin, y+margin, toX+margin, toY+margin, ink, l.kind == graph.CollectiveEdge)
		x, y = toX, toY
	}
	if l.tip == l.curve[3] {
		return
	}
	along := l.tip.Sub(l.curve[3])
	across := image.Pt(along.Y, along.X).Mul(3).Div(arrowLength)
	for _, corner := range []image.Point{l.tip, l.curve[3].Add(across), l.curve[3].Sub(across)} {
		r.LineTo(float64(corner.X)+0.5, float64(corner.Y)+0.5)
	}
	r.SetColor(ink)
	r.Fill()
}

// segment is Wu's smooth line. A general rasteriser takes time quadratic in the length of a line that is nearly level.
func (r raster) segment(x, y, toX, toY float64, ink color.RGBA, dashed bool) {
	const dash = 5
	steep := math.Abs(toY-y) > math.Abs(toX-x)
	if steep {
		x, y, toX, toY = y, x, toY, toX
	}
	if x > toX {
		x, y, toX, toY = toX, toY, x, y
	}
	slope := (toY - y) / (toX - x)
	for along := int(math.Ceil(x)); float64(along) < toX; along++ {
		if dashed && along/dash%2 == 1 {
			continue
		}
		exact := y + slope*(float64(along)-x)
		across := int(exact)
		share := int(256 * (exact - float64(across)))
		if steep {
			r.blend(across, along, ink, 256-share)
			r.blend(across+1, along, ink, share)
		} else {
			r.blend(along, across, ink, 256-share)
			r.blend(along, across+1, ink, share)
		}
	}
}

// blend takes a share out of 256.
func (r raster) blend(x, y int, ink color.RGBA, share int) {
	if !image.Pt(x, y).In(r.pixels.Rect) {
		return
	}
	pixel := r.pixels.Pix[r.pixels.PixOffset(x, y):][:3]
	pixel[0] += uint8((int(ink.R) - int(pixel[0])) * share >> 8)
	pixel[1] += uint8((int(ink.G) - int(pixel[1])) * share >> 8)
	pixel[2] += uint8((int(ink.B) - int(pixel[2])) * share >> 8)
}
