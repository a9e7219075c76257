package archive_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func TestRealProgramsPackFarSmallerThanWithXZ(t *testing.T) {
	xz := sharedtest.Program(t, "xz")
	for _, name := range []string{"lulesh_8", "miniamr_8", "npb_cg_4", "npb_lu_4"} {
		original := must(ingest.Open(t.Context(), sharedtest.Path(t, "traces", "dumpi", "generated", name)))
		var text strings.Builder
		files := csvOf(t, original)
		for _, file := range slices.Sorted(maps.Keys(files)) {
			text.WriteString(files[file])
		}
		command := exec.CommandContext(t.Context(), xz, "-9", "-T1")
		command.Stdin = strings.NewReader(text.String())
		if theirs, ours := len(must(command.Output())), len(pack(t, original)); 18*ours > 10*theirs {
			t.Errorf("%s takes %d bytes, and %d with xz", name, ours, theirs)
		}
	}
}

func TestARecordedHaloExchangeIsTinyWithoutTimes(t *testing.T) {
	folder := t.TempDir()
	tracecomp, halo, recorded := filepath.Join(folder, "tracecomp"), filepath.Join(folder, "halo"), filepath.Join(folder, "run")
	for _, command := range [][]string{
		{sharedtest.Program(t, "mpicc.openmpi"), "-O2", "-DCELLS=8192", sharedtest.Path(t, "programs", "halo.c"), "-o", halo},
		{"go", "build", "-o", tracecomp, "../cmd/tracecomp"},
		append([]string{tracecomp, "record", "-o", recorded, "--cache", filepath.Join(folder, "cache"), "--"}, mpitest.OpenMPI.Command(t, 16, halo, "500").Args...),
	} {
		if output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
	}
	original := must(ingest.Open(t.Context(), recorded))
	if size := len(pack(t, original, archive.DropTimes())); size > 1238 || original.Len() < 16*500*17 {
		t.Errorf("%d events take %d bytes", original.Len(), size)
	}
}
