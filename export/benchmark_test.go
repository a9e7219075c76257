package export_test

import (
	"context"
	"io"
	"testing"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// BenchmarkLAMMPS exports the graphs of a real program's trace.
func BenchmarkLAMMPS(b *testing.B) {
	benchmarkRun(b, sharedtest.Path(b, "traces/recorded/lammps-melt-27.tcz"))
}

// BenchmarkHalo exports the graphs of a synthetic halo exchange, in which every iteration is the same.
func BenchmarkHalo(b *testing.B) { benchmarkRun(b, sharedtest.HaloFolder(b)) }

func benchmarkRun(b *testing.B, path string) {
	g := tracetest.Open(b, path)
	c := collapse(g)
	benchmarkFormats(b, "execution", g)
	benchmarkFormats(b, "condensed", c)
	benchmarkFormats(b, "folded", tracetest.Must(compress.Fold(ctx, c)))
}

// benchmarkFormats uses one job, so that the time is that of one core.
func benchmarkFormats[G export.Graph](b *testing.B, form string, g G) {
	oneJob := trace.WithJobs(ctx, 1)
	for _, format := range []struct {
		name  string
		write func(context.Context, io.Writer, G) error
	}{{"graphml", export.GraphML[G]}, {"dot", export.DOT[G]}, {"json", export.JSON[G]}} {
		b.Run(form+"/"+format.name, func(b *testing.B) {
			b.SetBytes(int64(len(text(format.write, g))))
			b.ReportAllocs()
			for b.Loop() {
				tracetest.Must(0, format.write(oneJob, io.Discard, g))
			}
		})
	}
}
