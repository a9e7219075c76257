package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/slurmtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// slurmExamples returns the blocks that use srun on a page of the manual.
func slurmExamples(name string) (blocks []string) {
	page := tracetest.Must(os.ReadFile(filepath.Join(sharedtest.Root(), "docs", name)))
	for _, block := range fenced.FindAllStringSubmatch(string(page), -1) {
		if block[1] == "sh" && strings.Contains(block[2], "srun") {
			blocks = append(blocks, block[2])
		}
	}
	return blocks
}

func TestTheManualsExamplesUnderSlurm(t *testing.T) {
	halo, trouble := mpitest.OpenMPI.Compile(t, "halo.c"), mpitest.OpenMPI.Compile(t, "trouble.cpp")
	slurmtest.Start(t)
	t.Setenv("XDG_CACHE_HOME", mpitest.CacheHome())
	t.Setenv("OMPI_MCA_mpi_yield_when_idle", "1")
	t.Setenv("OMPI_MCA_pml", "ob1")
	t.Setenv("OMPI_MCA_btl", "self,vader")
	prepare := func(script, program string) {
		t.Chdir(t.TempDir())
		tracetest.Must(0, os.Symlink(program, "app"))
		tracetest.Must(0, os.WriteFile("job.sh", []byte(script), 0o666))
	}
	expectArchive := func(status int, want string) {
		t.Helper()
		expectRun(t, status, want, "tracecomp", "check", "run.tcz")
		if info, err := os.Stat("run.tcz"); err != nil || info.IsDir() {
			log, _ := os.ReadFile("log")
			t.Errorf("run.tcz is no archive:\n%s", log)
		}
	}
	examples := slurmExamples("record.md")
	if len(examples) != 3 {
		t.Fatalf("the manual has %d examples", len(examples))
	}
	for _, example := range examples {
		prepare(example, halo)
		if strings.Contains(example, "#SBATCH") {
			expectRun(t, 0, "Submitted", "sbatch", "--output", "log", "job.sh")
		} else {
			expectRun(t, 0, "recorded 4 ranks", "sh", "job.sh")
		}
		slurmtest.AwaitJobs(t)
		expectArchive(0, "4 ranks)")
	}

	// Slurm ends a cancelled job as it does one at its time limit, which takes a minute at least.
	const cycle = "rank 3 waits in MPI_Ssend for rank 0"
	for _, example := range examples[1:] {
		prepare(strings.ReplaceAll(example, "pmix ./app", "pmix ./app cycle"), trouble)
		job := strings.TrimSpace(string(tracetest.Must(exec.Command("sbatch", "--parsable", "--output", "log", "job.sh").Output())))
		slurmtest.Await(t, "the deadlock", func() bool {
			report, _ := exec.Command("tracecomp", "check", "run.tcz").Output()
			return strings.Contains(string(report), cycle)
		})
		expectRun(t, 0, "", "scancel", job)
		slurmtest.AwaitJobs(t)
		if strings.Contains(example, "--finish") { // which the script did not reach
			expectRun(t, 1, cycle, "tracecomp", "check", "run.tcz")
			expectRun(t, 0, "recorded 4 ranks", "tracecomp", "record", "-o", "run.tcz", "--finish")
		}
		expectArchive(1, cycle)
	}
}
