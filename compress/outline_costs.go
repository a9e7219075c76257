package compress

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/waits"
)

// costs is what the profile finds of each call. It is empty for a run without clocks.
type costs struct {
	run   *waits.Run
	blame *waits.Blame
}

func findCosts(ctx context.Context, g *graph.Graph) (c costs, err error) {
	if !waits.HasClocks(g.Trace()) {
		return c, nil
	}
	c.run, err = waits.Measure(ctx, (*graphdata.Graph)(g))
	if err != nil {
		return c, err
	}
	c.blame, err = c.run.Blame(ctx)
	return c, err
}

// addCosts gives each step its waiting, its blame and its part of the critical path.
func (o *Outlined) addCosts(ctx context.Context, c costs) error {
	if c.run == nil {
		return nil
	}
	stepOf := make([]int32, c.run.Calls())
	err := pool.Each(ctx, len(o.stepOf), func(rank int) error {
		o.findStepsOfCalls(c.run, rank, stepOf)
		return nil
	})
	if err != nil || o.Len() == 0 {
		return err
	}
	blame := make([]float64, o.Len())
	for call, step := range stepOf {
		o.steps[step].Wait += c.run.Waited(waits.Call(call))
		blame[step] += c.blame.Before[call] + c.blame.InCall[call]
	}
	for id := range o.steps {
		o.steps[id].Blame = time.Duration(blame[id] + 0.5)
	}
	for piece := range c.run.CriticalPath {
		o.steps[stepOf[piece.Call]].Critical += piece.Work + piece.InCall
		o.pathLength += piece.Work + piece.InCall
	}
	return nil
}

// findStepsOfCalls counts a call that is no step as work before the next step, or else after the last.
func (o *Outlined) findStepsOfCalls(run *waits.Run, rank int, stepOf []int32) {
	for event, step := range o.stepOf[rank] {
		stepOf[run.CallOf(rank, event)] = step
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
