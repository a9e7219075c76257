//go:build mpi

package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

// expectSameAsAlone runs each command that has --distributed, with most of its flags. It writes into the current folder.
func expectSameAsAlone(t *testing.T, launcher []string, input string) {
	run := func(words ...string) []byte {
		printed, err := exec.CommandContext(t.Context(), words[0], words[1:]...).Output()
		if err != nil {
			t.Errorf("%v: %v", words, err)
		}
		for _, name := range []string{"out.html", "out.tcz"} {
			written, _ := os.ReadFile(name)
			printed = append(printed, written...)
			_ = os.Remove(name)
		}
		return printed
	}
	for _, command := range []string{
		"compress --fold --costs --ranks 1-6", "compress --events all --collective-edges clique --format json --between MPI_Allreduce:2:9",
		"stats --json --events all", "check --json", "outline -o out.html", "profile --json --between MPI_Allreduce:2:40", "pack -o out.tcz --drop-times",
	} {
		words := slices.Concat([]string{"tracecomp"}, strings.Fields(command), []string{input})
		alone, together := run(words...), run(slices.Concat(launcher, words, []string{"--distributed"})...)
		if len(alone) == 0 || !bytes.Equal(together, alone) {
			t.Errorf("%s gives %d bytes on one process, and %d others on several", command, len(alone), len(together))
		}
	}
}

func TestDistributedCommandsGiveWhatOneProcessDoes(t *testing.T) {
	m, miniAMR := mpitest.Linked(), sharedtest.Path(t, "traces/dumpi/generated/miniamr_8")
	sharedtest.Program(t, m.Tool("mpirun"))
	t.Chdir(t.TempDir())
	expectSameAsAlone(t, m.Launch(3), miniAMR)
}
