package programs

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/mpi"
)

func drawNetwork(t *rapid.T, n mpi.Network) mpi.Network {
	n.Latency = rapid.SampledFrom([]time.Duration{0, 300, 1000, 20_000, 1_000_000}).Draw(t, "latency")
	n.Bandwidth = rapid.SampledFrom([]float64{0, 1e8, 3e9, 1e10}).Draw(t, "bandwidth")
	n.EagerLimit = rapid.SampledFrom([]int{0, 1000, 1 << 16}).Draw(t, "eager limit")
	return n
}

func TestAPredictionIsWithinTwoPercentOfARerun(t *testing.T) {
	for _, p := range All {
		if p.Name == "race" || p.Name == "deadlock" {
			continue
		}
		t.Run(p.Name, func(t *testing.T) {
			sharedtest.Property(t, func(r *rapid.T) { checkPrediction(t, r, &p) })
		})
	}
}

func checkPrediction(t *testing.T, r *rapid.T, p *Program) {
	config := mpi.Config{Ranks: rapid.IntRange(2, 13).Draw(r, "ranks"), Seed: rapid.Uint64().Draw(r, "seed"), Network: mpi.DefaultNetwork()}
	config.Network = drawNetwork(r, config.Network)
	config.Network.Jitter *= time.Duration(rapid.IntRange(0, 1).Draw(r, "jitter"))
	config.RanksPerProcess = []int{rapid.IntRange(1, 4).Draw(r, "ranks per process")}
	s := Settings{Count: rapid.SampledFrom([]int{1, 100, 3000, 9001}).Draw(r, "count"), Iterations: rapid.IntRange(1, 3).Draw(r, "iterations")}
	s.Root, s.MaxSends = rapid.IntRange(0, config.Ranks-1).Draw(r, "root"), rapid.IntRange(0, 2).Draw(r, "max sends")
	if p.Algorithms != nil {
		s.Algorithm = rapid.SampledFrom(p.Algorithms).Draw(r, "algorithm")
	}
	if s.Algorithm == "hybrid" {
		s.Threshold, s.Count = 1, 9001
	}
	recorded := must(p.Run(t.Context(), mpi.Run, config, s))

	config.Network = drawNetwork(r, config.Network)
	n := config.Network
	scenario := analyze.Scenario{Latencies: []time.Duration{n.Latency}, Bandwidths: []float64{n.Bandwidth}, EagerLimit: &n.EagerLimit}
	// The hybrid allreduce has elements of another size.
	if function := map[string]string{"reduce": "reduce", "allreduce": "allreduce", "reduce-scatter": "reduce_scatter"}[p.Name]; function != "" && s.Algorithm != "hybrid" {
		s.Algorithm = rapid.SampledFrom(slices.DeleteFunc(slices.Clone(p.Algorithms), func(a string) bool { return a == "hybrid" })).Draw(r, "new algorithm")
		scenario.Algorithms = map[string]mpi.Algorithm{function: must(mpi.ParseAlgorithm(s.Algorithm))}
	}
	rerun := must(p.Run(t.Context(), mpi.Run, config, s))
	got := must(analyze.Predict(t.Context(), must(graph.Build(t.Context(), recorded.Trace)), scenario))
	if miss := math.Abs(float64(got.Predicted - rerun.Time)); miss > 0.02*float64(rerun.Time) || got.BaselineError > 0.02 || len(got.Doubts) > 0 {
		r.Fatalf("predicted %v and the rerun takes %v; the baseline is %v for %v; doubts: %q", got.Predicted, rerun.Time, got.Baseline, got.Wall, got.Doubts)
	}
}
