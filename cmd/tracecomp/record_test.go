package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

var recorders = filepath.Join(mpitest.CacheHome(), "tracecomp")

// expectRun runs a command in the working folder, and checks its exit status and a part of its output.
func expectRun(t *testing.T, status int, want string, command ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	output := mpitest.Capture(cmd)
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status || !strings.Contains(output.String(), want) {
		t.Errorf("%v: %v, want status %d and %q in:\n%s", command, err, status, want, output)
	}
}

// awaitCheck gives up after a minute, and leaves the complaint to what follows.
func awaitCheck(path, want string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if output, _ := exec.Command("tracecomp", "check", path).Output(); strings.Contains(string(output), want) {
			return
		}
	}
}

func TestRecordCommand(t *testing.T) {
	m := mpitest.OpenMPI
	sharedtest.Program(t, m.Tool("mpirun"))
	program := m.Compile(t, "trouble.cpp")
	t.Chdir(t.TempDir())
	record := func(folder string, command ...string) []string {
		return slices.Concat([]string{"tracecomp", "record", "--cache", "cache", "-o", folder, "--"}, command)
	}

	expectRun(t, 5, "done 0\n", record("it's a run", m.Launch(2, program, "exit")...)...)
	expectRun(t, 0, "no problem", "tracecomp", "check", "it's a run")

	expectRun(t, 2, "no MPI call was captured", record("nothing", "true")...)
	expectRun(t, 2, "RTLD_DEFAULT", record("nothing.tcz", "true")...)
	if _, err := os.Stat("nothing.tcz"); err == nil {
		t.Error("a folder is left in the archive's place")
	}
	expectRun(t, 9, "no MPI call was captured", record("nothing", "sh", "-c", "exit 9")...)

	const batch = `eval "$(tracecomp record --cache cache -o "bat'ch" --print-env -- "$0")" && "$@" && "$@"`
	expectRun(t, 0, "done", append([]string{"sh", "-c", batch, program}, m.Launch(2, program, "well")...)...)
	expectRun(t, 0, "2 ranks): no problem", "tracecomp", "check", "bat'ch")
	expectRun(t, 0, "→ bat'ch/job-2", "tracecomp", "record", "--finish", "-o", "bat'ch")

	words := record("slow.tcz", m.Launch(2, program, "spin")...)
	slow := exec.Command(words[0], words[1:]...)
	tracetest.Must(0, slow.Start())
	awaitCheck("slow.tcz", "rank 0 has been in MPI_Allreduce")
	expectRun(t, 0, "Running: after ", "tracecomp", "check", "--pedantic", "slow.tcz")
	output, err := exec.Command("tracecomp", "stats", "--strict", "slow.tcz").CombinedOutput()
	if err != nil || strings.Count(string(output), "warning: ") != 1 || !strings.Contains(string(output), "the job still runs") {
		t.Errorf("stats of a running job: %v\n%s", err, output)
	}
	tracetest.Must(0, slow.Process.Signal(syscall.SIGTERM))
	_ = slow.Wait()
	expectRun(t, 1, "Waiting: rank 0 waits in MPI_Allreduce", "tracecomp", "check", "slow.tcz")

	words = record("hang", m.Launch(3, program, "cycle")...)
	job := exec.Command(words[0], words[1:]...)
	before := time.Now()
	tracetest.Must(0, job.Start())
	awaitCheck("hang", "wait_cycle")
	expectRun(t, 2, "another record has this output", record("hang", "true")...)
	expectRun(t, 2, "will finish it", "tracecomp", "record", "--finish", "-o", "hang")
	tracetest.Must(0, job.Process.Signal(syscall.SIGTERM))
	if job.Wait() == nil {
		t.Error("a terminated job exited with 0")
	}
	expectRun(t, 1, "rank 2 waits in MPI_Ssend for rank 0", "tracecomp", "check", "hang")
	hang := tracetest.Must(ingest.Open(t.Context(), "hang"))
	if at, known := hang.Ended(); !known || at < hang.Rank(0).Event(hang.Rank(0).Len()-1).Start || at > time.Since(before) {
		t.Errorf("the job was stopped at %v (known: %t)", at, known)
	}

	// With no compiler on the path, the cache still serves, and an empty one says what is missing.
	tracecomp, bin := tracetest.Must(exec.LookPath("tracecomp")), t.TempDir()
	tracetest.Must(0, os.Symlink(sharedtest.Program(t, "ldd"), filepath.Join(bin, "ldd")))
	t.Setenv("PATH", bin)
	expectRun(t, 0, "export LD_PRELOAD=", tracecomp, "record", "--cache", "cache", "-o", "later", "--print-env", program)
	expectRun(t, 2, "--mpicc", tracecomp, "record", "--cache", "empty", "-o", "last", "--print-env", program)
}
