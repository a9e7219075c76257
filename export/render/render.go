// Package render draws graphs as SVG and PNG: a lane for each rank, with time
// running down it, and loops as nested boxes.
//
// It is the only package that imports go-graphviz, which compiles WebAssembly
// when a program starts, and draws one SVG at a time.
package render

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/export/internal/layout"
	"github.com/tracecomp/tracecomp/export/internal/table"
	_ "github.com/tracecomp/tracecomp/export/internal/wasmcache/finish" // keeps go-graphviz's cache private and sound
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// The limits of a picture.
const (
	maxNodes  = 20_000
	maxEdges  = 100_000
	maxPixels = 128 << 20
)

// ErrTooLarge is returned, before anything is written, for a graph with more than
// 20,000 nodes or 100,000 edges, and for a PNG of more than 134 million pixels.
var ErrTooLarge = errors.New("too large for a picture")

// SVG draws a graph.
func SVG[G export.Graph](ctx context.Context, w io.Writer, g G) error {
	return draw(ctx, w, table.Of(g), paintSVG)
}

// PNG draws a graph, one pixel a point.
func PNG[G export.Graph](ctx context.Context, w io.Writer, g G) error {
	return draw(ctx, w, table.Of(g), func(ctx context.Context, w io.Writer, p *layout.Picture, caption string) error {
		if p.Width*p.Height > maxPixels {
			return fmt.Errorf("%w: a PNG of %s by %s pixels is over the limit of %s; an SVG would do",
				ErrTooLarge, words.Number(p.Width), words.Number(p.Height), words.Number(maxPixels))
		}
		return paintPNG(ctx, w, p, caption)
	})
}

func draw(ctx context.Context, w io.Writer, t *table.Table, paint func(context.Context, io.Writer, *layout.Picture, string) error) error {
	if err := checkSize(t); err != nil {
		return err
	}
	caption := ""
	if !t.Complete {
		caption = "a part of the run"
	}
	var picture bytes.Buffer
	if err := paint(ctx, &picture, layout.Of(t), caption); err != nil {
		return err
	}
	_, err := picture.WriteTo(w)
	return err
}

func checkSize(t *table.Table) error {
	if t.Len > maxNodes {
		return fmt.Errorf("%w: %s nodes are over the limit of %s", ErrTooLarge, words.Number(t.Len), words.Number(maxNodes))
	}
	if t.HasMoreEdges(maxEdges) {
		return fmt.Errorf("%w: the edges are over the limit of %s", ErrTooLarge, words.Number(maxEdges))
	}
	return nil
}
