// Package measured gives each call of a run its step in the program and its wait.
package measured

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Run is what the outline, the profile and the table of calls all begin with.
type Run struct {
	Labels *outline.Labels
	// MainLoop is nil if the program has no loop. Holder is the function that holds it, if the trace has whole stacks.
	MainLoop *outline.MainLoop
	Holder   []trace.Frame
	// Waits is nil for a run without clocks.
	Waits *waits.Run
}

// Find also returns the program, which is large without stacks, and so should not be kept. It fails only if ctx ends.
func Find(ctx context.Context, g *graphdata.Graph) (r *Run, program *outline.Program, err error) {
	r = new(Run)
	findSteps := func(ctx context.Context) (err error) {
		if program, err = outline.Find(ctx, g); err != nil {
			return err
		}
		if r.MainLoop = program.MainLoop(); r.MainLoop != nil {
			r.Holder = program.Holder(r.MainLoop.Part)
		}
		r.Labels, err = program.Label(ctx)
		return err
	}
	findWaits := func(ctx context.Context) (err error) {
		if waits.HasClocks(g.Trace()) {
			r.Waits, err = waits.Measure(ctx, g)
		}
		return err
	}
	err = engine.Together(ctx, findSteps, findWaits)
	return r, program, err
}
