package stream

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// EachBlock visits a rank's events in order, a block at a time, and so also reads a rank that is spooled.
func EachBlock(ctx context.Context, r *trace.Rank, visit func(block *trace.Rank) error) error {
	for first := 0; first < r.Len() && ctx.Err() == nil; first += column.GroupRows {
		block, err := store.Derive(r, []store.Span{{First: first, End: min(first+column.GroupRows, r.Len())}})
		if err != nil {
			return err
		}
		if err := visit(block); err != nil {
			return err
		}
	}
	return ctx.Err()
}
