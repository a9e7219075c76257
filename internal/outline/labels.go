package outline

import (
	"context"
	"iter"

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
		own := &threads[k]
		before := store.Of(own.rank).Before
		inOrder := labels.Fill(before)
		p.follow(k, func(event int, step int32, _ bool) bool {
			if own.events == nil {
				inOrder.Add(step)
			} else {
				*labels.Edit(before + event) = step
			}
			return true
		})
		return nil
	})
}

// follow visits each event of a thread with its step, and says whether it begins a call that is a step.
func (p *Program) follow(thread int, visit func(event int, step int32, begins bool) bool) {
	sequence, run, symbol, step := int(p.sequenceOf[thread]), -1, int32(NoStep), int32(NoStep)
	for event, place := range p.calls.threads[thread].all {
		switch {
		case place == NoStep:
			step = NoStep
		case place == continued:
		case p.symbolOf[place] != symbol:
			run, symbol = run+1, p.symbolOf[place]
			fallthrough
		default:
			step = p.program.StepOf(sequence, run, symbol)
		}
		if !visit(event, step, place >= 0) {
			return
		}
	}
}

// callsOf yields the first event and the step of each of a thread's calls that is a step.
func (p *Program) callsOf(thread int) iter.Seq2[int, int32] {
	return func(yield func(int, int32) bool) {
		p.follow(thread, func(event int, step int32, begins bool) bool { return !begins || yield(event, step) })
	}
}
