// Package compress condenses an execution graph. Collapse makes one node of
// each run of like calls; Fold goes on to find loops and ranks that are alike.
package compress

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/runs"
)

// Collapse returns the condensed graph, working on one rank a task.
//
// On each rank, a longest run of vertices with the same point-to-point
// function becomes one node, and any other vertex a node of its own. A run
// that both sends and receives becomes two: its sends, and then the rest.
// It fails only if ctx ends.
func Collapse(ctx context.Context, execution *graph.Graph) (*Graph, error) {
	g := graphdata.Of(execution)
	found, err := runs.Find(ctx, g)
	if err != nil {
		return nil, err
	}
	return (&Graph{source: execution, data: g, runs: found}).finish(), nil
}
