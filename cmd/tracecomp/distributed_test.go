//go:build mpi

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestDistributedCommandsPrintWhatOneProcessDoes(t *testing.T) {
	m, miniAMR := mpitest.Linked(), sharedtest.Path(t, "traces/dumpi/generated/miniamr_8")
	for _, words := range [][]string{{"stats"}, {"stats", "--json", "--events", "all"}, {"outline"}, {"outline", "--format", "json"}} {
		command := slices.Concat([]string{"tracecomp"}, words, []string{miniAMR})
		want := tracetest.Must(exec.CommandContext(t.Context(), command[0], command[1:]...).Output())
		got, err := m.Command(t, 3, append(command, "--distributed")...).Output()
		if err != nil || string(got) != string(want) {
			t.Errorf("%v on 3 processes: %v\n%s\nwant\n%s", command, err, got, want)
		}
	}
	expectRun(t, 2, "--ranks works on one process", m.Launch(2, "tracecomp", "stats", miniAMR, "--distributed", "--ranks", "0")...)
	expectRun(t, 2, "a report needs the whole run", m.Launch(2, "tracecomp", "outline", miniAMR, "--distributed", "--format", "html")...)
}

func TestDistributedPackWritesWhatOneProcessDoes(t *testing.T) {
	m, miniAMR := mpitest.Linked(), sharedtest.Path(t, "traces/dumpi/generated/miniamr_8")
	want, got := filepath.Join(t.TempDir(), "one.tcz"), filepath.Join(t.TempDir(), "three.tcz")
	for _, flags := range [][]string{nil, {"--drop-times"}} {
		expectRun(t, 0, "events", slices.Concat([]string{"tracecomp", "pack", miniAMR, "-o", want}, flags)...)
		expectRun(t, 0, "events", m.Launch(3, slices.Concat([]string{"tracecomp", "pack", miniAMR, "-o", got, "--distributed"}, flags)...)...)
		if !bytes.Equal(tracetest.Must(os.ReadFile(got)), tracetest.Must(os.ReadFile(want))) {
			t.Errorf("with the flags %v, the archives differ", flags)
		}
	}
}
