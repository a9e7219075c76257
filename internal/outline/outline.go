// Package outline finds the one program that the ranks of a run follow, and the step of each call.
//
// It gives each call a symbol that stands for its place in the program, and
// leaves the loops to package structure. A site that names one call is such a
// place. Without those, it takes the function with its tag and communicator,
// tries sizes and the peer's side too, and keeps the reading that shows most order.
package outline

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/outline/structure"
	"github.com/tracecomp/tracecomp/internal/text/demangle"
	"github.com/tracecomp/tracecomp/trace"
)

// Options is what the trace alone does not say.
type Options struct {
	// EveryCall makes steps of calls such as MPI_Comm_rank too.
	EveryCall bool
	// Centre is the rank in the middle of a star, or trace.NoPeer.
	Centre int
}

// Program is the steps, loops and branches of a run.
type Program struct {
	calls *calls
	*reading
}

// Find returns the program of a run. It fails only if ctx ends.
func Find(ctx context.Context, t *trace.Trace, options Options) (*Program, error) {
	c, err := readCalls(ctx, t, options)
	if err != nil {
		return nil, err
	}
	r, err := c.bestReading(ctx, options.Centre)
	if err != nil {
		return nil, err
	}
	return &Program{c, r}, nil
}

// Len returns the number of steps.
func (p *Program) Len() int { return len(p.program.Symbols) }

// Place returns the function and the site of a step.
func (p *Program) Place(step int) (*trace.Function, string) {
	symbol := p.program.Symbols[step]
	if copied := int(symbol) - len(p.symbols); copied >= 0 {
		symbol = p.copies[copied]
	}
	place := &p.symbols[symbol]
	return place.function, p.calls.siteOf(place)
}

// Parts returns the program's body.
func (p *Program) Parts() []structure.Part { return p.parts }

// Ranks returns the ranks of each sequence that the parts refer to.
func (p *Program) Ranks() [][]int {
	ranks := make([][]int, len(p.sequences))
	for i, k := range p.sequenceOf {
		ranks[k] = append(ranks[k], p.calls.threads[i].rank.Number())
	}
	return ranks
}

// Transitions visits pairs of steps with how often the second came straight after the first. A pair may recur.
func (p *Program) Transitions(visit func(from, to int32, count int)) {
	// Most steps have one successor, whose counts are added up here.
	next, counts := make([]int32, p.Len()), make([]int, p.Len())
	repeats := make([]int, p.Len())
	for k, s := range p.sequences {
		steps := p.program.Steps[k]
		for i, to := range steps {
			repeats[to] += (int(s.Counts[i]) - 1) * s.Ranks
			if i == 0 {
				continue
			}
			from := steps[i-1]
			if counts[from] == 0 || next[from] == to {
				next[from] = to
				counts[from] += s.Ranks
			} else {
				visit(from, to, s.Ranks)
			}
		}
	}
	for step := range int32(p.Len()) {
		if counts[step] > 0 {
			visit(step, next[step], counts[step])
		}
		if repeats[step] > 0 {
			visit(step, step, repeats[step])
		}
	}
}

// Where returns a site for a narrow column: its source if the trace has that, and otherwise a short form of its name.
func Where(t *trace.Trace, site string) string {
	if t.Frames(site) != nil {
		return t.SiteText(site)
	}
	return demangle.Short(site)
}
