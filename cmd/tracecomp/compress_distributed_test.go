//go:build mpi

package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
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
	expectRun(t, 2, "--fold works on one process", divided(2, "run", "--fold", "-o", "failed.dot")...)
	if _, err := os.Stat("failed.dot"); err == nil {
		t.Error("a failed job left its output")
	}
}
