package compress

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/outline/topology"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Outline returns the one program, with loops and branches, that all ranks
// follow. Every call that communicates or may wait belongs to exactly one step,
// and each thread's calls are a walk along the program edges. The totals are
// exact; the order within one pass is not kept.
//
// It takes near-linear time, and fails only if ctx ends.
func Outline(ctx context.Context, g *graph.Graph) (*Outlined, error) {
	o := &Outlined{execution: g}
	if err := o.findSteps(ctx); err != nil {
		return nil, err
	}
	if !waits.HasClocks(g.Trace()) {
		return o, nil
	}
	run, err := waits.Measure(ctx, graphdata.Of(g))
	if err != nil {
		return nil, err
	}
	o.measured = store.NewHandle(run)
	return o, o.addCosts(ctx, run)
}

// OutlineTrace is Outline for the graph of a trace. The options are those of graph.Build.
func OutlineTrace(ctx context.Context, t *trace.Trace, options ...graph.Option) (*Outlined, error) {
	g, err := graph.Build(ctx, t, options...)
	if err != nil {
		return nil, err
	}
	return Outline(ctx, g)
}

// findProgram returns the program that the ranks follow, and how they are arranged.
func findProgram(ctx context.Context, g *graphdata.Graph) (*outline.Program, topology.Shape, error) {
	shape, centre, err := shapeOf(ctx, g)
	if err != nil {
		return nil, shape, err
	}
	program, err := outline.Find(ctx, g.Trace(), outline.Options{EveryCall: g.HasBareCalls(), Centre: centre})
	return program, shape, err
}

// findSteps fills in all but the costs.
func (o *Outlined) findSteps(ctx context.Context) error {
	g := graphdata.Of(o.execution)
	program, shape, err := findProgram(ctx, g)
	if err != nil {
		return err
	}
	if o.labels, err = program.Label(ctx); err != nil {
		return err
	}
	o.shape, o.steps = shape, make([]Step, program.Len())
	for id := range o.steps {
		function, site := program.Place(id)
		o.steps[id] = Step{ID: id, Function: function.Name, Site: site}
	}
	totals, err := tallyPass.Run(ctx, g, tallyArgs{o.labels, o.Len()})
	if err != nil {
		return err
	}
	totals.fillIn(o, program)
	o.parts = o.buildParts(program)
	return nil
}
