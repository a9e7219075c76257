package compress_test

import (
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// BenchmarkCompress uses one job, so that the time is that of one core.
func BenchmarkCompress(b *testing.B) {
	sharedtest.OnLAMMPSAndHalo(b, func(b *testing.B, path string) {
		g, oneJob := tracetest.Open(b, path), trace.WithJobs(b.Context(), 1)
		c := tracetest.Must(compress.Collapse(oneJob, g))
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"Collapse", func() { tracetest.Must(compress.Collapse(oneJob, g)) }},
			{"Edges", func() { _ = slices.Collect(c.Edges()) }},
			{"Fold", func() { tracetest.Must(compress.Fold(oneJob, c)) }},
		} {
			b.Run(step.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					step.run()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*g.Len()), "ns/vertex")
			})
		}
	})
}
