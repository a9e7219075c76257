package analyze_test

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func compareSegmentsWithWhole(t interface{ Fatalf(string, ...any) }, whole *graph.Graph, run *trace.Trace, events int) {
	ctx := context.Background()
	same := func(what string, got, want any) {
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%s in segments of %d events:\n%+v\nand of the whole:\n%+v", what, events, got, want)
		}
	}
	same("check", tracetest.Must(analyze.CheckInSegments(ctx, run, events)), tracetest.Must(analyze.Check(ctx, whole)))
	survey := tracetest.Must(analyze.Survey(ctx, whole))
	same("survey", tracetest.Must(analyze.SurveyInSegments(ctx, run, events)), survey)
	for _, options := range [][]graph.Option{nil, {graph.AllEvents()}} {
		stats, report, err := analyze.SummarizeInSegments(ctx, run, events, options)
		if err != nil {
			t.Fatalf("%v", err)
		}
		c := tracetest.Must(compress.Collapse(ctx, tracetest.Must(graph.Build(ctx, whole.Trace(), options...))))
		same("stats", stats, tracetest.Must(analyze.Summarize(ctx, c)))
		same("the survey of stats", report, survey)
		folded := tracetest.Must(compress.Fold(ctx, c))
		same("the folded size", [2]int{stats.FoldedNodes, stats.Lanes}, [2]int{folded.Len(), len(folded.Lanes())})
	}
}

func TestSegmentsOfRandomRunsGiveTheResultsOfTheWhole(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Window(t, tracetest.Rounds(t))
		whole := tracetest.Must(graph.Build(context.Background(), run))
		compareSegmentsWithWhole(t, whole, run, 1+run.Len()/rapid.IntRange(2, 20).Draw(t, "segments"))
	})
}

func TestSegmentsOfRealRunsGiveTheResultsOfTheWhole(t *testing.T) {
	patterns := []string{"traces/recorded/*.tcz", "faults/traces/[a-hi-mstuw]*", "traces/dumpi/*/[hlmns]*", "traces/otf2/public/[a-z]*-*", "traces/simgrid/*-[48]"}
	if testing.Short() {
		patterns = []string{"traces/recorded/lammps-melt-4-*.tcz"}
	}
	var paths []string
	for _, pattern := range patterns {
		paths = slices.Concat(paths, sharedtest.Glob(t, pattern))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			whole := tracetest.Open(t, path)
			compareSegmentsWithWhole(t, whole, tracetest.OpenSpooled(t, path), 1+whole.Trace().Len()/12)
		})
	}
}

func TestSegmentsOfRealWindowsGiveTheResultsOfTheWhole(t *testing.T) {
	for _, path := range sharedtest.Glob(t, "traces/recorded/[gl]*-8*.tcz") {
		window := ingest.Select(tracetest.MiddleOf(tracetest.Open(t, path).Trace()))
		whole := tracetest.Must(graph.Build(t.Context(), tracetest.Must(ingest.Open(t.Context(), path, window))))
		compareSegmentsWithWhole(t, whole, tracetest.OpenSpooled(t, path, window), 1+whole.Trace().Len()/12)
		if testing.Short() {
			break
		}
	}
}
