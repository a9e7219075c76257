// Package outline finds the one program that the ranks of a run follow, and the step of each call.
//
// It gives each call a symbol that stands for its place in the program, and leaves the loops to package structure.
// With whole stacks, that place is a leaf of the call tree. Otherwise a site that names one call is such a place.
// Without those, it takes the function with its tag and communicator, tries sizes and the peer's side too,
// and keeps the reading that shows most order.
package outline

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline/structure"
	"github.com/tracecomp/tracecomp/internal/outline/topology"
	"github.com/tracecomp/tracecomp/trace"
)

// Program is the steps, loops and branches of a run.
type Program struct {
	tree  *callTree // nil without whole stacks
	shape topology.Shape
	*reading
}

// Find returns the program of a run. It fails only if ctx ends.
func Find(ctx context.Context, g *graphdata.Graph) (*Program, error) {
	p, err := findSteps(ctx, g)
	if err != nil {
		return nil, err
	}
	return p, p.walk(ctx)
}

// Measure returns the Len and the Shape of a run's program, without the work of counting its passes.
func Measure(ctx context.Context, g *graphdata.Graph) (int, topology.Shape, error) {
	p, err := findSteps(ctx, g)
	if err != nil {
		return 0, topology.Shape{}, err
	}
	return p.Len(), p.shape, nil
}

func findSteps(ctx context.Context, g *graphdata.Graph) (*Program, error) {
	var c *calls
	var ranks arrangement
	err := engine.Together(ctx,
		func(ctx context.Context) (err error) { c, err = readCalls(ctx, g); return err },
		func(ctx context.Context) (err error) { ranks, err = arrangementOf(ctx, g); return err })
	if err != nil {
		return nil, err
	}
	p := &Program{tree: c.callTree(), shape: ranks.shape}
	if p.tree != nil {
		p.reading, err = c.readTree(ctx, p.tree)
		return p, err
	}
	p.reading, err = c.bestReading(ctx, ranks.centre)
	return p, err
}

// Shape returns how the ranks are arranged.
func (p *Program) Shape() topology.Shape { return p.shape }

// FromStacks reports whether the loops are those of the call tree. Otherwise they are inferred from the order of the calls.
func (p *Program) FromStacks() bool { return p.tree != nil }

// Len returns the number of steps.
func (p *Program) Len() int { return len(p.program.Symbols) }

// Place returns the function and the site of a step.
func (p *Program) Place(step int) (*trace.Function, string) {
	place := p.placeOf(step)
	return place.function, p.calls.siteOf(place)
}

func (p *Program) placeOf(step int) *place {
	symbol := p.program.Symbols[step]
	if copied := int(symbol) - len(p.symbols); copied >= 0 {
		symbol = p.copies[copied]
	}
	return &p.symbols[symbol]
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
		run, to := 0, int32(NoStep)
		for symbol, count := range s.Runs {
			from := to
			run, to = run+1, p.program.StepOf(k, run, symbol)
			repeats[to] += (count - 1) * s.Ranks
			if from == NoStep {
				continue
			}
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

// Where returns a site for a narrow column.
func Where(t *trace.Trace, site string) string {
	if frames := t.OwnFrames(site); len(frames) > 0 {
		return frames[0].Short()
	}
	return ""
}
