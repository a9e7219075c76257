package calls

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/segment"
	"github.com/tracecomp/tracecomp/trace"
)

// EachSegment matches a run in segments of about so many events, and visits their graphs in order.
// A run without clocks is one segment, because logical times stand in for them.
func EachSegment(ctx context.Context, t *trace.Trace, events int, visit func(ctx context.Context, g *graph.Graph, last bool) error) error {
	if !t.HasTimes() {
		events = t.Len()
	}
	_, err := segment.Walk(ctx, t, events, segment.Visitor{Visit: func(ctx context.Context, g *graphdata.Graph, last bool) error {
		return visit(ctx, (*graph.Graph)(g), last)
	}})
	return err
}
