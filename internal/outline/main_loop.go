package outline

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/outline/structure"
	"github.com/tracecomp/tracecomp/trace"
)

// MainLoop is the outermost loop that holds most of a run's time.
type MainLoop struct {
	*structure.Part
	// innerEnd has, for each of its steps, the end of the outermost loop within it that holds the step, or else 0.
	innerEnd []int32
}

// MainLoop returns nil if the program has no loop.
func (p *Program) MainLoop() *MainLoop {
	loops := loopsIn(p.parts)
	if len(loops) == 0 {
		return nil
	}
	weights := sync.OnceValue(p.weighSteps)
	main := loops[0]
	if len(loops) > 1 {
		main = slices.MaxFunc(loops, func(a, b *structure.Part) int { return cmp.Compare(weights().of(a), weights().of(b)) })
	}
	for {
		inner := loopsIn(main.Body)
		i := slices.IndexFunc(inner, func(loop *structure.Part) bool {
			return isEpisode(loop, main) && 2*weights().share(loop) > weights().share(main)
		})
		if i < 0 {
			break
		}
		main = inner[i]
	}
	m := &MainLoop{main, make([]int32, main.End-main.First)}
	for _, loop := range loopsIn(main.Body) {
		for step := loop.First; step < loop.End; step++ {
			m.innerEnd[step-main.First] = int32(loop.End)
		}
	}
	return m
}

// loopsIn returns the outermost loops of a body.
func loopsIn(body []structure.Part) (loops []*structure.Part) {
	for i := range body {
		if body[i].Kind == structure.Loop {
			loops = append(loops, &body[i])
		} else {
			loops = append(loops, loopsIn(body[i].Body)...)
		}
	}
	return loops
}

// isEpisode reports whether an outer loop enters an inner one on a few odd passes only, as a loop over a script's commands does.
func isEpisode(inner, outer *structure.Part) bool {
	const fewPasses = 4 // as one in so many
	if inner.Taken == inner.Entries && inner.Taken < inner.Of && inner.OnFirst == 0 {
		return true
	}
	return fewPasses*inner.Taken <= inner.Of && inner.Every == 0 && inner.Passes.Max*inner.Taken > inner.Of && !outer.Orderless
}

// weights has the shares of the time and of the calls that the steps before each one have.
type weights struct{ time, calls []float64 }

// weighSteps goes by a few threads. The work before a step's first call counts for no step, since it may precede a loop.
func (p *Program) weighSteps() weights {
	w := weights{make([]float64, p.Len()+1), make([]float64, p.Len()+1)}
	for _, k := range spread(len(p.calls.threads), sampleThreads/2) {
		r, seen, last := p.calls.threads[k].rank, make([]bool, p.Len()), time.Duration(0)
		for event, step := range p.callsOf(k) {
			start, end := r.Times(event)
			if seen[step] {
				start = last
			}
			if f := p.placeOf(int(step)).function; f.Class != trace.ClassInit && f.Class != trace.ClassFinalize {
				w.time[step+1] += max(0, end-start).Seconds()
			}
			w.calls[step+1]++
			seen[step], last = true, end
		}
	}
	if slices.Max(w.time) == 0 {
		copy(w.time, w.calls)
	}
	for _, sums := range [][]float64{w.time, w.calls} {
		for i := range p.Len() {
			sums[i+1] += sums[i]
		}
		for i := range sums {
			sums[i] /= max(sums[p.Len()], math.SmallestNonzeroFloat64)
		}
	}
	return w
}

func (w weights) share(part *structure.Part) float64 { return w.time[part.End] - w.time[part.First] }

// of lets the calls have a say where no loop has most of the time, as in a short run with a long set-up.
func (w weights) of(loop *structure.Part) float64 {
	if share := w.share(loop); share > 0.5 {
		return 1 + share
	}
	return w.share(loop) + (w.calls[loop.End]-w.calls[loop.First])/2
}

// PassCounter follows one thread through the passes of the main loop. If the loop is entered again, it counts on.
type PassCounter struct {
	loop *MainLoop
	// previous is the step of the last call, if that was in the loop, and otherwise NoStep.
	previous int32
	passes   int
}

// Counter returns one for the start of a thread. Without a main loop, it finds no pass.
func (m *MainLoop) Counter() PassCounter { return PassCounter{loop: m, previous: NoStep} }

// Next takes the step of the thread's next call, or NoStep. It returns the call's pass, from 1, or 0 if it is outside the loop.
func (c *PassCounter) Next(step int32) int {
	m := c.loop
	switch {
	case step == NoStep:
		step = c.previous
	case m == nil || int(step) < m.First || int(step) >= m.End:
		step = NoStep
	case c.previous == NoStep || step <= c.previous && c.previous >= m.innerEnd[int(step)-m.First]:
		c.passes++
	}
	if c.previous = step; step == NoStep {
		return 0
	}
	return c.passes
}
