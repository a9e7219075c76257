package main

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/teamtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// everyCommand has each command that reads a run. Its input follows, and OUT is a new folder.
var everyCommand = []string{
	"compress", "compress --costs --format json", "compress --fold --events all --format dot", "compress --fold --costs",
	"graph --collective-edges clique", "stats --json", "check --json", "outline --all", "outline --format json",
	"profile --json -o OUT/run.pprof", "pack -o OUT/run.tcz", "convert -o OUT/run",
	"graph --pass 2:3", "convert --to otf2 -o OUT/run", "convert --to parquet -o OUT/run", "convert --to perfetto -o OUT/run.json",
	"predict --json --latency 1us,1ms", "convert --to simgrid -o OUT/run",
}

// cutting is a way to run a command.
type cutting struct{ memory, processes, jobs int }

var uncut = cutting{memory: 1 << 40, processes: 1, jobs: 1}

func (c cutting) begin(t *testing.T) (ctx context.Context, end func()) {
	usual := runMemory
	runMemory = c.memory
	ctx, cancel := context.WithCancel(t.Context())
	return teamtest.With(ctx, c.processes), func() { cancel(); runMemory = usual }
}

// run returns all that a command prints and writes.
func (c cutting) run(t *testing.T, command string, arguments ...string) string {
	ctx, end := c.begin(t)
	defer end()
	out := filepath.Join(t.TempDir(), "out")
	tracetest.Must(0, os.Mkdir(out, 0o700))
	defer os.RemoveAll(out)
	root, all := newRoot(), new(strings.Builder)
	root.SetArgs(slices.Concat(strings.Fields(strings.ReplaceAll(command, "OUT", out)), arguments, []string{fmt.Sprint("-j", c.jobs)}))
	root.SetOut(all)
	root.SetErr(all)
	fmt.Fprintln(all, root.ExecuteContext(ctx))
	tracetest.Must(0, fs.WalkDir(os.DirFS(out), ".", func(name string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			fmt.Fprintf(all, "%s\n%s\n", name, tracetest.Must(os.ReadFile(filepath.Join(out, name))))
		}
		return err
	}))
	return strings.ReplaceAll(all.String(), out, "OUT")
}

// note counts in seen what happens to an input.
func (c cutting) note(t *testing.T, path string, seen map[string]int) {
	ctx, end := c.begin(t)
	defer end()
	root := newRoot()
	root.SetContext(ctx)
	g := tracetest.Must(new(input).match(root, path))
	ranks := g.Trace().Ranks()
	seen["tried"]++
	seen["cut in time"] += min(1, len(graphdata.Of(g).Cuts()))
	seen["read back"] += min(1, store.Of(g.Trace()).Cache.Loads())
	seen["divided"] += min(1, store.Of(ranks[len(ranks)-1]).Process)
}

func (c cutting) check(t *testing.T, fail func(...any), command string, arguments ...string) {
	got, want := strings.Split(c.run(t, command, arguments...), "\n"), strings.Split(uncut.run(t, command, arguments...), "\n")
	if strings.Contains(want[0], "--help") {
		fail(want[0])
	}
	for i := range max(len(got), len(want)) {
		if a, b := got[min(i, len(got)-1)], want[min(i, len(want)-1)]; a != b || i == min(len(got), len(want)) {
			fail(fmt.Sprintf("%s %v with %+v, line %d:\n%.600q\nwant\n%.600q", command, arguments, c, i+1, a, b))
			return
		}
	}
}

// expectSeen fails unless each thing happened to a third of the runs.
func expectSeen(t *testing.T, seen map[string]int) {
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		if 3*seen[what] < seen["tried"] {
			t.Errorf("only %d of %d runs were %s", seen[what], seen["tried"], what)
		}
	}
}

func drawWindow(t *rapid.T, run *trace.Trace) []string {
	r := rapid.SampledFrom(run.Ranks()).Draw(t, "rank")
	from, _ := r.Times(rapid.IntRange(0, r.Len()/2).Draw(t, "from"))
	_, until := r.Times(rapid.IntRange(r.Len()/2, r.Len()-1).Draw(t, "until"))
	return rapid.SampledFrom([][]string{
		nil, nil, {fmt.Sprintf("--time=%f:%f", from.Seconds(), max(from.Seconds(), until.Seconds())+1e-6)},
		{fmt.Sprintf("--ranks=%d-%d", r.Number()/2, r.Number())}, {"--between=barrier:1:2"},
	}).Draw(t, "window")
}

func TestCutsChangeNoByteOfARandomRun(t *testing.T) {
	seen, tried := map[string]int{}, map[string]bool{}
	sharedtest.Property(t, func(r *rapid.T) {
		run := rapid.OneOf(rapid.Custom(tracetest.Damaged), rapid.Custom(tracetest.Rounds)).Draw(r, "run")
		input, other := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "other")
		tracetest.Must(0, trace.WriteCSV(t.Context(), input, run))
		tracetest.Must(0, trace.WriteCSV(t.Context(), other, tracetest.Damaged(r)))
		if rapid.Bool().Draw(r, "packed") {
			uncut.run(t, "pack", input, "-o", input+".tcz")
			input += ".tcz"
		}
		c := cutting{
			memory:    rapid.IntRange(0, 64).Draw(r, "events in a piece") * 256,
			processes: rapid.IntRange(1, 6).Draw(r, "processes"), jobs: rapid.IntRange(1, 3).Draw(r, "jobs"),
		}
		arguments := append(drawWindow(r, run), input)
		share := 3
		if testing.Short() { // the race detector is slow on pages
			share = len(everyCommand)
		}
		for _, command := range rapid.Permutation(everyCommand).Draw(r, "commands")[:len(everyCommand)/share] {
			tried[command] = true
			c.check(t, r.Fatal, command, arguments...)
		}
		c.check(t, r.Fatal, "diff --pattern --json", append(arguments, other)...)
		c.note(t, input, seen)
	})
	expectSeen(t, seen)
	if len(tried) < len(everyCommand) && !testing.Short() {
		t.Errorf("only these commands were tried: %v", tried)
	}
}

// Only these have columns of many pages, and what tracers note.
func TestCutsChangeNoByteOfARealRun(t *testing.T) {
	seen := map[string]int{}
	inputs := []string{
		"dumpi/generated/miniamr_8", "dumpi/generated/hard_cases_bare", "dumpi/generated/dumpi_testmpi", "otf2/public/tracer-stencil4d-32",
		"recorded/mpi4py-futures-8.tcz", "recorded/gromacs-water-8pme.tcz", "recorded/petsc-cg-neighbor-4.tcz", "stacks/qe-2ranks-2pools.tcz",
	}
	if testing.Short() {
		inputs = []string{"recorded/gromacs-water-8pme.tcz", "stacks/hybrid-2ranks.tcz", "dumpi/generated/hard_cases_bare"}
	}
	for i, name := range inputs {
		input, c := sharedtest.PathInShort(t, "traces", name), cutting{memory: 1 << 20, processes: 2 + i%3, jobs: 2}
		for _, command := range append(everyCommand, "profile -o OUT/run.html", "proxy -o OUT/proxy.c") {
			c.check(t, t.Error, command, input)
		}
		c.note(t, input, seen)
	}
	expectSeen(t, seen)
}

func TestTracersNotesAreThoseOfOneProcess(t *testing.T) {
	for _, expected := range sharedtest.Glob(t, "traces/[do]*/*/*/expected.json") {
		cutting{memory: runMemory, processes: 3, jobs: 1}.check(t, t.Error, "pack -o OUT/run.tcz", filepath.Dir(expected))
	}
}

func TestProcessesShareSamplesAndParaver(t *testing.T) {
	sampled, c := filepath.Join(sharedtest.Root(), "testdata", "sampled"), cutting{memory: 1 << 20, processes: 2, jobs: 1}
	check := func(input string) {
		c.check(t, t.Error, "pack -o OUT/run.tcz", input)
		c.check(t, t.Error, "profile --json", input)
	}
	check(sampled + "/csv-v3")
	check(sampled + "/sample-v3.tcz")
	check(sharedtest.Path(t, "traces/paraver/epoch_4proc.prv.gz"))
}

func TestProcessesShortenPathsAlike(t *testing.T) {
	input := t.TempDir()
	for rank, folder := range []string{"ocean", "ice", "land"} {
		text := "function,site\nbarrier,step at /model/" + folder + "/main.c:7\n"
		tracetest.Must(0, os.WriteFile(filepath.Join(input, fmt.Sprintf("rank-%d.csv", rank)), []byte(text), 0o600))
	}
	c := cutting{memory: runMemory, processes: 3, jobs: 1}
	c.check(t, t.Error, "graph", input)
	if got := c.run(t, "graph", input); !strings.Contains(got, "ice/main.c") || strings.Contains(got, "/model") {
		t.Error(got)
	}
}

func TestAFailureOnAnyProcessLeavesTheOldOutput(t *testing.T) {
	input, output := t.TempDir(), filepath.Join(t.TempDir(), "old.dot")
	tracetest.Must(0, os.WriteFile(output, []byte("precious"), 0o600))
	tracetest.Must(0, os.WriteFile(filepath.Join(input, "rank-0.csv"), []byte("function\nbarrier\n"), 0o600))
	for text, want := range map[string]string{"function,peer\nsend,x\n": `peer "x" is not a number`, "rank,function\n0,barrier\n": "needs one for each rank"} {
		tracetest.Must(0, os.WriteFile(filepath.Join(input, "rank-1.csv"), []byte(text), 0o600))
		if got := (cutting{memory: runMemory, processes: 2, jobs: 1}).run(t, "compress", input, "-o", output); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if kept := string(tracetest.Must(os.ReadFile(output))); kept != "precious" || len(tracetest.Must(os.ReadDir(filepath.Dir(output)))) != 1 {
		t.Errorf("the output holds %q, or a draft is left", kept)
	}
}
