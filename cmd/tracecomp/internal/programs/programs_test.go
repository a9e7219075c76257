package programs

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// graphOf takes the trace through its files, as a user's does.
func graphOf(t *testing.T, outcome Outcome) *graph.Graph {
	t.Helper()
	folder := t.TempDir()
	if err := trace.WriteCSV(t.Context(), folder, outcome.Trace); err != nil {
		t.Fatal(err)
	}
	return must(graph.Build(t.Context(), must(ingest.Open(t.Context(), folder))))
}

func TestGraphEqualsTheRuntimesRecord(t *testing.T) {
	sharedtest.Long(t)
	for _, p := range All {
		algorithms := p.Algorithms
		if algorithms == nil {
			algorithms = []string{""}
		}
		for _, algorithm := range algorithms {
			for i, ranks := range []int{1, 2, 5, 13} {
				for _, tracing := range []mpi.Tracing{mpi.TraceCalls, mpi.TraceInternals} {
					t.Run(fmt.Sprint(p.Name, "/", algorithm, "/", ranks, "/", tracing), func(t *testing.T) {
						s := Settings{Algorithm: algorithm, Count: p.Count, Iterations: 2, Root: ranks / 2, Op: []string{"", "min", "max", "sum"}[i]}
						checkProgram(t, &p, mpi.Config{Ranks: ranks, Seed: uint64(i), Tracing: tracing, Matches: true}, s)
					})
				}
			}
		}
	}
}

func checkProgram(t *testing.T, p *Program, config mpi.Config, s Settings) {
	outcome, err := p.Run(t.Context(), mpi.Run, config, s)
	stuck := p.Name == "deadlock"
	if stuck && !errors.Is(err, mpi.ErrDeadlock) || !stuck && err != nil {
		t.Fatal(err)
	}
	g := graphOf(t, outcome)
	var matches []mpi.Match
	for m := range g.Messages() {
		_, send := g.Locate(m.Send)
		_, receive := g.Locate(m.Recv)
		matches = append(matches, mpi.Match{Sender: m.Source, SendEvent: send, Receiver: m.Dest, ReceiveEvent: receive})
	}
	if !slices.Equal(matches, outcome.Matches) {
		t.Errorf("the graph has %v, and the runtime %v", matches, outcome.Matches)
	}
	if config.Tracing == mpi.TraceInternals && int64(len(matches)) != outcome.Messages {
		t.Errorf("the graph has %d messages of %d", len(matches), outcome.Messages)
	}
	problems := must(analyze.Check(t.Context(), g)).Problems
	if stuck != (len(problems) > 0) || stuck && problems[0].Kind != graph.WaitCycle {
		t.Errorf("check found %+v", problems)
	}
}

func TestNTSLSendsWhatSimGridSent(t *testing.T) {
	p := must(Find("reduce"))
	for name, s := range map[string]Settings{
		"root0": {Count: p.Count}, "root3": {Root: 3, Count: 5000},
		"root3-4096": {Root: 3, Count: 4096}, "root3-1000": {Root: 3, Count: 1000},
	} {
		want := string(must(os.ReadFile(sharedtest.Path(t, "traces/simgrid/ntsl/messages-"+name+".csv"))))
		s.Algorithm, s.Iterations = "ntsl", p.Iterations
		got := "src,dst,bytes\n"
		for _, r := range must(p.Run(t.Context(), mpi.Run, mpi.Config{Ranks: 5, Tracing: mpi.TraceInternals}, s)).Trace.Ranks() {
			for _, e := range r.Events() {
				if e.Kind == trace.Send {
					got += fmt.Sprintf("%d,%d,%d\n", r.Number(), e.Peer, e.Bytes)
				}
			}
		}
		if got != want {
			t.Errorf("%s: sent\n%s\nand SimGrid\n%s", name, got, want)
		}
	}
}

// A rank that reduces by another operation stands in for a faulty algorithm.
func TestWrongResultIsNoticed(t *testing.T) {
	for _, tc := range [][2]string{{"reduce", "ntsl"}, {"allreduce", "ring"}, {"allreduce", "hybrid"}, {"reduce-scatter", "ring"}} {
		p := *must(Find(tc[0]))
		honest := p.rank
		p.rank = func(j *job, c *mpi.Comm) error {
			if c.Rank() == 1 {
				j = &job{Settings: j.Settings, expected: j.expected}
				j.Op = "max"
			}
			return honest(j, c)
		}
		_, err := p.Run(t.Context(), mpi.Run, mpi.Config{Ranks: 3}, Settings{Algorithm: tc[1], Count: p.Count, Iterations: 1})
		if err == nil || !strings.Contains(err.Error(), "wrong result") {
			t.Errorf("%v: %v", tc, err)
		}
	}
}

func BenchmarkHalo(b *testing.B) {
	var calls int64
	for b.Loop() {
		outcome := must(All[0].Run(b.Context(), mpi.Run, mpi.Config{Ranks: 64}, Settings{Count: All[0].Count, Iterations: 1000}))
		if err := trace.WriteCSV(b.Context(), b.TempDir(), outcome.Trace); err != nil {
			b.Fatal(err)
		}
		calls += outcome.Calls
	}
	b.ReportMetric(float64(calls)/b.Elapsed().Seconds(), "calls/s")
}
