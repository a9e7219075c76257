package compress

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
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
func Outline(ctx context.Context, execution *graph.Graph) (*Outlined, error) {
	o, g := &Outlined{execution: execution}, graphdata.Of(execution)
	var program *outline.Program
	var run *waits.Run
	err := engine.Together(ctx,
		func(ctx context.Context) (err error) { program, err = o.findSteps(ctx); return err },
		func(ctx context.Context) (err error) {
			if waits.HasClocks(g.Trace()) {
				run, err = waits.Measure(ctx, g)
			}
			return err
		})
	if err != nil {
		return nil, err
	}
	o.measured = store.NewHandle(run)
	// The blame takes one goroutine, so the rest goes beside it.
	var totals tally
	err = pool.All(ctx,
		func() error { return o.addCosts(ctx, run) },
		func() error { return o.addWork(ctx, run) },
		func() (err error) { totals, err = tallyPass.Run(ctx, g, tallyArgs{o.labels, o.Len()}); return err },
	)
	if err != nil {
		return nil, err
	}
	totals.fillIn(o, program)
	o.parts = o.buildParts(program)
	return o, nil
}

// OutlineTrace is Outline for the graph of a trace. The options are those of graph.Build.
func OutlineTrace(ctx context.Context, t *trace.Trace, options ...graph.Option) (*Outlined, error) {
	g, err := graph.Build(ctx, t, options...)
	if err != nil {
		return nil, err
	}
	return Outline(ctx, g)
}

// findSteps names the steps, and gives each event its own.
func (o *Outlined) findSteps(ctx context.Context) (*outline.Program, error) {
	program, err := outline.Find(ctx, graphdata.Of(o.execution))
	if err != nil {
		return nil, err
	}
	o.shape = program.Shape()
	o.steps, o.fromStacks = make([]Step, program.Len()), program.FromStacks()
	for id := range o.steps {
		function, site := program.Place(id)
		o.steps[id] = Step{ID: id, Function: function.Name, Site: site}
	}
	o.passes = program.MainLoop()
	o.labels, err = program.Label(ctx)
	return program, err
}
