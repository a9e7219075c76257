package outline

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Labels is the step of each event, or NoStep.
type Labels = spool.Column[int32]

// StepOf returns the step of an event.
func StepOf(labels *Labels, r *trace.Rank, event int) int32 {
	return *labels.At(store.Of(r).Before + event)
}

// Label finds the step of each event. It fails only if ctx ends.
func (p *Program) Label(ctx context.Context) (*Labels, error) {
	t, threads := p.calls.trace, p.calls.threads
	labels := spool.NewColumn[int32](store.Of(t).Cache, t.Len())
	defer labels.Trim()
	return labels, pool.Each(ctx, len(threads), func(k int) error {
		own, steps := &threads[k], p.program.Steps[p.sequenceOf[k]]
		before := store.Of(own.rank).Before
		inOrder := labels.Fill(before)
		run, symbol, step := -1, int32(NoStep), int32(NoStep)
		for event, place := range own.all {
			switch {
			case place == NoStep:
				step = NoStep
			case place == continued:
			case p.symbolOf[place] != symbol:
				run, symbol = run+1, p.symbolOf[place]
				fallthrough
			default:
				step = steps[run]
			}
			if own.events == nil {
				inOrder.Add(step)
			} else {
				*labels.Edit(before + event) = step
			}
		}
		return nil
	})
}
