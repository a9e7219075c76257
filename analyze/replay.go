package analyze

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/causal"
	"github.com/tracecomp/tracecomp/internal/graphdata"
)

// maxCycles are reported of a trace whose order is impossible; more would say nothing new.
const maxCycles = 1000

func dataOf(g *graph.Graph) *graphdata.Graph { return (*graphdata.Graph)(g) }

// findImpossibleOrders runs the calls again, and lets each return only when those that it
// waits for have been entered. The calls that are left waiting form cycles.
func findImpossibleOrders(ctx context.Context, g *graph.Graph) ([]problem, error) {
	var problems []problem
	report := func(calls []causal.Call) bool {
		cycle := make([]eventRef, len(calls))
		for i, call := range calls {
			cycle[i] = eventRef{g.Trace().Ranks()[call.Rank], call.Event}
		}
		problems = append(problems, describeCycle("calls that cannot all have returned", cycle))
		return len(problems) < maxCycles
	}
	data := dataOf(g)
	err := causal.Replay(ctx, data.Threads(data.WaitOf), causal.Visitor{Cycle: report})
	return problems, err
}
