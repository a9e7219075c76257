package archive_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/sharedtest"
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
