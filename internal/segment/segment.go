// Package segment takes a long run a stretch of time after another, so that only one need be in memory.
//
// A segment ends at a collective that joins all ranks, where no message, request or other collective is
// under way. It then matches by itself just as it does in the whole run, and all of it comes before all of the next.
// A short run is one segment, and so is the rest of any run from where it has no such point.
package segment

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// UsualEvents returns how many events a segment of a run should have: enough that each rank's part is worth reading.
func UsualEvents(t *trace.Trace) int {
	const fewest, onEachRank = 1 << 18, 1 << 11
	return max(fewest, onEachRank*len(t.Ranks()))
}

// Visitor is told of a run's segments, in order. Any of its fields may be left out.
type Visitor struct {
	// Build makes the graphs, in the place of graphdata.Build with no options.
	Build func(context.Context, *trace.Trace) (*graphdata.Graph, error)
	// Visit gets the graph of each segment.
	Visit func(ctx context.Context, g *graphdata.Graph, last bool) error
	// Keeps reports whether one between the first and the last belongs in the excerpt.
	Keeps func(context.Context, *graphdata.Graph) (bool, error)
}

// Overflows keeps the segments whose sizes add up to too much, so that the excerpt shows that.
func Overflows(_ context.Context, g *graphdata.Graph) (bool, error) { return g.SizesOverflow(), nil }

// Walked is a run that has been cut into segments.
type Walked struct {
	// Excerpt is the graph of the first segment, the last, and those that the visitor keeps.
	// Whatever does not match is in the last, so it has all of the run's Problems.
	Excerpt *graphdata.Graph
	// ReachesOn means that a stretch has to do with the one after it, and so was cut in a wrong place.
	ReachesOn bool
	*walker
}

// Walk takes a trace in segments of up to about so many events, where the run allows.
func Walk(ctx context.Context, t *trace.Trace, events int, v Visitor) (*Walked, error) {
	return Stretch{Trace: t}.Walk(ctx, events, v)
}

// Stretch is a run, or a part of its time that begins and ends where a segment can.
type Stretch struct {
	Trace *trace.Trace
	// Resumes and GoesOn are as for a Segment.
	Resumes, GoesOn bool
}

// Walk is as for a whole run. It leaves out the meeting that the stretch resumes.
func (s Stretch) Walk(ctx context.Context, events int, v Visitor) (*Walked, error) {
	t := s.Trace
	w := &walker{Stretch: s, build: v.Build, from: make([]place, len(t.Ranks())), kept: make([][]store.Span, len(t.Ranks()))}
	if s.Resumes {
		w.from, w.done = slices.Repeat([]place{{1, 1}}, len(w.from)), len(w.from)
	}
	meter := progress.From(ctx)
	meter.Expect(int64(t.Len()), progress.Events)
	ctx = progress.With(ctx, nil)
	g, cut, err := w.next(ctx, events)
	for err == nil && cut != nil {
		// The next segment is matched while this one is visited.
		current, spans := g, w.spansTo(cut)
		keep := len(w.cuts) == 0
		w.cuts = append(w.cuts, cut)
		w.from, w.done = cut, w.done+current.Trace().Len()
		err = pool.Each(ctx, 2, func(task int) (err error) {
			if task == 0 {
				keep, err = v.visit(ctx, current, keep)
			} else {
				g, cut, err = w.next(ctx, events)
			}
			return err
		})
		if keep {
			w.keep(spans)
		}
		meter.Add(int64(current.Trace().Len()))
	}
	w.release()
	if err == nil && v.Visit != nil {
		err = v.Visit(ctx, g, true)
	}
	reachesOn := err == nil && s.GoesOn && !isClosed(g)
	if err == nil && len(w.cuts) > 0 {
		w.keep(w.spansTo(w.ends()))
		g, err = w.match(ctx, w.kept)
	}
	if err != nil {
		return nil, err
	}
	return &Walked{g, reachesOn, w}, nil
}

// visit takes a segment that is not the last, and reports whether to keep it.
func (v *Visitor) visit(ctx context.Context, g *graphdata.Graph, first bool) (keep bool, err error) {
	if v.Visit != nil {
		err = v.Visit(ctx, g, false)
	}
	if err != nil || first || v.Keeps == nil {
		return first, err
	}
	return v.Keeps(ctx, g)
}

type walker struct {
	Stretch
	build func(context.Context, *trace.Trace) (*graphdata.Graph, error)
	// from is where the next segment begins on each rank, and done counts the events before that.
	from []place
	done int
	cuts [][]place      // the ends of the segments so far
	kept [][]store.Span // by rank
}

// next returns the graph of the next segment, and where that ends, or nil for the last.
func (w *walker) next(ctx context.Context, events int) (*graphdata.Graph, []place, error) {
	// Growing fast bounds the time that is lost on a run that cannot be cut.
	const growth = 4
	for ; events < w.Trace.Len()-w.done && canCut(w.Trace); events *= growth {
		cut, err := findCut(ctx, w.Trace, w.from, events)
		if err != nil {
			return nil, nil, err
		}
		if cut == nil {
			continue
		}
		g, err := w.match(ctx, w.spansTo(cut))
		if err != nil || isClosed(g) {
			return g, cut, err
		}
	}
	g, err := w.match(ctx, w.spansTo(w.ends()))
	return g, nil, err
}

func (w *walker) ends() []place {
	ends := make([]place, len(w.from))
	for i, r := range w.Trace.Ranks() {
		ends[i].events = r.Len()
	}
	return ends
}

func (w *walker) spansTo(cut []place) [][]store.Span {
	spans := make([][]store.Span, len(cut))
	for i := range cut {
		spans[i] = []store.Span{{First: w.from[i].events, End: cut[i].events}}
	}
	return spans
}

func (w *walker) keep(segment [][]store.Span) {
	for i, spans := range w.kept {
		span := segment[i][0]
		if n := len(spans); n > 0 && spans[n-1].End == span.First {
			spans[n-1].End = span.End
			continue
		}
		w.kept[i] = append(spans, span)
	}
}

// release frees the events that the search for cuts has loaded.
func (w *walker) release() {
	for _, r := range w.Trace.Ranks() {
		_ = store.Of(r).Events.Hold(0, 0) // it reads nothing
	}
}

func (w *walker) load(ctx context.Context, spans [][]store.Span) (*trace.Trace, error) {
	ranks := make([]*trace.Rank, len(spans))
	err := pool.Each(ctx, len(ranks), func(i int) (err error) {
		ranks[i], err = store.Derive(w.Trace.Ranks()[i], spans[i])
		return err
	})
	if err != nil || slices.Equal(ranks, w.Trace.Ranks()) {
		return w.Trace, err
	}
	return store.Derive(w.Trace, ranks)
}

func (w *walker) match(ctx context.Context, spans [][]store.Span) (*graphdata.Graph, error) {
	t, err := w.load(ctx, spans)
	if err != nil {
		return nil, err
	}
	return w.graphOf(ctx, t)
}

func (w *walker) graphOf(ctx context.Context, t *trace.Trace) (*graphdata.Graph, error) {
	if w.build != nil {
		return w.build(ctx, t)
	}
	return graphdata.Build(ctx, t, graphdata.Options{})
}
