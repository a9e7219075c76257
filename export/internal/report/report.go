// Package report writes the HTML report as one file. The folder page has its
// templates and style, and the folder scripts its JavaScript modules.
//
// Whatever is a list or a table is written here as HTML. A link is an address
// such as "#view=timeline&call=3:120", and the scripts show what the address says.
package report

import (
	"context"
	"io"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// report is what the page shows.
type report struct {
	// Runs has two if there are Differences or a Comparison, and otherwise one.
	Runs        []*run
	Differences *differences
	Comparison  *comparison
}

// Write reports on one of the types of export.Graph.
func Write(ctx context.Context, w io.Writer, g any, names []string) error {
	graphs, err := withOtherRun(ctx, g)
	if err != nil {
		return err
	}
	return write(ctx, w, graphs, names, mostEvents)
}

// WriteComparison reports on the profiles of two runs.
func WriteComparison(ctx context.Context, w io.Writer, a, b *compress.Outlined, names []string) error {
	if store.Of(a).Waits == nil || store.Of(b).Waits == nil {
		return analyze.ErrNoTimes
	}
	return write(ctx, w, []any{a, b}, names, mostEvents)
}

// write takes the number of events that the timelines have room for.
func write(ctx context.Context, w io.Writer, graphs []any, names []string, room int) error {
	r := new(report)
	for i, g := range graphs {
		run := newRun(i, len(graphs), names)
		if err := run.analyse(ctx, g); err != nil {
			return err
		}
		r.Runs = append(r.Runs, run)
	}
	if marked := r.Runs[0].marked; marked != nil {
		r.Differences = listDifferences(marked.Difference(), r.Runs[0], r.Runs[1])
	} else if len(r.Runs) == 2 {
		r.Comparison = compare(r.Runs[0], r.Runs[1])
	}
	for _, run := range r.Runs {
		if err := run.pack(ctx, mostBytes/len(r.Runs), room/len(r.Runs)); err != nil {
			return err
		}
	}
	return writePage(w, "report.html", r)
}

// withOtherRun adds to a marked graph that of the run it was compared with.
func withOtherRun(ctx context.Context, g any) ([]any, error) {
	marked, compares := g.(*analyze.Marked)
	if !compares {
		return []any{g}, nil
	}
	a, b := marked.Difference().Runs()
	reversed, err := analyze.Diff(ctx, b, a)
	if err != nil {
		return nil, err
	}
	other, err := reversed.Marked(ctx)
	return []any{g, other}, err
}
