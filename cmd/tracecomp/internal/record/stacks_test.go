package record

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

var pythons = flag.String("pythons", filepath.Join(sharedtest.Root(), "build", "python", "*"), "the folders of more Pythons to record")

// stacksOf spells the stack of each of rank 0's barriers, with the frames that spell keeps. A whole one ends in a full stop.
func stacksOf(t *trace.Trace, spell func(trace.Frame) string) (stacks []string) {
	for _, e := range t.Rank(0).Events() {
		if e.Function != "MPI_Barrier" {
			continue
		}
		var words []string
		for _, f := range t.Frames(e.Site) {
			words = append(words, strings.Fields(spell(f))...)
			if f.Root {
				words = append(words, ".")
			}
		}
		stacks = append(stacks, strings.Join(words, " "))
	}
	return stacks
}

func functionOf(f trace.Frame) string { return f.Function }

// On Arm, the code that a signal handler returns to has no rules for unwinding.
var pastSignal = map[string]string{"amd64": " main ."}[runtime.GOARCH]

var stacksOfEachKind = slices.Repeat([]string{
	"meet descend descend descend main .",
	"meet( descend){1000} (descend ?)+", // too deep
	"meet elastic far either main .", "meet elastic near either main .", "meet elastic far either main .",
	"meet aligned main .",
	"meet compare main .",
	"meet worker .",
	"meet handler" + pastSignal, "meet handler" + pastSignal,
	"meet coroutine( .)?",
	"meet bare",
	"meet misleading",
}, 2)

func expectStacks(t *testing.T, got, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("there are %d stacks, want %d", len(got), len(want))
	}
	for i := range want {
		if !regexp.MustCompile("^" + strings.ReplaceAll(want[i], ".", `\.`) + "$").MatchString(got[i]) {
			t.Errorf("stack %d is %.200q, want %q", i, got[i], want[i])
		}
	}
}

func TestWholeStacks(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		flags := map[bool]string{true: "-O2 -fomit-frame-pointer", false: "-O0 -no-pie"}[m.Binary]
		m.SampleRate = MaxSampleRate // whose handler then meets these stacks too
		recorded := start(t, m, 1, m.Compile(t, "stacks.c", strings.Fields(flags)...)).finish(t).Trace()
		expectStacks(t, stacksOf(recorded, functionOf), stacksOfEachKind)
	})
}

func TestStrippingLosesNoFrame(t *testing.T) {
	t.Parallel()
	m := setup{mpitest.OpenMPI, Settings{Binary: true}}
	program := m.Compile(t, "stacks.c", "-O2")
	offsets := func() []string {
		return stacksOf(start(t, m, 1, program).finish(t).Trace(), func(f trace.Frame) string { return fmt.Sprint(f.Offset) })
	}
	want := offsets()
	must(exec.Command(sharedtest.Program(t, "objcopy"), "--strip-all", program).Output())
	expectStacks(t, offsets(), want)
}

func TestCutStacksSaySo(t *testing.T) {
	t.Parallel()
	m := setup{mpitest.OpenMPI, Settings{StackDepth: 3}}
	stacks := stacksOf(start(t, m, 1, m.Compile(t, "stacks.c")).finish(t).Trace(), functionOf)
	expectStacks(t, []string{stacks[0], stacks[5]}, []string{"meet descend descend", "meet aligned main ."})

	m.StackDepth = 0
	stacks = stacksOf(start(t, m, 1, m.Compile(t, "stacks.c", "-fno-asynchronous-unwind-tables"), "deep", "5", "1").finish(t).Trace(), functionOf)
	expectStacks(t, stacks, []string{"meet"})
}

func TestPythonFrames(t *testing.T) {
	t.Parallel()
	m := setup{mpitest.OpenMPI, Settings{Binary: true, SampleRate: MaxSampleRate}}
	library := m.Compile(t, "stacks.c", "-shared", "-fPIC")
	at := func(function, comment string) string { return function + "," + lineOf("stacks.py", comment) + " " }
	spell := func(f trace.Frame) string {
		switch {
		case f.File == "stacks.py":
			return fmt.Sprintf("%s,%s:%d", strings.TrimPrefix(f.Function, "Grid."), f.File, f.Line)
		case f.Module == "stacks":
			return f.Function
		case strings.HasPrefix(f.File, "<system>/lib/python3/threading.py") && strings.HasSuffix(f.Function, "run"):
			return "thread"
		}
		return ""
	}
	meet := "meet " + at("meet", "meet")
	want := append(slices.Repeat([]string{
		meet + at("__init__", "constructor") + at("<module>", "first") + ".",
		meet + at("größe", "generator") + at("<module>", "second") + ".",
		meet + "call_back " + at("<module>", "third") + ".",
	}, 200), meet+"thread .", meet+".", "meet .")

	folders := must(filepath.Glob(*pythons))
	if len(folders) == 0 {
		folders = []string{"make pythons"} // which skips
	}
	for _, folder := range append(folders, "/usr") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			python := sharedtest.Program(t, filepath.Join(folder, "bin", "python3"))
			g, _ := start(t, m, 1, python, mpitest.Source("stacks.py"), library).complete(t)
			stacks := slices.DeleteFunc(stacksOf(g.Trace(), spell), func(s string) bool { return strings.HasPrefix(s, "meet spin") })
			expectStacks(t, stacks, want)
		})
	}
}

func pythonWithMPI(t *testing.T) string {
	t.Helper()
	const python = "/usr/bin/python3"
	if exec.Command(python, "-c", "import mpi4py").Run() != nil {
		sharedtest.Skip(t, "mpi4py is not installed")
	}
	return python
}

func TestMPI4PyIsPlacedInTheScript(t *testing.T) {
	t.Parallel()
	m := setup{MPI: mpitest.OpenMPI}
	script := "from mpi4py import MPI\ndef load():\n  MPI.COMM_WORLD.barrier()\nload()"
	recorded := start(t, m, 2, pythonWithMPI(t), "-c", script).finish(t).Trace()
	expectSites(t, recorded, "MPI_Barrier", "load, <string>:3")
}
