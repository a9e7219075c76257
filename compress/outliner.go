package compress

import (
	"context"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/profile/measured"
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
	found, program, err := measured.Find(ctx, g)
	if err != nil {
		return nil, err
	}
	o.measurements, o.labels, o.passes = store.NewHandle(found), found.Labels, found.MainLoop
	o.nameSteps(program)
	var totals tally
	err = pool.All(ctx,
		func() error { return o.addCosts(ctx, found.Waits) },
		func() error { return o.addWork(ctx, found.Waits) },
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

// nameSteps gives each step its function and site.
func (o *Outlined) nameSteps(program *outline.Program) {
	o.shape = program.Shape()
	o.steps, o.fromStacks = make([]Step, program.Len()), program.FromStacks()
	for id := range o.steps {
		function, site := program.Place(id)
		o.steps[id] = Step{ID: id, Function: function.Name, Site: site}
	}
}
