package graph_test

import (
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// BenchmarkGraph uses one job, so that the time is that of one core.
func BenchmarkGraph(b *testing.B) {
	sharedtest.OnLAMMPSAndHalo(b, func(b *testing.B, path string) {
		g, oneJob := tracetest.Open(b, path), trace.WithJobs(b.Context(), 1)
		build := func() *graph.Graph { return tracetest.Must(graph.Build(oneJob, g.Trace())) }
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"Build", func() { build() }},
			{"Build+LogicalTime", func() { build().LogicalTime(0) }},
			{"CausalOrder", func() { _ = slices.Collect(g.CausalOrder()) }},
			{"Edges", func() { _ = slices.Collect(g.Edges()) }},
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
