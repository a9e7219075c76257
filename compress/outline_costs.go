package compress

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/profile/measured"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// measurements leads to the steps and waits of an outlined run, which a profile or a report then shares.
type measurements = store.Handle[measured.Run]

// addCosts gives each step its waiting, blame and share of the critical path.
func (o *Outlined) addCosts(ctx context.Context, run *waits.Run) error {
	if run == nil || o.Len() == 0 {
		return nil
	}
	return pool.All(ctx, func() error { return o.addBlame(ctx, run) }, func() error {
		steps := o.newStepFinder(run)
		for piece := range run.CriticalPath {
			x := run.At(piece.Call)
			o.steps[steps.stepOf(int(run.Tallies[x.Tally].Thread), piece.Call, x)].Critical += piece.Work + piece.InCall
			o.pathLength += piece.Work + piece.InCall
		}
		return nil
	})
}

func (o *Outlined) addBlame(ctx context.Context, run *waits.Run) error {
	steps, sums := o.newStepFinder(run), make([]exactSum, o.Len())
	err := run.Blame(ctx, waits.BlameVisitor{Call: func(thread int, c waits.Call, x *waits.Record, blame *waits.Blame) {
		if x.Wait == 0 && blame.Before == 0 && blame.InCall == 0 {
			return
		}
		step := steps.stepOf(thread, c, x)
		o.steps[step].Wait += x.Wait
		sums[step].add(blame.Before)
		sums[step].add(blame.InCall)
	}})
	for id := range sums {
		o.steps[id].Blame = sums[id].round()
	}
	return err
}

// exactSum adds up nanoseconds with fractions. Unlike a sum of floats, it loses no digits in a long run.
type exactSum struct{ whole, fractions int64 }

const fractionsInOne = 1 << 24

func (s *exactSum) add(nanoseconds float64) {
	whole := int64(nanoseconds)
	s.whole += whole
	s.fractions += int64((nanoseconds - float64(whole)) * fractionsInOne)
}

func (s *exactSum) round() time.Duration {
	return time.Duration(s.whole + (s.fractions+fractionsInOne/2)/fractionsInOne)
}

// stepFinder counts a call that is no step as work before the next step, or else after the last.
// It must be asked for each thread's calls from last to first.
type stepFinder struct {
	run    *waits.Run
	labels *outline.Labels
	ranks  []*trace.Rank
	// asked has, by thread, the call that it was last asked for.
	asked []stepAt
}

type stepAt struct {
	call waits.Call
	step int32
}

func (o *Outlined) newStepFinder(run *waits.Run) *stepFinder {
	f := &stepFinder{run: run, labels: o.labels, ranks: o.execution.Trace().Ranks()}
	for thread, t := range run.Threads {
		last := int32(outline.NoStep)
		for c := t.End - 1; c >= t.First && last == outline.NoStep; c-- {
			last = f.labelOf(thread, run.At(c))
		}
		f.asked = append(f.asked, stepAt{t.End, max(last, 0)})
	}
	return f
}

func (f *stepFinder) labelOf(thread int, x *waits.Record) int32 {
	return outline.StepOf(f.labels, f.ranks[f.run.Threads[thread].Rank], int(x.Event))
}

func (f *stepFinder) stepOf(thread int, c waits.Call, x *waits.Record) int32 {
	asked, step := &f.asked[thread], f.labelOf(thread, x)
	for next := c + 1; step == outline.NoStep && next < asked.call; next++ {
		step = f.labelOf(thread, f.run.At(next))
	}
	if step != outline.NoStep {
		asked.step = step
	}
	asked.call = c
	return asked.step
}
