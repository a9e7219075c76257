package record

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/trace"
)

var cache = filepath.Join(mpitest.CacheHome(), "tracecomp")

var sampleRate = flag.Int("sample", 0, "take samples at this rate in every recording")

func TestMain(m *testing.M) {
	// The jobs mostly wait, for their launchers or for a hang to show.
	must(0, flag.Set("test.parallel", fmt.Sprint(max(4, runtime.GOMAXPROCS(0)/2))))
	m.Run()
}

// building keeps tests that run side by side from compiling the same recorder.
var building sync.Mutex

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
	binary bool
}

// setup is an MPI, and how to record under it.
type setup struct {
	mpitest.MPI
	Settings
}

// eachMPI runs a subtest under all four MPIs. Each family has one version write CSV, and the other the log.
func eachMPI(t *testing.T, test func(*testing.T, setup)) {
	t.Helper()
	mpitest.EachOf(t, mpitest.All, func(t *testing.T, m mpitest.MPI) {
		t.Parallel()
		test(t, setup{m, Settings{Binary: m == mpitest.OpenMPI5 || m == mpitest.MPICH}})
	})
}

// eachFormat runs a subtest for CSV and for the log, under the quickest MPI.
func eachFormat(t *testing.T, test func(*testing.T, setup)) {
	t.Helper()
	t.Run("csv", func(t *testing.T) { test(t, setup{MPI: mpitest.OpenMPI}) })
	t.Run("log", func(t *testing.T) { test(t, setup{mpitest.OpenMPI, Settings{Binary: true}}) })
}

func start(t *testing.T, m setup, ranks int, program ...string) *recording {
	t.Helper()
	return startJob(t, m.Command(t, ranks, program...), m.Settings)
}

func startJob(t *testing.T, job *exec.Cmd, settings Settings) *recording {
	t.Helper()
	settings.SampleRate = cmp.Or(settings.SampleRate, *sampleRate)
	r := &recording{Cmd: job, binary: settings.Binary}
	r.Dir, r.output = t.TempDir(), mpitest.Capture(r.Cmd)
	r.folder = must(Prepare(filepath.Join(r.Dir, "trace"), settings))
	options, isWatched := Options{Cache: cache}, isSanitized(t, job)
	if isWatched {
		options.flags = sanitizers
	}
	building.Lock()
	library, err := Build(t.Context(), options, r.Args)
	building.Unlock()
	if err != nil {
		t.Fatal(err)
	}
	words, environment, err := library.adapt(r.Args, r.folder)
	if err != nil {
		t.Fatal(err)
	}
	r.Args, r.Env = words, append(r.Environ(), environment...)
	if isWatched {
		watch(t, job, library)
	}
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Wait() })
	return r
}

// Wait waits for the launcher. One that fails may return while its ranks still die, so it then waits for those too.
func (r *recording) Wait() error {
	wasWaitedFor := r.ProcessState != nil
	err := r.Cmd.Wait()
	for deadline := time.Now().Add(20 * time.Second); err != nil && !wasWaitedFor && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if _, report, failure := r.read(); failure != nil || report.Verdict != analyze.Running {
			break
		}
	}
	return err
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

// complete demands a run that ends well, and returns its finished trace.
func (r *recording) complete(t *testing.T) (*graph.Graph, *analyze.Report) {
	t.Helper()
	if err := r.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, r.output)
	}
	before, _, err := r.read()
	if err != nil {
		t.Fatalf("%v\n%s", err, r.output)
	}
	summary := must(Finish(t.Context(), r.folder, time.Time{}, time.Minute))[0]
	if summary.Ranks != before.Trace().WorldSize() || summary.WorldSize != summary.Ranks || summary.Unfinished > 0 {
		t.Errorf("the summary is %+v", summary)
	}
	if left := must(filepath.Glob(filepath.Join(r.Dir, ".*"))); must(os.Stat(r.folder)).IsDir() == r.binary || len(left) > 0 {
		t.Errorf("the trace has the wrong form, or %v is left", left)
	}
	if !r.binary {
		must(csv.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(r.folder, "rank-0.csv"))))).ReadAll())
	}
	g, report, err := r.read()
	if err != nil || g.Trace().Len() != before.Trace().Len() || !bytes.Equal(must(g.Trace().Manifest()), must(before.Trace().Manifest())) {
		t.Fatalf("finishing changed the trace: %v", err)
	}
	return g, report
}

// finish is complete for a trace in which check must find nothing.
func (r *recording) finish(t *testing.T) *graph.Graph {
	t.Helper()
	g, report := r.complete(t)
	if len(report.Problems)+len(report.Remarks) > 0 {
		t.Fatalf("check says %+v\n%s", report, r.output)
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
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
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
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		for _, binding := range []string{"-DHEADER", "-DMODULE", "-DF08"} {
			if m.MPI == mpitest.MPICH5 && binding != "-DHEADER" {
				continue // its modules are for a later gfortran than Debian's
			}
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
	eachMPI(t, func(t *testing.T, m setup) {
		r := start(t, m, 2, m.Compile(t, "threads.c", "-pthread"), "200")
		// The program lists a rank's messages thread by thread.
		r.expectTruth(t, slices.SortedStableFunc(r.finish(t).Messages(), func(a, b graph.Message) int {
			return cmp.Or(a.Dest-b.Dest, a.Tag-b.Tag)
		}))
	})
}

func TestRareCalls(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		r := start(t, m, 4, m.Compile(t, "rare_calls.c"))
		g, report := r.complete(t)
		if slices.ContainsFunc(report.Problems, func(p graph.Problem) bool { return p.Kind != "failed_call" }) {
			t.Errorf("beside the refused calls, check finds %+v", report.Problems)
		}
		r.expectTruth(t, slices.Collect(g.Messages()))
		var got []string
		for _, e := range g.Trace().Rank(1).Events() {
			if e.Kind == trace.Collective || e.Function == "MPI_Put" {
				got = append(got, strings.TrimSuffix(fmt.Sprintf("%s:%d@%d", e.Function[len("MPI_"):], e.Bytes, e.Peer), fmt.Sprint("@", trace.NoPeer)))
			}
		}
		want := "Bcast:4@1 Gather:4@2 Allgatherv:16 Gatherv:16@1 Scatterv:16@3 Alltoall:96 Alltoallv:80 Alltoallw:80 Reduce_scatter:80 " +
			"Reduce_scatter_block:64 Exscan:40 Neighbor_allgather:24 Ineighbor_alltoall:48 Ibcast:56@2 Ibarrier:0 Put:16@2"
		if !m.IsOpenMPI() {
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
	t.Parallel()
	const rowsAnIteration = 4 + 4 + 8 + 1
	eachMPI(t, func(t *testing.T, m setup) {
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
	eachFormat(t, func(t *testing.T, m setup) {
		rank := start(t, m, 1, m.Compile(t, "trouble.cpp"), "polls").finish(t).Trace().Rank(0)
		calls := map[string]int{}
		for _, e := range rank.Events() {
			calls[e.Function+" "+e.Status.String()] += e.Repeat
		}
		if rank.Len() > 50 || calls["MPI_Test failed"] != 10000 || calls["MPI_Test "] != 10000 || calls["MPI_Iprobe failed"] != 20000 {
			t.Errorf("%d events stand for %v", rank.Len(), calls)
		}
	})
}
