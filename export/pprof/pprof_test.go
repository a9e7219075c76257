package pprof_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/export/pprof"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// samplesOf writes a run's profile, reads it back, and spells out each sample.
func samplesOf(t *testing.T, g *graph.Graph) (samples []string) {
	t.Helper()
	var file bytes.Buffer
	if err := pprof.Write(t.Context(), &file, tracetest.Must(analyze.Profile(t.Context(), g))); err != nil {
		t.Fatal(err)
	}
	for _, s := range tracetest.Must(profile.Parse(&file)).Sample {
		var stack []string
		for _, l := range s.Location {
			stack = append(stack, strings.TrimSuffix(fmt.Sprintf("%s %s:%d", l.Line[0].Function.Name, l.Line[0].Function.Filename, l.Line[0].Line), " :0"))
		}
		samples = append(samples, fmt.Sprint(s.NumLabel["rank"], " ", strings.Join(stack, " < "), " ", s.Value))
	}
	return samples
}

func TestEachRankAndStackIsASample(t *testing.T) {
	got := samplesOf(t, tracetest.Graph(t, `rank,function,peer,start,end,site
0,init,,0,0,
0,send,1,0.000000004,0.000000005,"put(int, int), main"
1,init,,0,0,
1,recv,0,0.000000001,0.000000007,_ZN4Grid3getEv
`))
	// The values are calls, time, waiting, blame, work and critical path.
	want := []string{"[1] MPI_Recv < Grid::get [1 6 3 0 1 3]", "[0] MPI_Send < put(int, int) < main [1 1 0 3 4 4]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFramesHaveTheirSourceLines(t *testing.T) {
	b := trace.NewBuilder()
	b.DefineSite("app+0x10", []trace.Frame{{Function: "sync", File: "grid.c", Line: 31}, {Function: "main", File: "app.c", Line: 12}})
	tracetest.Must(0, b.Rank(0).Append(trace.Event{Function: "barrier", Start: 1, End: 3, Site: "app+0x10"}))
	got := samplesOf(t, tracetest.Must(graph.Build(t.Context(), tracetest.Must(b.Finish()))))
	if want := []string{"[0] MPI_Barrier < sync grid.c:31 < main app.c:12 [1 2 0 0 0 2]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func ExampleWrite() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this fails only if ctx ends
	p, err := analyze.Profile(ctx, g)
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := pprof.Write(ctx, &file, p); err != nil {
		log.Fatal(err)
	}
	written, _ := profile.Parse(&file)
	for _, column := range written.SampleType {
		fmt.Print(column.Type, ";")
	}
	// Output: calls;time;waiting;blame;work;critical_path;
}
