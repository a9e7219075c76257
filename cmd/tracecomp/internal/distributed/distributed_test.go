package distributed_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/cmd/tracecomp/internal/distributed"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

var ctx = context.Background()

// runOn does a job on the runtime's virtual processes, and returns the problems by kind.
func runOn(processes int, job distributed.Job) (counts map[graph.ProblemKind]int, outcome distributed.Outcome, err error) {
	job.Review = func(r *analyze.Report) error { counts = countByKind(r.Problems); return nil }
	_, err = mpi.Run(ctx, mpi.Config{Ranks: processes, Tracing: mpi.TraceNothing}, func(c *mpi.Comm) error {
		own, err := distributed.Do(ctx, c, job)
		if c.Rank() == 0 {
			outcome = own
		}
		return err
	})
	return counts, outcome, err
}

// countByKind leaves out mismatches, of which one process counts an absent rank's later ones too.
func countByKind(problems []graph.Problem) map[graph.ProblemKind]int {
	counts := map[graph.ProblemKind]int{}
	for _, p := range problems {
		if p.Kind != graph.CollectiveMismatch {
			counts[p.Kind] += p.Count
		}
	}
	return counts
}

func graphOf(t tracetest.T, job distributed.Job) *graph.Graph {
	options := []graph.Option{graph.CollectiveEdges(job.Shape)}
	if job.AllEvents {
		options = append(options, graph.AllEvents())
	}
	return tracetest.Open(t, job.Input, options...)
}

func checkEqualsOneProcess(t tracetest.T, processes int, job distributed.Job) {
	t.Helper()
	g := graphOf(t, job)
	var want bytes.Buffer
	tracetest.Must(0, job.Export(ctx, &want, tracetest.Must(compress.Collapse(ctx, g))))
	counts, _, err := runOn(processes, job)
	if err != nil {
		t.Fatal(err)
	}
	got, wanted := strings.Split(string(tracetest.Must(os.ReadFile(job.Output))), "\n"), strings.Split(want.String(), "\n")
	for i, line := range got {
		if i == len(wanted) || line != wanted[i] || len(got) < len(wanted) && i == len(got)-1 {
			t.Fatal(fmt.Sprintf("%s on %d processes, line %d:\n%s\nwant\n%s", job.Input, processes, i+1, line, wanted[min(i, len(wanted)-1)]))
		}
	}
	if !maps.Equal(counts, countByKind(g.Problems())) {
		t.Fatal(fmt.Sprintf("%s: the problems are %v, want %v", job.Input, counts, countByKind(g.Problems())))
	}

	job.Task = distributed.Count
	_, outcome, err := runOn(processes, job)
	if err != nil {
		t.Fatal(err)
	}
	stats := tracetest.Must(analyze.Summarize(ctx, tracetest.Must(compress.Collapse(ctx, g))))
	if got, want := tracetest.Must(json.Marshal(outcome.Stats)), tracetest.Must(json.Marshal(stats)); !bytes.Equal(got, want) {
		t.Fatal(fmt.Sprintf("%s on %d processes has the statistics\n%s\nwant\n%s", job.Input, processes, got, want))
	}
}

func checkOutline(t tracetest.T, processes int, job distributed.Job) {
	t.Helper()
	job.Task = distributed.Outline
	_, outcome, err := runOn(processes, job)
	if err != nil {
		t.Fatal(err)
	}
	describe := func(o *compress.Outlined) string {
		var text strings.Builder
		tracetest.Must(0, export.DOT(ctx, &text, o))
		return fmt.Sprintln(text.String(), slices.Collect(o.Steps()), o.Elapsed(), o.Topology())
	}
	want := tracetest.Must(compress.Outline(ctx, graphOf(t, job)))
	if describe(outcome.Outline) != describe(want) || !reflect.DeepEqual(slices.Collect(outcome.Outline.Steps()), slices.Collect(want.Steps())) {
		t.Fatal(fmt.Sprintf("%s on %d processes has the outline\n%s\nwant\n%s", job.Input, processes, describe(outcome.Outline), describe(want)))
	}
}

func checkArchive(t tracetest.T, processes int, job distributed.Job) {
	t.Helper()
	job.Task = distributed.Pack
	if _, _, err := runOn(processes, job); err != nil {
		t.Fatal(err)
	}
	var want bytes.Buffer
	run := graphOf(t, job).Trace()
	tracetest.Must(0, archive.Write(ctx, &want, run))
	if !bytes.Equal(tracetest.Must(os.ReadFile(job.Output)), want.Bytes()) {
		got := tracetest.Must(tracetest.Open(t, job.Output).Trace().Manifest())
		t.Fatal(fmt.Sprintf("%s on %d processes gives another archive, with\n%s\nwant\n%s", job.Input, processes, got, tracetest.Must(run.Manifest())))
	}
}

// damage does to a run what crashes, tracers and faulty programs do.
func damage(t *rapid.T, ranks [][]trace.Event) {
	for range rapid.IntRange(0, 4).Draw(t, "faults") {
		rank := rapid.IntRange(0, len(ranks)-1).Draw(t, "rank")
		events := ranks[rank]
		at := rapid.IntRange(0, len(events)).Draw(t, "place")
		switch rapid.IntRange(0, 5).Draw(t, "fault") {
		case 0:
			if at > 0 || rank > 0 {
				ranks[rank] = events[:at]
			}
		case 1:
			for i := range events {
				if events[i].Wildcard != trace.NoWildcard {
					events[i].Peer = trace.AnyPeer
				}
			}
		case 2:
			ranks[rank] = slices.Insert(events, at, trace.Event{Function: "allreduce", Comm: trace.Self, Site: "alone"})
		case 3:
			ranks[rank] = slices.Insert(events, at, trace.Event{Function: "isend", Peer: at % 7, Request: 999}, trace.Event{Function: "wait", Request: 999, Status: trace.Status(at % 2 * 2)})
		case 4: // early receives, which make cycles
			for other := range ranks {
				ranks[other] = slices.Insert(ranks[other], 0, trace.Event{Function: "recv", Peer: (other + 1) % len(ranks), Tag: 5})
				ranks[other] = append(ranks[other], trace.Event{Function: "send", Peer: (other + len(ranks) - 1) % len(ranks), Tag: 5})
			}
		default:
			ranks[rank] = slices.Insert(events, at, trace.Event{Function: "gather", Peer: rank, Comm: rapid.SampledFrom([]string{"", "x"}).Draw(t, "comm")})
		}
	}
}

func TestRandomRunsEqualOneProcess(t *testing.T) {
	scratch, n := t.TempDir(), 0
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		damage(t, run.Events)
		n++
		job := distributed.Job{
			Input: filepath.Join(scratch, fmt.Sprint(n)), Output: filepath.Join(scratch, "out"),
			Export: export.GraphML[*compress.Graph], Shape: graph.Shape(rapid.IntRange(0, 2).Draw(t, "shape")),
		}
		if rapid.Bool().Draw(t, "as DOT with all events") {
			job.Export, job.AllEvents = export.DOT, true
		}
		tracetest.Must(0, trace.WriteCSV(ctx, job.Input, tracetest.Must(tracetest.Build(trace.Selection{}, run.Events, run.Comms...))))
		processes := rapid.IntRange(1, 6).Draw(t, "processes")
		checkEqualsOneProcess(t, processes, job)
		checkOutline(t, min(processes, 3), job)
		checkArchive(t, processes, job)
	})
}

// Such runs have meetings, and so their time is divided among the processes.
func TestRandomRoundsEqualOneProcess(t *testing.T) {
	scratch, n := t.TempDir(), 0
	sharedtest.Property(t, func(t *rapid.T) {
		n++
		job := distributed.Job{Input: filepath.Join(scratch, fmt.Sprint(n)), AllEvents: rapid.Bool().Draw(t, "all events")}
		tracetest.Must(0, trace.WriteCSV(ctx, job.Input, tracetest.Rounds(t)))
		checkOutline(t, rapid.IntRange(2, 4).Draw(t, "processes"), job)
	})
}

func TestTracersNotesAreThoseOfOneProcess(t *testing.T) {
	job := distributed.Job{Output: filepath.Join(t.TempDir(), "out")}
	for _, job.Input = range sharedtest.Glob(t, "traces/dumpi/*/*/expected.json") {
		job.Input = filepath.Dir(job.Input)
		checkArchive(t, 3, job)
	}
}

func TestRealRunsEqualOneProcess(t *testing.T) {
	scratch := t.TempDir()
	var inputs []string
	for _, expected := range sharedtest.Glob(t, "traces/otf2/*/*/expected.json") {
		inputs = append(inputs, filepath.Dir(expected))
	}
	for _, name := range []string{"miniamr_8", "hard_cases_bare", "dumpi_testmpi"} {
		inputs = append(inputs, sharedtest.Path(t, "traces/dumpi/generated", name))
		var packed bytes.Buffer
		tracetest.Must(0, archive.Write(ctx, &packed, tracetest.Open(t, sharedtest.Path(t, "traces/dumpi/generated", name)).Trace()))
		inputs = append(inputs, filepath.Join(scratch, name))
		tracetest.Must(0, os.WriteFile(inputs[len(inputs)-1], packed.Bytes(), 0o600))
	}
	// A master with workers, two kinds of ranks, and neighbourhood collectives.
	for _, name := range []string{"mpi4py-futures-8", "gromacs-water-8pme", "petsc-cg-neighbor-4"} {
		inputs = append(inputs, sharedtest.Path(t, "traces/recorded", name+".tcz"))
	}
	for _, input := range inputs {
		job := distributed.Job{Input: input, Output: filepath.Join(scratch, "out"), Export: export.GraphML[*compress.Graph]}
		for _, processes := range []int{2, 3, 5} {
			checkEqualsOneProcess(t, processes, job)
		}
		checkOutline(t, 3, job)
		checkArchive(t, 3, job)
	}
}

// The roots are alike only as members of their communicators, and each process meets those in another order.
func TestALaneSpansProcessesAndCommunicators(t *testing.T) {
	comms := []trace.Comm{{Name: "a", Members: []int{0, 4, 8}}, {Name: "b", Members: []int{7, 1, 2}}, {Name: "c", Members: []int{5, 3, 6}}}
	ranks := make([][]trace.Event, 9)
	for _, c := range comms {
		for _, rank := range c.Members {
			ranks[rank] = []trace.Event{{Function: "bcast", Comm: c.Name, Peer: c.Members[0]}}
		}
	}
	job := distributed.Job{Input: filepath.Join(t.TempDir(), "run"), Task: distributed.Count}
	tracetest.Must(0, trace.WriteCSV(ctx, job.Input, tracetest.Must(tracetest.Build(trace.Selection{}, ranks, comms...))))
	_, outcome, err := runOn(3, job)
	if err != nil {
		t.Fatal(err)
	}
	if outcome.Stats.Lanes != 1 {
		t.Errorf("got %d lanes, want 1", outcome.Stats.Lanes)
	}
}

func TestAFailureAnywhereLeavesTheOldOutput(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{"out": "precious", "rank-0.csv": "function\nbarrier\n", "rank-1.csv": "function\nbarrier\n"} {
		tracetest.Must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	full, passes := errors.New("the disk is full"), 0
	job := distributed.Job{Input: folder, Output: filepath.Join(folder, "out"), Export: func(ctx context.Context, w io.Writer, c *compress.Graph) error {
		if c.Node(0).Rank == 1 {
			if passes++; passes == 2 {
				return full
			}
		}
		return export.GraphML(ctx, w, c)
	}}
	if _, _, err := runOn(2, job); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
	tracetest.Must(0, os.WriteFile(filepath.Join(folder, "rank-1.csv"), []byte("rank,function\n0,barrier\n"), 0o600))
	if _, _, err := runOn(2, job); !strings.Contains(fmt.Sprint(err), "one file for each rank") {
		t.Errorf("got %v", err)
	}
	if kept := string(tracetest.Must(os.ReadFile(job.Output))); kept != "precious" || len(tracetest.Must(os.ReadDir(folder))) != 3 {
		t.Errorf("the output holds %q, or a draft is left", kept)
	}
}
