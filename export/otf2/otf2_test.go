package otf2_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/export/otf2"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// write returns the path of the anchor, and what was lost.
func write(t *testing.T, g *graph.Graph) (string, []string) {
	folder := filepath.Join(t.TempDir(), "archive")
	return filepath.Join(folder, "traces.otf2"), tracetest.Must(otf2.Write(t.Context(), folder, g.Trace()))
}

// describe lists the vertices and edges. It leaves out the numbers of collectives, which follow the names of communicators.
func describe(g *graph.Graph, timed bool) (lines []string) {
	for v := range g.Len() {
		e := g.Event(v)
		r, _ := g.Locate(v)
		if !timed {
			e.Start, e.End = 0, 0
		}
		lines = append(lines, fmt.Sprintln(r.Number(), e.Function, e.Kind, g.Peer(v), g.Bytes(v), e.Site, e.Start, e.End, e.Status, g.AppendEdgesInto(nil, v)))
	}
	var collectives []string
	for c := range g.Collectives() {
		collectives = append(collectives, fmt.Sprintln(c.Function, c.Root, c.Members))
	}
	slices.Sort(collectives)
	return append(lines, collectives...)
}

func checkSame(t tracetest.T, g, back *graph.Graph, timed bool) {
	t.Helper()
	want, got := describe(g, timed), describe(back, timed)
	for i := range min(len(want), len(got)) {
		if got[i] != want[i] {
			t.Fatal("read back ", got[i], "and wrote ", want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatal("read back ", len(got), " vertices and collectives of ", len(want))
	}
}

// checkWithOTF2 has the format's own library read every record.
func checkWithOTF2(t *testing.T, anchor string) {
	t.Helper()
	said, err := exec.CommandContext(t.Context(), sharedtest.Program(t, "otf2-print"), "--silent", "-Werror", anchor).CombinedOutput()
	if text := strings.TrimSpace(string(said)); err != nil || text != "=== OTF2-PRINT ===" {
		t.Fatalf("otf2-print: %v\n%s", err, text)
	}
}

func TestRandomRunsComeBack(t *testing.T) {
	sharedtest.Property(t, func(r *rapid.T) {
		g := tracetest.Random(r).Graph()
		anchor, _ := write(t, g)
		checkSame(r, g, tracetest.Open(r, anchor), false)
	})
}

func TestRealRunsComeBack(t *testing.T) {
	paths := sharedtest.Glob(t, "traces/recorded/*.tcz")
	for _, path := range []string{
		"dumpi/generated/hard_cases", "dumpi/generated/dumpi_testmpi", "otf2/generated/features-4", "otf2/synthetic/rare-records",
		"otf2/public/motiv-thread-multiple", "simgrid/lulesh-8",
	} {
		paths = append(paths, sharedtest.Path(t, "traces", path))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			g := tracetest.Open(t, path)
			anchor, _ := write(t, g)
			checkWithOTF2(t, anchor)
			checkSame(t, g, tracetest.Open(t, anchor), g.Trace().HasTimes())
		})
	}
}

func TestAGraphFileKeepsItsMessages(t *testing.T) {
	g := tracetest.Open(t, sharedtest.Path(t, "graphs/npb_lu_4.graphml.zst"))
	anchor, lost := write(t, g)
	checkWithOTF2(t, anchor)
	ends := func(g *graph.Graph) (pairs [][2]int) {
		for m := range g.Messages() {
			pairs = append(pairs, [2]int{m.Send, m.Recv})
		}
		return pairs
	}
	if !slices.Equal(ends(g), ends(tracetest.Open(t, anchor))) || !strings.Contains(strings.Join(lost, ";"), "a graph file") {
		t.Errorf("the messages differ, or the remark is %q", lost)
	}
}

const countMessages = `
import sys, otf2
with otf2.reader.open(sys.argv[1]) as trace:
    sends = [e for _, e in trace.events if isinstance(e, (otf2.events.MpiSend, otf2.events.MpiIsend))]
print(len(sends), sum(e.msg_length for e in sends))`

func TestPythonReadsTheMessages(t *testing.T) {
	// Debian installs the module for its own Python, which need not be the first on the path.
	python := sharedtest.Program(t, "/usr/bin/python3")
	if exec.CommandContext(t.Context(), python, "-c", "import otf2").Run() != nil {
		sharedtest.Skip(t, "needs python3-otf2")
	}
	for _, g := range []*graph.Graph{
		tracetest.OddRun(), tracetest.Open(t, sharedtest.Path(t, "traces/recorded/mpi4py-futures-8.tcz")),
		tracetest.Open(t, sharedtest.Path(t, "traces/recorded/petsc-cg-neighbor-4.tcz")),
	} {
		messages, size := 0, int64(0)
		for m := range g.Messages() {
			messages, size = messages+1, size+m.Bytes
		}
		anchor, _ := write(t, g)
		said, err := exec.CommandContext(t.Context(), python, "-c", countMessages, anchor).CombinedOutput()
		if want := fmt.Sprintln(messages, size); err != nil || string(said) != want {
			t.Errorf("Python says %s(%v), want %s", said, err, want)
		}
	}
}

func TestAWindowMatchesAsInTheWholeRun(t *testing.T) {
	window := ingest.Select(trace.Selection{From: 3 * time.Second, Until: 3200 * time.Millisecond})
	g := tracetest.Must(graph.Build(t.Context(), tracetest.Must(ingest.Open(t.Context(), sharedtest.Path(t, "traces/recorded/lammps-melt-8.tcz"), window))))
	anchor, lost := write(t, g)
	checkWithOTF2(t, anchor)
	times := func(g *graph.Graph) (messages [][2]time.Duration) {
		for m := range g.Messages() {
			messages = append(messages, [2]time.Duration{g.Event(m.Send).Start, g.Event(m.Recv).Start})
		}
		return messages
	}
	if want := times(g); len(want) == 0 || !slices.Equal(times(tracetest.Open(t, anchor)), want) {
		t.Errorf("the %d messages did not come back; lost: %q", len(want), lost)
	}
}

func TestAHangStaysAHangAndLossesAreNamed(t *testing.T) {
	anchor, lost := write(t, tracetest.Graph(t, `rank,function,peer,status,wildcard,start,end
0,MPI_Send,1,,,-2,-1
0,MPI_Ssend,1,blocked,,1,2
1,MPI_Recv,0,,source,1,2
1,MPI_Recv,0,blocked,,3,4
`))
	checkWithOTF2(t, anchor)
	back := tracetest.Open(t, anchor)
	if back.Event(1).Status != trace.Blocked || back.Trace().Rank(1).Status(1) != trace.Blocked || back.Event(1).Start-back.Event(0).Start != 3*time.Second {
		t.Error(describe(back, true))
	}
	if want := []string{"which receives took any source or tag", "what a call that never returned was waiting for"}; !slices.Equal(lost, want) {
		t.Errorf("lost %q", lost)
	}
}

func TestTheBytesDoNotDependOnJobsAndCancellingLeavesNothing(t *testing.T) {
	g, root := tracetest.Open(t, "../../testdata/halo"), t.TempDir()
	for _, jobs := range []int{1, 5} {
		tracetest.Must(otf2.Write(trace.WithJobs(t.Context(), jobs), filepath.Join(root, fmt.Sprint(jobs)), g.Trace()))
	}
	for _, name := range []string{"traces.otf2", "traces.def", "traces/4.evt"} {
		if !bytes.Equal(tracetest.Must(os.ReadFile(filepath.Join(root, "1", name))), tracetest.Must(os.ReadFile(filepath.Join(root, "5", name)))) {
			t.Errorf("%s differs", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := otf2.Write(ctx, filepath.Join(root, "cancelled"), g.Trace()); !errors.Is(err, context.Canceled) || len(tracetest.Must(os.ReadDir(root))) != 2 {
		t.Errorf("got %v, or a folder was left", err)
	}
}

func TestTheWaitsComeBack(t *testing.T) {
	for _, path := range sharedtest.Glob(t, "traces/recorded/*.tcz") {
		g := tracetest.Open(t, path)
		anchor, lost := write(t, g)
		want := tracetest.Must(analyze.Profile(t.Context(), g)).Waits
		got := tracetest.Must(analyze.Profile(t.Context(), tracetest.Open(t, anchor))).Waits
		for kind := range want {
			named := kind == "probe" && slices.Contains(lost, "what probes found")
			if !named && !slices.Equal(got[kind], want[kind]) {
				t.Errorf("%s: %s is %v, and was %v; lost: %q", filepath.Base(path), kind, got[kind], want[kind], lost)
			}
		}
	}
}
