package sharedtest

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// HaloFolder generates the CSV trace of a halo exchange for benchmarks: 64 ranks, 130 iterations, 6 neighbours.
func HaloFolder(tb testing.TB) string {
	tb.Helper()
	folder := filepath.Join(tb.TempDir(), "halo")
	generator := exec.CommandContext(tb.Context(), Path(tb, "tools/halo_trace"), "64", "130", "6", folder)
	if output, err := generator.CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return folder
}
