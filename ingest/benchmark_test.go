package ingest_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// BenchmarkLAMMPS reads a real program's trace, in each format that tracecomp can write.
func BenchmarkLAMMPS(b *testing.B) {
	benchmarkFormats(b, sharedtest.Path(b, "traces/recorded/lammps-melt-27.tcz"))
}

// BenchmarkNWChem reads the trace of a real program whose calls are irregular.
func BenchmarkNWChem(b *testing.B) {
	benchmarkFormats(b, sharedtest.Path(b, "traces/recorded/nwchem-scf-4.tcz"))
}

// BenchmarkHalo reads a synthetic halo exchange, in which every iteration is the same.
func BenchmarkHalo(b *testing.B) { benchmarkFormats(b, sharedtest.HaloFolder(b)) }

// BenchmarkMiniAMR reads what three tracers wrote of one real program.
func BenchmarkMiniAMR(b *testing.B) {
	benchmarkOpen(b, "dumpi", sharedtest.Path(b, "traces/dumpi/generated/miniamr_8"))
	benchmarkOpen(b, "otf2", sharedtest.Path(b, "traces/otf2/generated/miniamr-8"))
	benchmarkOpen(b, "simgrid", sharedtest.Path(b, "traces/simgrid/miniamr-8"))
}

func benchmarkFormats(b *testing.B, source string) {
	g, folder := tracetest.Open(b, source), b.TempDir()
	csv, graphML, tcz := filepath.Join(folder, "csv"), filepath.Join(folder, "run.graphml"), filepath.Join(folder, "run.tcz")
	must(0, trace.WriteCSV(b.Context(), csv, g.Trace()))
	must(0, archive.WriteFile(b.Context(), tcz, g.Trace()))
	file := must(os.Create(graphML))
	must(0, export.GraphML(b.Context(), file, g))
	must(0, file.Close())

	benchmarkOpen(b, "csv", csv)
	benchmarkOpen(b, "graphml", graphML)
	benchmarkOpen(b, "archive", tcz)
}

// benchmarkOpen uses one job, so that the time is that of one core.
func benchmarkOpen(b *testing.B, name, path string) {
	b.Run(name, func(b *testing.B) {
		oneJob := trace.WithJobs(b.Context(), 1)
		b.ReportAllocs()
		events := 0
		for b.Loop() {
			events += must(ingest.Open(oneJob, path)).Len()
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(events), "ns/event")
	})
}
