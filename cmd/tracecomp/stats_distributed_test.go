//go:build mpi

package main

import (
	"os/exec"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestDistributedStatsPrintWhatOneProcessDoes(t *testing.T) {
	m, miniAMR := mpitest.Linked(), sharedtest.Path(t, "traces/dumpi/generated/miniamr_8")
	for _, flags := range [][]string{nil, {"--json", "--events", "all"}} {
		command := slices.Concat([]string{"tracecomp", "stats", miniAMR}, flags)
		want := tracetest.Must(exec.CommandContext(t.Context(), command[0], command[1:]...).Output())
		got, err := m.Command(t, 3, append(command, "--distributed")...).Output()
		if err != nil || string(got) != string(want) {
			t.Errorf("%v on 3 processes: %v\n%s\nwant\n%s", command, err, got, want)
		}
	}
	expectRun(t, 2, "--ranks works on one process", m.Launch(2, "tracecomp", "stats", miniAMR, "--distributed", "--ranks", "0")...)
}
