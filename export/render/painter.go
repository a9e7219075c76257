package render

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/goccy/go-graphviz"
	"github.com/goccy/go-graphviz/gvc"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"

	"github.com/tracecomp/tracecomp/export/internal/layout"
)

// painting guards go-graphviz, of which a program has one instance.
var painting sync.Mutex

// paint cannot be cancelled, because stopping go-graphviz's one instance would break every later picture.
func paint(w io.Writer, source []byte, format graphviz.Format) error {
	painting.Lock()
	defer painting.Unlock()
	engine, err := painter()
	if err != nil {
		return err
	}
	g, err := graphviz.ParseBytes(source)
	if err != nil {
		return err
	}
	return errors.Join(engine.SetLayout(graphviz.NOP2).Render(context.Background(), g, format, w), g.Close())
}

var painter = sync.OnceValues(func() (*graphviz.Graphviz, error) {
	ctx := context.Background()
	if err := useOwnFont(); err != nil {
		return nil, err
	}
	stock, err := gvc.PNGRenderPlugin(ctx)
	if err != nil {
		return nil, err
	}
	pen, err := gvc.NewRenderPlugin(ctx, "png", outliner{stock.RenderEngine()})
	if err != nil {
		return nil, err
	}
	device, err := gvc.PNGDevicePlugin(ctx)
	if err != nil {
		return nil, err
	}
	return graphviz.NewWithPlugins(ctx, pen, device)
})

// useOwnFont keeps a PNG from depending on the machine's fonts, and from searching them for every label.
func useOwnFont() error {
	typeface, err := opentype.Parse(goregular.TTF)
	if err != nil {
		return err
	}
	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: layout.FontSize, DPI: 72})
	graphviz.SetFontLoader(func(_ context.Context, _ *graphviz.Job, f *graphviz.TextFont) (font.Face, error) {
		if f.Name() == pngFont {
			return face, nil
		}
		return nil, nil
	})
	return err
}

// outliner corrects the library's PNG engine, which fills every shape, even an edge, and outlines none.
type outliner struct{ gvc.RenderEngine }

func (o outliner) Polygon(ctx context.Context, job *gvc.Job, points []*gvc.PointFloat, _ bool) error {
	return errors.Join(o.RenderEngine.Polygon(ctx, job, points, true), o.RenderEngine.Polygon(ctx, job, points, false))
}

func (o outliner) BezierCurve(ctx context.Context, job *gvc.Job, points []*gvc.PointFloat, _ bool) error {
	if job.Object().Type() != gvc.EdgeObjectType {
		if err := o.RenderEngine.BezierCurve(ctx, job, points, true); err != nil {
			return err
		}
	}
	return o.RenderEngine.BezierCurve(ctx, job, points, false)
}
