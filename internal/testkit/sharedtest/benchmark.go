package sharedtest

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// OnLAMMPSAndHalo runs a benchmark on a real program's trace, and on a halo exchange in which every iteration is the same.
func OnLAMMPSAndHalo(b *testing.B, benchmark func(b *testing.B, path string)) {
	b.Run("lammps", func(b *testing.B) { benchmark(b, Path(b, "traces/recorded/lammps-melt-27.tcz")) })
	b.Run("halo", func(b *testing.B) {
		folder := filepath.Join(b.TempDir(), "halo")
		generator := exec.CommandContext(b.Context(), Path(b, "tools/halo_trace"), "64", "260", "6", folder)
		if output, err := generator.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		benchmark(b, folder)
	})
}
