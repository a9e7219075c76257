package compress

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
)

// Sizes says how far a run compresses.
type Sizes struct {
	Vertices, CondensedNodes, FoldedNodes, Lanes, OutlineSteps int
	Topology                                                   Topology
}

// SizesOf finds the sizes that Collapse, Fold and Outline would give, without the work of their edges and totals.
// It fails only if ctx ends.
func SizesOf(ctx context.Context, execution *graph.Graph) (s Sizes, err error) {
	g := graphdata.Of(execution)
	var programs []*program
	err = engine.Together(ctx,
		func(ctx context.Context) error {
			steps, shape, err := outline.Measure(ctx, g)
			s.OutlineSteps, s.Topology = steps, topologyOf(shape)
			return err
		},
		func(ctx context.Context) (err error) { programs, err = rollRanks(ctx, g, nil); return err })
	if err != nil {
		return s, err
	}
	s.Vertices = g.Len()
	for _, p := range programs {
		s.CondensedNodes += p.nodes
	}
	for _, lane := range mergeRanks(programs, g.Run().WorldSize, membersOf(g.Trace(), programs)) {
		s.Lanes++
		s.FoldedNodes += len(lane.programs[0].leaves)
	}
	return s, nil
}
