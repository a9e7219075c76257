package segment

import (
	"context"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Segment is one that can be worked on without those before it.
type Segment struct {
	*graphdata.Graph
	// Resumes means that each rank's first event is the meeting that ended the segment before.
	Resumes bool
	// GoesOn means that another segment follows.
	GoesOn bool
}

// mostAtOnce segments are revisited at the same time. That hides their serial parts, and more would cost memory.
const mostAtOnce = 2

// IsWhole reports whether the run is one segment, and so the excerpt is all of it.
func (w *Walked) IsWhole() bool { return len(w.cuts) == 0 }

// Revisit matches the segments again. It visits them in no fixed order, and several at a time.
// The nil Walked has none.
func (w *Walked) Revisit(ctx context.Context, visit func(context.Context, Segment) error) error {
	if w == nil {
		return nil
	}
	meter := progress.From(ctx)
	meter.Expect(int64(w.Trace.Len()), progress.Events)
	ctx = progress.With(ctx, nil)
	defer w.release()
	// Loading in order reads each spooled group once.
	var loading sync.Mutex
	next := 0
	loadNext := func() (int, *trace.Trace, error) {
		loading.Lock()
		defer loading.Unlock()
		next++
		t, err := w.reload(ctx, next-1)
		return next - 1, t, err
	}
	return pool.Each(pool.WithJobs(ctx, min(mostAtOnce, pool.Jobs(ctx))), len(w.cuts)+1, func(int) error {
		i, t, err := loadNext()
		if err != nil {
			return err
		}
		g, err := w.graphOf(ctx, t)
		if err != nil {
			return err
		}
		defer meter.Add(int64(t.Len()))
		return visit(ctx, Segment{g, i > 0 || w.Resumes, i < len(w.cuts) || w.GoesOn})
	})
}

// reload returns the events of a segment, with the meeting before it.
func (w *Walked) reload(ctx context.Context, segment int) (*trace.Trace, error) {
	spans := make([][]store.Span, len(w.Trace.Ranks()))
	err := pool.Each(ctx, len(spans), func(i int) error {
		r := w.Trace.Ranks()[i]
		span := store.Span{End: r.Len()}
		if segment > 0 {
			span.First = w.cuts[segment-1][i].events - 1
		}
		if segment < len(w.cuts) {
			span.End = w.cuts[segment][i].events
		}
		spans[i] = []store.Span{span}
		return store.Of(r).Events.Hold(span.First, span.End)
	})
	if err != nil {
		return nil, err
	}
	return w.load(ctx, spans)
}
