package record

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// lineOf returns "file:line" for the line of a program that ends with a comment.
func lineOf(name, comment string) string {
	lines := strings.Split(string(must(os.ReadFile(mpitest.Source(name)))), "\n")
	return fmt.Sprintf("%s:%d", name, 1+slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, " "+comment) }))
}

// sitesOf returns the distinct sites of a function on rank 0, as a person reads them.
func sitesOf(t *trace.Trace, function string) string {
	var sites []string
	for _, e := range t.Rank(0).Events() {
		if text := t.SiteText(e.Site); e.Function == function && !slices.Contains(sites, text) {
			sites = append(sites, text)
		}
	}
	return strings.Join(sites, "; ")
}

func expectSites(t *testing.T, recorded *trace.Trace, function, want string) {
	t.Helper()
	if got := sitesOf(recorded, function); got != want {
		t.Errorf("%s is called at %q, want %q", function, got, want)
	}
}

func TestSitesShowTheSource(t *testing.T) {
	t.Parallel()
	wrapper, inlined := "solver::Grid::exchange, "+lineOf("sites.cpp", "wrapper"), "solver::Grid::sum, "+lineOf("sites.cpp", "inlined")
	m := setup{mpitest.OpenMPI, Settings{StackDepth: 1}}
	for _, flags := range []string{"", "-rdynamic", "-no-pie -gdwarf-4", "-gz"} {
		program := m.Compile(t, "sites.cpp", append(strings.Fields(flags), "-g", "-O2")...)
		r := start(t, m, 1, program)
		r.finish(t)
		if err := os.Remove(program); err != nil { // the trace holds the lines itself
			t.Fatal(err)
		}
		g, _, _ := r.read()
		expectSites(t, g.Trace(), "MPI_Bcast", wrapper)
		expectSites(t, g.Trace(), "MPI_Allreduce", inlined)
		m.Binary = !m.Binary
	}
}

func TestSitesOfStrippedPrograms(t *testing.T) {
	t.Parallel()
	m := setup{mpitest.OpenMPI, Settings{Binary: true, StackDepth: 1}}
	program := m.Compile(t, "sites.cpp", "-g", "-O2")
	objcopy := func(arguments ...string) { must(exec.Command(sharedtest.Program(t, "objcopy"), arguments...).Output()) }
	site := func() string { return sitesOf(start(t, m, 1, program).finish(t).Trace(), "MPI_Bcast") }
	objcopy("--only-keep-debug", program, program+".debug")
	objcopy("--strip-debug", program)
	if got := site(); got != "solver::Grid::exchange" {
		t.Errorf("with symbols only, the site is %q", got)
	}
	objcopy("--strip-all", program)
	if got := site(); !strings.HasPrefix(got, "sites+0x") {
		t.Errorf("stripped, the site is %q", got)
	}
	objcopy("--add-gnu-debuglink="+program+".debug", program)
	if got := site(); got != "solver::Grid::exchange, "+lineOf("sites.cpp", "wrapper") {
		t.Errorf("with a separate debug file, the site is %q", got)
	}
}

func TestARebuiltProgramGivesNoLines(t *testing.T) {
	t.Parallel()
	m := setup{MPI: mpitest.OpenMPI}
	program := m.Compile(t, "sites.cpp", "-g")
	r := start(t, m, 1, program)
	if err := r.Wait(); err != nil || os.Chtimes(program, time.Time{}, time.Now().Add(time.Hour)) != nil {
		t.Fatal(err)
	}
	summary := must(Finish(t.Context(), r.folder, time.Time{}, time.Minute))[0]
	g, _, _ := r.read()
	if got := sitesOf(g.Trace(), "MPI_Bcast"); !strings.HasPrefix(got, "sites+0x") || !strings.Contains(fmt.Sprint(summary.Remarks), filepath.Base(program)) {
		t.Errorf("the site is %q, and the remarks are %q", got, summary.Remarks)
	}
}

func TestStackDepthTellsCallersApart(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, m setup) {
		m.StackDepth = 4
		g := start(t, m, 2, m.Compile(t, "sites.cpp", "-g", "-O2")).finish(t)
		expectSites(t, g.Trace(), "MPI_Bcast",
			"predict, "+lineOf("sites.cpp", "first caller")+"; correct, "+lineOf("sites.cpp", "second caller"))
		const initTwoBcastsAllreduceFinalize = 5
		if steps := tracetest.Must(compress.Outline(t.Context(), g)).Len(); steps != initTwoBcastsAllreduceFinalize {
			t.Errorf("the outline has %d steps", steps)
		}
	})
}

func TestFortranSites(t *testing.T) {
	t.Parallel()
	wrapper := "halo::exchange, " + lineOf("sites.F90", "wrapper")
	eachMPI(t, func(t *testing.T, m setup) {
		for _, flags := range []string{"-fno-underscoring", "-fno-inline"} {
			if m.MPI == mpitest.MPICH5 && flags == "-fno-underscoring" {
				continue // its library has only the names with an underscore
			}
			m.StackDepth = 2
			recorded := start(t, m, 1, m.Compile(t, "sites.F90", "-g", "-O2", flags)).finish(t).Trace()
			expectSites(t, recorded, "MPI_Init", "ocean, "+lineOf("sites.F90", "program"))
			expectSites(t, recorded, "MPI_Barrier",
				wrapper+" ← ocean, "+lineOf("sites.F90", "first caller")+"; "+wrapper+" ← ocean, "+lineOf("sites.F90", "second caller"))
		}
	})
}

func TestFortranCallsWithoutALineMakeNoLoop(t *testing.T) {
	t.Parallel()
	m := setup{MPI: mpitest.OpenMPI}
	for _, level := range []string{"-O0", "-O2"} {
		g := start(t, m, 1, m.Compile(t, "headings.F90", "-g", level)).finish(t)
		parts := must(compress.Outline(t.Context(), g)).Parts()
		if len(parts) != 3 || parts[1].String() != "loop ×30" || !strings.HasPrefix(parts[1].Where(), "headings, ") {
			t.Errorf("with %s the outline is %v, want Init, a loop of 30 passes in headings, and Finalize", level, parts)
		}
		if site := sitesOf(g.Trace(), "MPI_Finalize"); strings.HasSuffix(site, ":2") {
			t.Errorf("with %s, MPI_Finalize is called at %q, which is the heading", level, site)
		}
	}
}

func TestEachPluginHasItsOwnSites(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		t.Parallel()
		m := setup{mpi, Settings{StackDepth: map[mpitest.MPI]int{mpitest.MPICH: 2}[mpi]}}
		// Both have the same name too.
		first, second := m.Compile(t, "reloaded.c", "-g", "-shared", "-fPIC", "-DFIRST"), m.Compile(t, "reloaded.c", "-g", "-shared", "-fPIC")
		recorded := start(t, m, 1, m.Compile(t, "jobs.c"), "reload", first, second, first).finish(t).Trace()
		for i, which := range []string{"first", "second", "first"} {
			if got, want := recorded.SiteText(recorded.Rank(0).Event(1+i).Site), "run, "+lineOf("reloaded.c", which); !strings.HasPrefix(got, want) {
				t.Errorf("call %d is at %q, want %q", i, got, want)
			}
		}
	})
}
