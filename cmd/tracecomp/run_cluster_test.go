//go:build mpi

package main

import (
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestRunUnderMpirun(t *testing.T) {
	m := mpitest.Linked()
	sharedtest.Program(t, m.Tool("mpirun"))
	t.Chdir(t.TempDir())
	run := func(processes int, arguments ...string) []string {
		return m.Launch(processes, append([]string{"tracecomp", "run"}, arguments...)...)
	}
	expectRun(t, 0, "allreduce (ring) on 4 ranks: result correct\ntime ", run(4, "allreduce", "--algorithm", "ring", "--internals", "-o", "ring")...)
	expectRun(t, 0, `"messages":24,`, "tracecomp", "stats", "--json", "--strict", "ring")
	expectRun(t, 0, "on 5 ranks: result correct", run(2, "reduce-scatter", "--algorithm", "endpoints", "--ranks-per-process", "2,3")...)
	expectRun(t, 0, "on 6 ranks: result correct", run(3, "allreduce", "--algorithm", "endpoints")...)
	expectRun(t, 2, "not empty", run(2, "ring", "-o", "ring")...)
}
