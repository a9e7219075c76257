package compress_test

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// compareSegmentsWithWhole reports whether the run was cut.
func compareSegmentsWithWhole(t interface{ Fatalf(string, ...any) }, whole, run *trace.Trace, events int, options ...graph.Option) bool {
	ctx := context.Background()
	want := tracetest.Must(compress.Outline(ctx, tracetest.Must(graph.Build(ctx, whole, options...))))
	got := tracetest.Must(compress.OutlineInSegments(ctx, run, events, options))
	same := func(what string, got, want any) {
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s in segments of %d events:\n%+v\nand of the whole:\n%+v", what, events, got, want)
		}
	}
	same("the parts", got.Parts(), want.Parts())
	for s := range want.Steps() {
		same("a step", []any{got.Step(s.ID).Totals, got.Step(s.ID)}, []any{s.Totals, s})
	}
	same("the edges", slices.Collect(got.Edges()), slices.Collect(want.Edges()))
	same("the rest", []any{got.Elapsed(), got.Topology(), got.Execution().Complete()}, []any{want.Elapsed(), want.Topology(), want.Execution().Complete()})
	return got.Execution().Len() < want.Execution().Len()
}

func TestSegmentsOfRandomRunsGiveTheOutlineOfTheWhole(t *testing.T) {
	cut := 0
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Window(t, tracetest.Rounds(t))
		options := rapid.SampledFrom([][]graph.Option{nil, {graph.AllEvents()}, {graph.CollectiveEdges(graph.Clique)}}).Draw(t, "options")
		if compareSegmentsWithWhole(t, run, run, 1+run.Len()/rapid.IntRange(2, 20).Draw(t, "segments"), options...) {
			cut++
		}
	})
	if cut == 0 {
		t.Error("no run was cut")
	}
}

func TestSegmentsOfRealRunsGiveTheOutlineOfTheWhole(t *testing.T) {
	patterns := []string{"traces/recorded/*.tcz", "traces/dumpi/*/[hlmns]*", "traces/otf2/public/[a-z]*-*", "traces/simgrid/*-[48]"}
	if testing.Short() {
		patterns = []string{"traces/recorded/lammps-melt-4-*.tcz"}
	}
	for _, pattern := range patterns {
		for _, path := range sharedtest.Glob(t, pattern) {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				whole := tracetest.Open(t, path).Trace()
				compareSegmentsWithWhole(t, whole, tracetest.OpenSpooled(t, path), 1+whole.Len()/12)
			})
		}
	}
}

func TestSegmentsCorrectTheClocksAsTheWholeDoes(t *testing.T) {
	plain := tracetest.Open(t, sharedtest.Path(t, "traces/recorded/lammps-melt-8-long.tcz"))
	ranks := make([][]trace.Event, plain.WorldSize())
	for i, r := range plain.Trace().Ranks() {
		skewed := func(at time.Duration) time.Duration { return at + time.Duration(i)*(3*time.Millisecond+at/50_000) }
		for _, e := range r.Events() {
			e.Start, e.End = skewed(e.Start), skewed(e.End)
			ranks[i] = append(ranks[i], e)
		}
	}
	run := tracetest.Must(tracetest.Build(trace.Selection{}, ranks, plain.Trace().Comms()...))
	if !compareSegmentsWithWhole(t, run, run, run.Len()/9) {
		t.Fatal("the run was not cut")
	}
	got := tracetest.Must(compress.OutlineInSegments(t.Context(), run, run.Len()/9, nil))
	want := tracetest.Must(compress.Outline(t.Context(), plain))
	if got, want := got.Sum(0, got.Len()).Wait, want.Sum(0, want.Len()).Wait; (got - want).Abs() > want/10 {
		t.Errorf("the ranks wait for %v, and with true clocks for %v", got, want)
	}
}

func TestAWindowIsCutTooEvenOnceItIsStored(t *testing.T) {
	path := sharedtest.Path(t, "traces/recorded/lammps-melt-8-long.tcz")
	selection := ingest.Select(tracetest.MiddleOf(tracetest.Open(t, path).Trace()))
	window, stored := tracetest.Must(ingest.Open(t.Context(), path, selection)), t.TempDir()
	tracetest.Must(0, trace.WriteCSV(t.Context(), stored, tracetest.OpenSpooled(t, path, selection)))
	for _, run := range []*trace.Trace{tracetest.OpenSpooled(t, path, selection), tracetest.OpenSpooled(t, stored)} {
		if !compareSegmentsWithWhole(t, window, run, window.Len()/9) {
			t.Error("the window was not cut")
		}
	}
}
