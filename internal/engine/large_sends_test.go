package engine_test

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

type threshold struct{ Bytes int64 }

type largeSends struct{ Count, Bytes int64 }

var largeSendsPass = engine.NewPass("large sends",
	func(total *largeSends, least *threshold, p engine.Piece) {
		for v, x := range p.Vertices() {
			if bytes := p.Graph.BytesOf(v, x); x.Kind == trace.Send && bytes >= least.Bytes {
				total.Count++
				total.Bytes += bytes
			}
		}
	},
	func(total, later *largeSends) {
		total.Count += later.Count
		total.Bytes += later.Bytes
	})

// countLargeSends adds up the messages of at least so many bytes.
func countLargeSends(ctx context.Context, g *graph.Graph, bytes int64) (largeSends, error) {
	return largeSendsPass.Run(ctx, graphdata.Of(g), threshold{bytes})
}
