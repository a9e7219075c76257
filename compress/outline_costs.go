package compress

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// costs is what the profile finds of each call. It is empty for a run without clocks.
type costs struct {
	run   *waits.Run
	blame *waits.Blame
}

func costsOf(ctx context.Context, g *graphdata.Graph) (costs, error) {
	if !waits.HasClocks(g.Trace()) {
		return costs{}, nil
	}
	run, err := waits.Measure(ctx, g)
	if err != nil {
		return costs{}, err
	}
	blame, err := run.Blame(ctx)
	return costs{run, blame}, err
}

// stepCosts is what the profile finds of one step.
type stepCosts struct {
	Wait, Critical time.Duration
	Blame          exactSum
}

// exactSum adds up nanoseconds with fractions. Unlike a sum of floats, it does not depend on their order.
type exactSum struct{ Whole, Fractions int64 }

const fractionsInOne = 1 << 24

func (s *exactSum) add(nanoseconds float64) {
	whole := int64(nanoseconds)
	s.Whole += whole
	s.Fractions += int64((nanoseconds - float64(whole)) * fractionsInOne)
}

func (s *exactSum) round() time.Duration {
	return time.Duration(s.Whole + (s.Fractions+fractionsInOne/2)/fractionsInOne)
}

// addTo adds a run's waiting, blame and critical path to those of each step.
func (c costs) addTo(ctx context.Context, steps []stepCosts, t *trace.Trace, labels *outline.Labels) error {
	run, blame := c.run, c.blame
	if run == nil || len(steps) == 0 {
		return nil
	}
	stepOf := make([]int32, run.Calls())
	err := pool.Each(ctx, len(t.Ranks()), func(rank int) error {
		findStepsOfCalls(run, rank, t.Ranks()[rank], labels, stepOf)
		return nil
	})
	if err != nil {
		return err
	}
	for call, step := range stepOf {
		sum := &steps[step]
		sum.Wait += run.Waited(waits.Call(call))
		sum.Blame.add(blame.Before[call])
		sum.Blame.add(blame.InCall[call])
	}
	for piece := range run.CriticalPath {
		steps[stepOf[piece.Call]].Critical += piece.Work + piece.InCall
	}
	return nil
}

func (o *Outlined) setCosts(steps []stepCosts) {
	for id, c := range steps {
		s := &o.steps[id]
		s.Wait, s.Blame, s.Critical = c.Wait, c.Blame.round(), c.Critical
		o.pathLength += c.Critical
	}
}

// findStepsOfCalls counts a call that is no step as work before the next step, or else after the last.
func findStepsOfCalls(run *waits.Run, rank int, r *trace.Rank, labels *outline.Labels, stepOf []int32) {
	for event := range r.Len() {
		stepOf[run.CallOf(rank, event)] = outline.StepOf(labels, r, event)
	}
	for _, t := range run.ThreadsOf(rank) {
		next := int32(0)
		for _, step := range stepOf[t.First:t.End] {
			if step != outline.NoStep {
				next = step
			}
		}
		for call := t.End - 1; call >= t.First; call-- {
			if stepOf[call] == outline.NoStep {
				stepOf[call] = next
			}
			next = stepOf[call]
		}
	}
}
