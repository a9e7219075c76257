package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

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
