package record

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/trace"
)

// cache is shared by the tests, which so compile one recorder for each MPI.
var cache string

func TestMain(m *testing.M) {
	cache = must(os.MkdirTemp("", "tracecomp-test-"))
	defer os.RemoveAll(cache)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recording is a job that runs in a folder of its own, and records into "trace" there.
type recording struct {
	*exec.Cmd
	output *mpitest.Printed
	folder string
}

func start(t *testing.T, m mpitest.MPI, ranks int, program ...string) *recording {
	t.Helper()
	r := &recording{Cmd: m.Command(t, ranks, program...)}
	r.Dir, r.output = t.TempDir(), mpitest.Capture(r.Cmd)
	r.folder = must(Prepare(filepath.Join(r.Dir, "trace")))
	library, err := Build(t.Context(), Options{Cache: cache}, r.Args)
	if err != nil {
		t.Fatal(err)
	}
	words, environment := library.adapt(r.Args, r.folder)
	r.Args, r.Env = words, append(r.Env, environment...)
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Wait() })
	return r
}

func (r *recording) read() (*graph.Graph, *analyze.Report, error) {
	ctx := context.Background()
	t, err := ingest.Open(ctx, r.folder)
	if err != nil {
		return nil, nil, err
	}
	g := must(graph.Build(ctx, t))
	return g, must(analyze.Check(ctx, g)), nil
}

// finish demands a run that ends well, and a trace in which check finds nothing.
func (r *recording) finish(t *testing.T) *graph.Graph {
	t.Helper()
	if err := r.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, r.output)
	}
	g, report, err := r.read()
	if err != nil || len(report.Problems)+len(report.Remarks) > 0 {
		t.Fatalf("error %v, check %+v\n%s", err, report, r.output)
	}
	if summary := must(Tidy(t.Context(), r.folder)); summary.Ranks != g.Trace().WorldSize() || summary.WorldSize != summary.Ranks || summary.Unfinished > 0 {
		t.Errorf("the summary is %+v", summary)
	}
	if _, err := csv.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(r.folder, "rank-0.csv"))))).ReadAll(); err != nil {
		t.Errorf("the tidied file is not plain CSV: %v", err)
	}
	return g
}

// expectTruth compares the messages with those that the program itself wrote down.
func (r *recording) expectTruth(t *testing.T, messages []graph.Message) {
	t.Helper()
	got := []string{"src,dst,tag,bytes"}
	for _, m := range messages {
		got = append(got, fmt.Sprintf("%d,%d,%d,%d", m.Source, m.Dest, m.Tag, m.Bytes))
	}
	want := strings.Fields(string(must(os.ReadFile(filepath.Join(r.Dir, "truth.csv")))))
	if !slices.Equal(got, want) || len(want) < 2 {
		t.Errorf("recorded %.2000s\nand the truth is %.2000s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestMessagesEqualTheTruth(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		program := m.Compile(t, "hard_cases.c")
		for _, argument := range []string{"", "ambiguous"} {
			r := start(t, m, 4, program, argument)
			g := r.finish(t)
			r.expectTruth(t, slices.Collect(g.Messages()))
			for message := range g.Messages() {
				if got := g.Event(message.Recv).Bytes; got != message.Bytes {
					t.Errorf("%+v was received as %d bytes", message, got)
				}
			}
		}
	})
}

func TestFortranBindings(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		for _, binding := range []string{"-DHEADER", "-DMODULE", "-DF08"} {
			r := start(t, m, 3, m.Compile(t, "messages.F90", binding, "-fallow-argument-mismatch"))
			g := r.finish(t)
			r.expectTruth(t, slices.Collect(g.Messages()))
			for _, e := range g.Trace().Rank(1).Events() {
				if !strings.HasPrefix(e.Site, "messages+0x") {
					t.Fatalf("%s: %s was called from %q", binding, e.Function, e.Site)
				}
			}
		}
	})
}

func TestThreads(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		r := start(t, m, 2, m.Compile(t, "threads.c", "-pthread"), "200")
		// The program lists a rank's messages thread by thread.
		r.expectTruth(t, slices.SortedStableFunc(r.finish(t).Messages(), func(a, b graph.Message) int {
			return cmp.Or(a.Dest-b.Dest, a.Tag-b.Tag)
		}))
	})
}

func TestRareCalls(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		r := start(t, m, 4, m.Compile(t, "rare_calls.c"))
		g := r.finish(t)
		r.expectTruth(t, slices.Collect(g.Messages()))
		var got []string
		for _, e := range g.Trace().Rank(1).Events() {
			if e.Kind == trace.Collective || e.Function == "MPI_Put" {
				got = append(got, strings.TrimSuffix(fmt.Sprintf("%s:%d@%d", e.Function[len("MPI_"):], e.Bytes, e.Peer), fmt.Sprint("@", trace.NoPeer)))
			}
		}
		want := "Bcast:4@1 Gather:4@2 Allgatherv:16 Gatherv:16@1 Scatterv:16@3 Alltoall:96 Alltoallv:80 Alltoallw:80 Reduce_scatter:80 " +
			"Reduce_scatter_block:64 Exscan:40 Neighbor_allgather:24 Ineighbor_alltoall:48 Ibcast:56@2 Ibarrier:0 Put:16"
		if m == mpitest.MPICH {
			want += " Start:4 Start:4"
		}
		if strings.Join(got, " ") != want {
			t.Errorf("rank 1 has\n%s\nand should have\n%s", strings.Join(got, " "), want)
		}
		if !slices.ContainsFunc(g.Trace().Comms(), func(c trace.Comm) bool { return fmt.Sprint(c.Members, c.Remote) == "[0 1] [2 3]" }) {
			t.Errorf("no intercommunicator among %v", g.Trace().Comms())
		}
	})
}

func TestLoopsAndRanksRepeatExactly(t *testing.T) {
	const rowsAnIteration = 4 + 4 + 8 + 1
	mpitest.Each(t, func(t *testing.T, m mpitest.MPI) {
		recorded := start(t, m, 2, m.Compile(t, "halo.c"), "20").finish(t).Trace()
		for _, rank := range recorded.Ranks() {
			if rank.Len() != 2+20*rowsAnIteration {
				t.Fatalf("rank %d has %d events", rank.Number(), rank.Len())
			}
			for i := 1; i < rank.Len()-1; i++ {
				got, want := rank.Event(i), recorded.Rank(0).Event(1+(i-1)%rowsAnIteration)
				if got.Peer >= 0 {
					got.Peer ^= rank.Number()
				}
				if got.Start, got.End = want.Start, want.End; got != want {
					t.Fatalf("rank %d, event %d is %+v, and first was %+v", rank.Number(), i, got, want)
				}
			}
		}
	})
}

func TestFailedPollsAreCounted(t *testing.T) {
	m := mpitest.OpenMPI
	rank := start(t, m, 1, m.Compile(t, "trouble.cpp"), "polls").finish(t).Trace().Rank(0)
	calls := map[string]int{}
	for _, e := range rank.Events() {
		calls[e.Function+" "+e.Status.String()] += e.Repeat
	}
	if rank.Len() > 50 || calls["MPI_Test failed"] != 10000 || calls["MPI_Test "] != 10000 || calls["MPI_Iprobe failed"] != 20000 {
		t.Errorf("%d events stand for %v", rank.Len(), calls)
	}
}
