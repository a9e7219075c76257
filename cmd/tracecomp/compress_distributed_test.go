//go:build mpi

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/slurmtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestDistributedUnderMpirun(t *testing.T) {
	m, miniAMR := mpitest.Linked(), sharedtest.Path(t, "traces/dumpi/generated/miniamr_8")
	sharedtest.Program(t, m.Tool("mpirun"))
	t.Chdir(t.TempDir())
	divided := func(processes int, arguments ...string) []string {
		return m.Launch(processes, append([]string{"tracecomp", "compress", "--distributed"}, arguments...)...)
	}
	expectRun(t, 0, "", "tracecomp", "convert", miniAMR, "-o", "run")
	expectRun(t, 0, "", "tracecomp", "pack", miniAMR, "-o", "run.tcz")
	for processes, c := range map[int]struct{ input, extension string }{
		2: {"run.tcz", ".dot"}, 3: {sharedtest.Path(t, "traces/otf2/public/tracer-stencil4d-32"), ".graphml"}, 5: {"run", ".graphml"},
	} {
		expectRun(t, 0, "", "tracecomp", "compress", c.input, "-o", "one"+c.extension)
		expectRun(t, 0, fmt.Sprintf("nodes, on %d processes", processes), divided(processes, c.input, "-o", "several"+c.extension)...)
		expectRun(t, 0, "", "cmp", "one"+c.extension, "several"+c.extension)
	}

	tracetest.Must(0, os.WriteFile("run/rank-7.csv", []byte("function,peer\nsend,x\n"), 0o600))
	expectRun(t, 2, `tracecomp: run/rank-7.csv: line 2: peer "x" is not a number`+"\n", divided(3, "run", "-o", "failed.dot")...)
	expectRun(t, 2, "cannot be divided", divided(2, sharedtest.Path(t, "traces/simgrid/basic-4"), "-o", "failed.dot")...)
	if _, err := os.Stat("failed.dot"); err == nil {
		t.Error("a failed job left its output")
	}
}

func TestDistributedUnderSlurm(t *testing.T) {
	miniAMR, examples := sharedtest.Path(t, "traces/dumpi/generated/miniamr_8"), slurmExamples("distributed.md")
	if len(examples) != 1 {
		t.Fatalf("the manual has %d examples", len(examples))
	}
	plugin := map[mpitest.MPI]string{mpitest.OpenMPI: "--mpi=pmix", mpitest.MPICH: "--mpi=pmi2"}[mpitest.Linked()]
	slurmtest.Start(t)
	scratch := t.TempDir()
	t.Chdir(scratch)
	t.Setenv("SCRATCH", scratch)
	t.Setenv("OMPI_MCA_mpi_yield_when_idle", "1")
	t.Setenv("OMPI_MCA_pml", "ob1")
	t.Setenv("OMPI_MCA_btl", "self,vader")
	tracetest.Must(0, os.Symlink(sharedtest.Program(t, "tracecomp"), "tracecomp"))
	tracetest.Must(0, os.WriteFile("job.sh", []byte(strings.ReplaceAll(examples[0], "--mpi=pmix", plugin)), 0o666))
	expectRun(t, 0, "", "tracecomp", "convert", miniAMR, "-o", "run")
	expectRun(t, 0, "", "tracecomp", "compress", "run", "-o", "one.graphml")

	// The options shrink the manual's job to the one node.
	expectRun(t, 0, "Submitted", "sbatch", "--nodes=1", "--cpus-per-task=2", "--mem=0", "--output=log", "job.sh")
	slurmtest.AwaitJobs(t)
	expectRun(t, 0, "nodes, on 4 processes", "cat", "log")
	expectRun(t, 0, "", "cmp", "one.graphml", "run.graphml")
	expectSameAsAlone(t, []string{"srun", plugin, "--ntasks=3"}, miniAMR)

	failing := func(launcher ...string) []string {
		return append(launcher, "tracecomp", "compress", "run", "--distributed", "-o", "failed.dot")
	}
	// Without the plugin, MPICH makes each task a job of its own. Open MPI stops by itself, and so gets only the variable.
	alone := map[mpitest.MPI][]string{mpitest.OpenMPI: {"env", "SLURM_STEP_NUM_TASKS=3"}, mpitest.MPICH: {"srun", "--mpi=none", "--ntasks=3"}}
	expectRun(t, 2, "srun needs --mpi=", failing(alone[mpitest.Linked()]...)...)
	tracetest.Must(0, os.WriteFile("run/rank-7.csv", []byte("function,peer\nsend,x\n"), 0o600))
	expectRun(t, 2, `tracecomp: run/rank-7.csv: line 2: peer "x" is not a number`+"\n", failing("srun", plugin, "--ntasks=3")...)
	if _, err := os.Stat("failed.dot"); err == nil {
		t.Error("a failed job left its output")
	}
}
