package compress

import (
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/samples"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Work is one function's part of a step's Compute, by the samples of the ranks' main threads.
type Work struct {
	// Code is the function, at the line that takes most of its time.
	Code trace.Frame
	Time time.Duration
}

// String returns words such as "chemistry (react.f90:88)".
func (w Work) String() string { return samples.Name(w.Code) }

func (o *Outlined) addWork(ctx context.Context, run *waits.Run) error {
	const mostFunctions = 3
	if run == nil || o.Len() == 0 || !o.execution.Trace().HasSamples() {
		return nil
	}
	ranks, err := samples.Attribute(ctx, o.execution.Trace(), run, nil)
	steps, byStep := o.newStepFinder(run), make([]samples.Lines, o.Len())
	for _, r := range ranks {
		slices.SortFunc(r.Shares, func(a, b samples.Share) int { return b.Call - a.Call }) // the finder goes backwards
		for _, s := range r.Shares {
			if s.Thread != 0 || s.Tally == samples.InCall {
				continue
			}
			step := steps.stepOf(int(run.Tallies[s.Tally].Thread), s.Call, run.At(s.Call))
			if byStep[step] == nil {
				byStep[step] = samples.Lines{}
			}
			byStep[step][s.Code] += s.Time
		}
	}
	for id, lines := range byStep {
		order, times := lines.Functions()
		for _, code := range order[:min(len(order), mostFunctions)] {
			o.steps[id].Work = append(o.steps[id].Work, Work{code, times[code]})
		}
	}
	return err
}
