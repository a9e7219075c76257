package mpi_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/mpi"
)

// joinVariable makes this test binary a process of an MPI job, whose tests run over the real transport.
const joinVariable = "TRACECOMP_TEST_JOIN"

var (
	cluster *mpi.Cluster
	// runAnywhere is for tests that must pass on both transports.
	runAnywhere = mpi.Run
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	if os.Getenv(joinVariable) == "" {
		os.Exit(m.Run())
	}
	var err error
	if cluster, err = mpi.Join(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	runAnywhere = cluster.Run
	status := m.Run()
	cluster.Close()
	os.Exit(status)
}

func mustRun(t *testing.T, config mpi.Config, program func(*mpi.Comm) error) *mpi.Result {
	t.Helper()
	result, err := runAnywhere(t.Context(), config, program)
	if err != nil {
		t.Fatalf("%d ranks: %v", config.Ranks, err)
	}
	return result
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %v, want %v", what, got, want)
	}
	return nil
}

func expectAll[T comparable](what string, got, want []T) error {
	if !slices.Equal(got, want) {
		return fmt.Errorf("%s is %.200s, want %.200s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}

func problemsOf(t *testing.T, result *mpi.Result) (*graph.Graph, []graph.Problem) {
	t.Helper()
	g, err := graph.Build(t.Context(), result.Trace)
	if err != nil {
		t.Fatal(err)
	}
	report, err := analyze.Check(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	return g, report.Problems
}

// checkTrace demands a clean trace whose graph pairs sends and receives as the runtime did.
func checkTrace(t *testing.T, result *mpi.Result) {
	t.Helper()
	if cluster != nil && cluster.Process() != 0 {
		return
	}
	g, problems := problemsOf(t, result)
	if len(problems) > 0 {
		t.Fatalf("check found %+v", problems)
	}
	var matches []mpi.Match
	for m := range g.Messages() {
		_, send := g.Locate(m.Send)
		_, receive := g.Locate(m.Recv)
		matches = append(matches, mpi.Match{Sender: m.Source, SendEvent: send, Receiver: m.Dest, ReceiveEvent: receive})
	}
	if err := expectAll("the graph's list of messages", matches, result.Matches); err != nil {
		t.Fatal(err)
	}
}
