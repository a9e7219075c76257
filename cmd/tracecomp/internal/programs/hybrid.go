package programs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/internal/codec"
	"github.com/tracecomp/tracecomp/mpi"
)

func (s *Settings) sample(rank int) []float32 {
	at := slices.IndexFunc(codec.Signals, func(signal codec.Signal) bool { return signal.Name == s.Data })
	return codec.Signals[at].Sample(s.Count, uint64(rank))
}

// serialReduction returns what the hybrid allreduce should give, worked out once for all ranks of a process.
func serialReduction(s Settings, ranks int) func() []float64 {
	combine := map[string]func(a, b float64) float64{"min": math.Min, "max": math.Max, "sum": func(a, b float64) float64 { return a + b }}[s.Op]
	return sync.OnceValue(func() []float64 {
		totals := make([]float64, s.Count)
		for rank := range ranks {
			for i, value := range s.sample(rank) {
				if rank == 0 {
					totals[i] = float64(value)
				} else {
					totals[i] = combine(totals[i], float64(value))
				}
			}
		}
		return totals
	})
}

func hybrid(j *job, c *mpi.Comm) error {
	// An exact call rounds at each level of its tree, and no sample reaches 2.
	rounding := 2 * float64(c.Size()) * (2 + math.Log2(float64(c.Size()))) * 0x1p-24
	allowed := cmp.Or(j.Bound, codec.DefaultBound) + rounding
	data, result := j.sample(c.Rank()), make([]float32, j.Count)
	return j.repeat(func() error {
		clear(result)
		mpi.Allreduce(c, data, result, operation[float32](j.Op))
		for i, want := range j.expected() {
			miss := math.Abs(float64(result[i]) - want)
			if !(miss <= allowed) {
				return fmt.Errorf("wrong result: element %d is %g and should be within %g of %g", i, result[i], allowed, want)
			}
			if c.Rank() == 0 {
				j.outcome.LargestError = max(j.outcome.LargestError, miss)
			}
		}
		return nil
	})
}
