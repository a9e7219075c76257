// Package mpitest compiles and starts programs under the real MPIs, for tests and benchmarks.
package mpitest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

// MPI is an installed MPI, by the suffix that Debian gives its commands.
type MPI string

// The MPIs that the project is tested with.
const (
	OpenMPI MPI = "openmpi"
	MPICH   MPI = "mpich"
)

// Each runs a subtest for each MPI.
func Each(t *testing.T, test func(*testing.T, MPI)) {
	t.Helper()
	for _, m := range []MPI{OpenMPI, MPICH} {
		t.Run(string(m), func(t *testing.T) { test(t, m) })
	}
}

// Linked returns the MPI of a build with the tag mpi: Debian's default, unless CC names MPICH's compiler.
func Linked() MPI {
	if strings.HasSuffix(os.Getenv("CC"), string(MPICH)) {
		return MPICH
	}
	return OpenMPI
}

// Tool returns the name of one of the MPI's commands, such as mpicc.
func (m MPI) Tool(name string) string { return name + "." + string(m) }

// Launch returns the command line that starts a program on one machine, however few its cores.
func (m MPI) Launch(ranks int, program ...string) []string {
	var options []string
	if m == OpenMPI {
		options = strings.Fields("--oversubscribe --allow-run-as-root --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,vader")
	}
	return slices.Concat([]string{m.Tool("mpirun")}, options, []string{"-n", strconv.Itoa(ranks)}, program)
}

// Command returns the job that Launch describes. It does not outlive the test.
func (m MPI) Command(tb testing.TB, ranks int, program ...string) *exec.Cmd {
	tb.Helper()
	words := m.Launch(ranks, program...)
	job := exec.CommandContext(tb.Context(), sharedtest.Program(tb, words[0]), words[1:]...)
	job.Env, job.WaitDelay = os.Environ(), 10*time.Second
	job.Cancel = func() error { return job.Process.Signal(syscall.SIGTERM) }
	return job
}

// Printed keeps a job's two streams apart, because a launcher forwards them in pieces that cut into each other's lines.
type Printed struct{ out, errors strings.Builder }

// Capture collects what a job that has not started will print.
func Capture(job *exec.Cmd) *Printed {
	p := new(Printed)
	job.Stdout, job.Stderr = &p.out, &p.errors
	return p
}

// String returns the standard output, and then the standard error.
func (p *Printed) String() string { return p.out.String() + p.errors.String() }

// Source returns the path of a file in testdata/programs.
func Source(name string) string {
	return filepath.Join(sharedtest.Root(), "testdata", "programs", name)
}

// Compile builds a file of testdata/programs, and returns the program's path.
func (m MPI) Compile(tb testing.TB, name string, flags ...string) string {
	tb.Helper()
	extension := filepath.Ext(name)
	compiler := cmp.Or(map[string]string{".F90": "mpif90", ".cpp": "mpicxx"}[extension], "mpicc")
	program := filepath.Join(tb.TempDir(), strings.TrimSuffix(name, extension))
	build := exec.CommandContext(tb.Context(), sharedtest.Program(tb, m.Tool(compiler)), append([]string{"-O1", "-o", program, Source(name)}, flags...)...)
	build.Dir = filepath.Dir(program)
	if output, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("compiling %s: %v\n%s", name, err, output)
	}
	return program
}
