package otf2_test

import (
	"bytes"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/export/otf2"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// The long run's files have several chunks.
func TestSegmentsGiveTheBytesOfTheWhole(t *testing.T) {
	for _, name := range []string{"lammps-melt-8-long", "lammps-melt-4-stopped", "gromacs-water-8pme"} {
		path := sharedtest.Path(t, "traces/recorded", name+".tcz")
		for _, selection := range []trace.Selection{{}, tracetest.MiddleOf(tracetest.Open(t, path).Trace())} {
			whole, wholeFolder, cutFolder := tracetest.Must(ingest.Open(t.Context(), path, ingest.Select(selection))), t.TempDir(), t.TempDir()
			want := tracetest.Must(otf2.WriteInSegments(t.Context(), wholeFolder, whole, whole.Len()))
			got := tracetest.Must(otf2.WriteInSegments(t.Context(), cutFolder, tracetest.OpenSpooled(t, path, ingest.Select(selection)), whole.Len()/11))
			if !slices.Equal(got, want) {
				t.Errorf("%s loses %q, and as a whole %q", name, got, want)
			}
			files := append(tracetest.Must(fs.Glob(os.DirFS(wholeFolder), "traces/*")), "traces.def")
			for _, file := range files {
				if !bytes.Equal(tracetest.Must(fs.ReadFile(os.DirFS(cutFolder), file)), tracetest.Must(fs.ReadFile(os.DirFS(wholeFolder), file))) {
					t.Errorf("%s with %+v: %s differs", name, selection, file)
				}
			}
		}
	}
}
