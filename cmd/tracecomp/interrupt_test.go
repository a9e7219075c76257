package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestCtrlCKeepsTheEarlierOutput(t *testing.T) {
	folder := t.TempDir()
	output := filepath.Join(folder, "out.graphml")
	tracetest.Must(0, os.WriteFile(output, []byte("precious"), 0o600))
	cmd := exec.Command("tracecomp", "compress", "-", "-o", output)
	input := tracetest.Must(cmd.StdinPipe())
	defer input.Close()
	tracetest.Must(0, cmd.Start())
	// This is more than a pipe holds, so the program is reading when it returns.
	tracetest.Must(input.Write([]byte("rank,function\n" + strings.Repeat("0,barrier\n", 100_000))))
	tracetest.Must(0, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != int(exitInterrupted) {
		t.Errorf("got %v", err)
	}
	if kept := string(tracetest.Must(os.ReadFile(output))); kept != "precious" || len(tracetest.Must(os.ReadDir(folder))) != 1 {
		t.Errorf("the output holds %.40q, or has company", kept)
	}
}

func TestCtrlCEndsAWriteThatBlocks(t *testing.T) {
	t.Chdir(t.TempDir())
	// The unmatched sends give a warning just before the output, which is more than a pipe holds.
	tracetest.Must(0, os.WriteFile("run.csv", []byte("rank,function,peer\n1,init\n"+strings.Repeat("0,send,1\n", 10_000)), 0o600))
	tracetest.Must(0, syscall.Mkfifo("fifo", 0o600))
	for _, line := range []string{"graph run.csv -o fifo", "pack run.csv -o fifo", "graph run.csv -o /dev/stdout", "graph run.csv"} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		cmd := exec.CommandContext(ctx, "tracecomp", strings.Fields(line)...)
		tracetest.Must(cmd.StdoutPipe()) // never read
		warnings := tracetest.Must(cmd.StderrPipe())
		tracetest.Must(0, cmd.Start())
		tracetest.Must(bufio.NewReader(warnings).ReadString('\n'))
		time.Sleep(200 * time.Millisecond) // lets it block; an earlier signal must work as well
		tracetest.Must(0, cmd.Process.Signal(os.Interrupt))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != int(exitInterrupted) {
			t.Errorf("%s: got %v", line, err)
		}
		cancel()
	}
}

// signalledAt returns a tracecomp command that gets a signal when it first makes one of some system calls.
// With paths, only the calls on those count.
func signalledAt(t *testing.T, signal, calls string, paths []string, args ...string) *exec.Cmd {
	t.Helper()
	words := []string{"-f", "--detach-on=execve", "-o", os.DevNull, "-e", "trace=" + calls, "-e", "inject=" + calls + ":signal=" + signal}
	for _, path := range paths {
		words = append(words, "-P", path)
	}
	return exec.CommandContext(t.Context(), sharedtest.Program(t, "strace"), slices.Concat(words, []string{"tracecomp"}, args)...)
}

func TestNoDraftStaysForGood(t *testing.T) {
	input := filepath.Join(sharedtest.Root(), "testdata", "halo")
	drafts := func() []string { return tracetest.Must(filepath.Glob(".*")) }
	for _, line := range []string{"convert --to csv -o out", "convert --to parquet -o out", "pack -o out.tcz", "outline -o out.html"} {
		t.Chdir(t.TempDir())
		args := append(strings.Fields(line), input)
		if output, err := signalledAt(t, "KILL", "/^rename", nil, args...).CombinedOutput(); err == nil || len(drafts()) != 1 {
			t.Fatalf("%s was to be killed with a draft, and left %v: %v\n%s", line, drafts(), err, output)
		}
		expectRun(t, 0, "", append([]string{"tracecomp"}, args...)...)
		if len(drafts()) > 0 {
			t.Errorf("after %s ran again, %v is left", line, drafts())
		}
	}

	// The signal comes while the draft is synced, and the command may or may not get to its end.
	t.Chdir(t.TempDir())
	hungUp := signalledAt(t, "HUP", "fsync", nil, "pack", input, "-o", "out.tcz")
	if output, err := hungUp.CombinedOutput(); len(drafts()) > 0 || err != nil && hungUp.ProcessState.ExitCode() != int(exitInterrupted) {
		t.Errorf("SIGHUP left %v: %v\n%s", drafts(), err, output)
	}
}
