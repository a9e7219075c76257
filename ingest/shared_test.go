package ingest_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// expectation is an expected.json, which the format's own tools made.
type expectation struct {
	analyze.Stats
	FortranCalls map[string]int `json:"fortran_calls"`
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openGraph(t *testing.T, path string, opts ...ingest.Option) *graph.Graph {
	t.Helper()
	run, err := ingest.Open(t.Context(), path, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return must(graph.Build(t.Context(), run))
}

func statsOf(t *testing.T, g *graph.Graph) *analyze.Stats {
	t.Helper()
	return must(analyze.Summarize(t.Context(), must(compress.Collapse(t.Context(), g))))
}

// problemCounts returns the number of events or ranks with each kind of problem.
func problemCounts(t *testing.T, g *graph.Graph) map[graph.ProblemKind]int {
	t.Helper()
	counts := map[graph.ProblemKind]int{}
	for _, p := range must(analyze.Check(t.Context(), g)).Problems {
		t.Logf("%s: %s", p.Kind, p.Message)
		counts[p.Kind] += p.Count
	}
	return counts
}

func eachShared(t *testing.T, pattern string, test func(t *testing.T, folder string)) {
	t.Helper()
	for _, path := range sharedtest.Glob(t, filepath.Join("traces", pattern, "expected.json")) {
		folder := filepath.Dir(path)
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, folder) })
	}
}

func TestStatsEqualThoseOfTheFormatsOwnTools(t *testing.T) {
	for _, pattern := range []string{"dumpi/generated/*", "dumpi/public/*", "otf2/*/*", "simgrid/*"} {
		eachShared(t, pattern, func(t *testing.T, folder string) {
			var want expectation
			if err := json.Unmarshal(must(os.ReadFile(filepath.Join(folder, "expected.json"))), &want); err != nil {
				t.Fatal(err)
			}
			got := statsOf(t, openGraph(t, folder))
			if got.Ranks != want.Ranks || got.Messages != want.Messages || got.MessageBytes != want.MessageBytes {
				t.Errorf("%d ranks, %d messages, %d bytes; want %d, %d, %d",
					got.Ranks, got.Messages, got.MessageBytes, want.Ranks, want.Messages, want.MessageBytes)
			}
			if !slices.Equal(got.Pairs, want.Pairs) {
				t.Errorf("pairs are %v, want %v", got.Pairs, want.Pairs)
			}
			for name, n := range want.FortranCalls {
				stem := strings.Trim(strings.TrimPrefix(name, "mpi_"), "_")
				want.Calls["MPI_"+strings.ToUpper(stem[:1])+stem[1:]] += n
			}
			if !maps.Equal(got.Calls, want.Calls) {
				t.Errorf("calls are %v, want %v", got.Calls, want.Calls)
			}
		})
	}
}

func TestProblemsOfRealRuns(t *testing.T) {
	eachShared(t, "otf2/public/*", func(t *testing.T, folder string) {
		if got := problemCounts(t, openGraph(t, folder)); got[graph.UnmatchedSend]+got[graph.UnmatchedReceive] > 0 {
			t.Errorf("problems: %v", got)
		}
	})
	for _, pattern := range []string{"dumpi/generated/*", "dumpi/public/*", "otf2/synthetic/*", "otf2/generated/npb-[cm]g*", "simgrid/*-8"} {
		eachShared(t, pattern, func(t *testing.T, folder string) {
			got, want := problemCounts(t, openGraph(t, folder)), map[graph.ProblemKind]int{}
			switch filepath.Base(folder) {
			case "dumpi_testmpi":
				want[graph.UnmatchedSend], want[graph.PendingRequest] = 12, 12 // each rank never waits for its first three MPI_Isend
			case "hard_cases_ambiguous", "hard_cases_bare", "miniamr-8": // SimGrid does not name communicators
				want[graph.UncertainMatch] = max(got[graph.UncertainMatch], 1)
			}
			if !maps.Equal(got, want) {
				t.Errorf("problems are %v, want %v", got, want)
			}
		})
	}
}

// The program writes truth.csv from the payloads that it receives, in the order of their completions.
func TestMessagesEqualThoseThatTheProgramSaw(t *testing.T) {
	for _, name := range []string{"hard_cases", "hard_cases_mpich"} {
		folder := sharedtest.Path(t, "traces", "dumpi", "generated", name)
		g := openGraph(t, folder)
		got := [][]string{{"src", "dst", "tag", "bytes"}}
		for m := range g.Messages() {
			got = append(got, strings.Fields(fmt.Sprint(m.Source, m.Dest, m.Tag, m.Bytes)))
		}
		truth := strings.NewReader(string(must(os.ReadFile(filepath.Join(folder, "truth.csv")))))
		if want := must(csv.NewReader(truth).ReadAll()); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: messages are\n%v, want\n%v", name, got, want)
		}
	}
}

func TestEveryDUMPIFunctionDecodes(t *testing.T) {
	calls := statsOf(t, openGraph(t, sharedtest.Path(t, "traces", "dumpi", "synthetic", "every_function"))).Calls
	if len(calls) != 291 {
		t.Errorf("%d functions, want 291", len(calls))
	}
	for name, n := range calls {
		if n != 3 {
			t.Errorf("%d calls of %s, want one on each of 3 ranks", n, name)
		}
	}
}

func TestEZTraceGetsOneWarning(t *testing.T) {
	for _, name := range []string{"lulesh-8", "miniamr-8", "features-4"} {
		notes := openGraph(t, sharedtest.Path(t, "traces", "otf2", "generated", name)).Trace().Notes()
		warnings := slices.DeleteFunc(slices.Clone(notes), func(n trace.Note) bool { return n.Kind == trace.NoteSkipped })
		if len(warnings) != 1 || !strings.HasPrefix(warnings[0].Text, "EZTrace left out") {
			t.Errorf("%s: warnings are %v", name, warnings)
		}
	}
}
