// Package mpitest compiles and starts programs under the real MPIs, for tests and benchmarks.
package mpitest

import (
	"cmp"
	"context"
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

// MPI is an installed MPI: Debian's by the suffix of its commands, and conda-forge's by its folder in build/mpi.
type MPI string

// The MPIs that the project is tested with. `make mpis` installs the last two.
const (
	OpenMPI  MPI = "openmpi"
	MPICH    MPI = "mpich"
	OpenMPI5 MPI = "openmpi5"
	MPICH5   MPI = "mpich5"
)

// All is the four MPIs.
var All = []MPI{OpenMPI, MPICH, OpenMPI5, MPICH5}

// Each runs a subtest for each of Debian's MPIs.
func Each(t *testing.T, test func(*testing.T, MPI)) {
	t.Helper()
	EachOf(t, []MPI{OpenMPI, MPICH}, test)
}

// EachOf runs a subtest for each of some MPIs.
func EachOf(t *testing.T, mpis []MPI, test func(*testing.T, MPI)) {
	t.Helper()
	for _, m := range mpis {
		t.Run(string(m), func(t *testing.T) { test(t, m) })
	}
}

// IsOpenMPI reports whether it is any version of Open MPI.
func (m MPI) IsOpenMPI() bool { return m == OpenMPI || m == OpenMPI5 }

// prefix returns where the MPI is installed, or nothing for Debian's.
func (m MPI) prefix() string {
	if m == OpenMPI || m == MPICH {
		return ""
	}
	return filepath.Join(sharedtest.Root(), "build", "mpi", string(m))
}

// Linked returns the MPI of a build with the tag mpi: Debian's default, unless CC names MPICH's compiler.
func Linked() MPI {
	if strings.HasSuffix(os.Getenv("CC"), string(MPICH)) {
		return MPICH
	}
	return OpenMPI
}

// Tool returns the name of one of the MPI's commands, such as mpicc.
func (m MPI) Tool(name string) string {
	if m.prefix() != "" {
		return filepath.Join(m.prefix(), "bin", name)
	}
	return name + "." + string(m)
}

// Launch returns the command line that starts a program on one machine, however few its cores.
func (m MPI) Launch(ranks int, program ...string) []string {
	var options []string
	if m.IsOpenMPI() {
		options = strings.Fields("--oversubscribe --allow-run-as-root --mca mpi_yield_when_idle 1 --mca pml ob1 --mca btl self,vader")
	}
	return slices.Concat([]string{m.Tool("mpirun")}, options, []string{"-n", strconv.Itoa(ranks)}, program)
}

// Command returns the job that Launch describes. It does not outlive the test, nor ten minutes.
func (m MPI) Command(tb testing.TB, ranks int, program ...string) *exec.Cmd {
	tb.Helper()
	words := m.Launch(ranks, program...)
	// Open MPI's launcher sometimes hangs after its job has aborted.
	ctx, cancel := context.WithTimeout(tb.Context(), 10*time.Minute)
	tb.Cleanup(cancel)
	job := exec.CommandContext(ctx, sharedtest.Program(tb, words[0]), words[1:]...)
	// Launchers that start together race to make their temporary folder. Its path must be short enough for a socket.
	folder, err := os.MkdirTemp("", "mpi")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = os.RemoveAll(folder) })
	job.Env, job.WaitDelay = append(os.Environ(), "OMPI_MCA_orte_tmpdir_base="+folder, "PRTE_MCA_prte_tmpdir_base="+folder), 10*time.Second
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

// CacheHome is what the tests use as XDG_CACHE_HOME, so that they compile each recorder once. A recorder is named by all that goes into it.
func CacheHome() string {
	home, _ := os.UserCacheDir()
	return filepath.Join(cmp.Or(home, os.TempDir()), "tracecomp-tests")
}

// Source returns the path of a file in testdata/programs.
func Source(name string) string {
	return filepath.Join(sharedtest.Root(), "testdata", "programs", name)
}

// Compile builds a file of testdata/programs, and returns the program's path.
func (m MPI) Compile(tb testing.TB, name string, flags ...string) string {
	tb.Helper()
	compiler := cmp.Or(map[string]string{".F90": "mpif90", ".cpp": "mpicxx"}[filepath.Ext(name)], "mpicc")
	return m.CompileWith(tb, compiler, name, flags...)
}

// CompileWith is Compile with a chosen one of the MPI's compilers.
func (m MPI) CompileWith(tb testing.TB, compiler, name string, flags ...string) string {
	tb.Helper()
	program := filepath.Join(tb.TempDir(), strings.TrimSuffix(name, filepath.Ext(name)))
	build := exec.CommandContext(tb.Context(), sharedtest.Program(tb, m.Tool(compiler)), append([]string{"-O1", "-o", program, Source(name)}, flags...)...)
	build.Dir = filepath.Dir(program)
	if m.prefix() != "" { // conda's own compilers are not installed
		build.Args = append(build.Args, "-Wl,-rpath,"+filepath.Join(m.prefix(), "lib"))
		build.Env = append(os.Environ(), "OMPI_CC=gcc", "OMPI_CXX=g++", "OMPI_FC=gfortran", "MPICH_CC=gcc", "MPICH_CXX=g++", "MPICH_FC=gfortran")
	}
	if output, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("compiling %s: %v\n%s", name, err, output)
	}
	return program
}
