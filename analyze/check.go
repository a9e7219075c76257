package analyze

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/diagnose"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/waits"
	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Report is what is wrong with a run.
type Report struct {
	// Problems lists first those that probably caused others: missing ranks, deadlocks and blocked
	// calls. Many problems with the same cause are merged into one, whose Count says how many.
	Problems []graph.Problem `json:"problems"`
	// Remarks are worth knowing and no fault of the run: what the tracer left out, unknown functions, and clocks that disagree.
	Remarks []string `json:"remarks"`
}

// Count returns the number of problems, with each that a Problem stands for.
func (r *Report) Count() (total int) {
	for _, p := range r.Problems {
		total += p.Count
	}
	return total
}

// Check finds every kind of graph.ProblemKind. It fails only if ctx ends.
func Check(ctx context.Context, g *graph.Graph) (*Report, error) {
	cycles, err := findImpossibleOrders(ctx, g)
	if err != nil {
		return nil, err
	}
	r, err := report(ctx, g, cycles)
	if err != nil || !waits.HasClocks(g.Trace()) {
		return r, err
	}
	timings := make([]Timing, len(g.Trace().Ranks()))
	err = pool.Each(ctx, len(timings), func(i int) error {
		timings[i] = timeReceives(g, g.Trace().Ranks()[i])
		return nil
	})
	var timing Timing
	for _, own := range timings {
		timing.add(own)
	}
	if timing.SkewedMessages > 0 {
		r.Remarks = append(r.Remarks, fmt.Sprintf("clock skew: the ranks' clocks put %s at the receiver before the sender, by up to %v; matching does not use clocks",
			words.Count(timing.SkewedMessages, "message"), timing.MaxSkew))
	}
	return r, err
}

// Survey is Check without its slow steps: the comparison of clocks, and the search
// for cycles among calls that did return, which only a damaged or made-up trace has.
func Survey(ctx context.Context, g *graph.Graph) (*Report, error) { return report(ctx, g, nil) }

func report(ctx context.Context, g *graph.Graph, cycles []problem) (*Report, error) {
	t := g.Trace()
	calls := make([][]*blockedCall, len(t.Ranks()))
	err := pool.Each(ctx, len(calls), func(i int) error {
		calls[i] = blockedCalls(t.Ranks()[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	r := &Report{Problems: mergeAlike(slices.Concat(cycles, explainHang(g, slices.Concat(calls...)), matchingProblems(g))), Remarks: diagnose.Remarks(t)}
	if names := unknownFunctions(t); names != "" {
		r.Remarks = append(r.Remarks, "not an MPI function that tracecomp knows, so each call is a node of its own: "+names)
	}
	if dataOf(g).SizesOverflow() {
		r.Remarks = append(r.Remarks, "the sizes add up to more than 2^63 bytes, so some are probably wrong; totals stop at that limit")
	}
	return r, nil
}

// unknownFunctions lists names that may be typing mistakes.
func unknownFunctions(t *trace.Trace) string {
	var names []string
	for _, f := range t.Functions() {
		if f.Class == trace.ClassUnknown {
			names = append(names, f.Name)
		}
	}
	return words.Shorten(strings.Join(names, ", "), 200)
}

// kindOrder puts causes before their effects.
var kindOrder = []graph.ProblemKind{
	graph.MissingRank, graph.WaitCycle, graph.Blocked, graph.CollectiveMismatch, graph.UnmatchedReceive,
	graph.UnmatchedSend, graph.PendingRequest, graph.Truncated, graph.UncertainMatch,
}

// mostOfACause problems with one cause are listed one by one; more become one.
const mostOfACause = 16

// problem is a graph.Problem with its ranks as values. They become text only in the report.
type problem struct {
	graph.Problem
	ranks trace.RankSet
}

func (p problem) public() graph.Problem {
	if p.ranks.Len() > 1 {
		p.Ranks = p.ranks.String()
	}
	return p.Problem
}

func matchingProblems(g *graph.Graph) []problem {
	var problems []problem
	for _, p := range g.Problems() {
		last := p.Rank
		if p.Kind == graph.MissingRank {
			last += p.Count - 1
		}
		problems = append(problems, problem{p, trace.RankRange(p.Rank, last)})
	}
	return problems
}

func mergeAlike(problems []problem) []graph.Problem {
	slices.SortStableFunc(problems, func(a, b problem) int {
		return cmp.Or(slices.Index(kindOrder, a.Kind)-slices.Index(kindOrder, b.Kind), cmp.Compare(a.Cause, b.Cause))
	})
	merged := []graph.Problem{}
	for len(problems) > 0 {
		first, n := problems[0], 1
		for n < len(problems) && problems[n].Kind == first.Kind && problems[n].Cause == first.Cause {
			n++
		}
		if n <= mostOfACause {
			for _, p := range problems[:n] {
				merged = append(merged, p.public())
			}
		} else {
			merged = append(merged, mergeAll(problems[:n]).public())
		}
		problems = problems[n:]
	}
	return merged
}

func mergeAll(problems []problem) problem {
	all, sets := problems[0], make([]trace.RankSet, len(problems))
	all.Count = 0
	for i, p := range problems {
		all.Count += p.Count
		sets[i] = p.ranks
	}
	all.ranks = all.ranks.Union(sets...)
	return all
}

func problemAt(kind graph.ProblemKind, cause string, r *trace.Rank, event int, ranks trace.RankSet) problem {
	return problem{graph.Problem{Kind: kind, Cause: cause, Rank: r.Number(), Event: r.Offset() + event, Site: r.Site(event), Count: 1}, ranks}
}

// eventRef is an event of a rank.
type eventRef struct {
	rank  *trace.Rank
	event int
}

// describeCycle reports calls of which each waits for the next, and the last for the first.
func describeCycle(cause string, cycle []eventRef) problem {
	const mostCalls = 8
	lowest, ranks := 0, make([]int, len(cycle))
	for i, l := range cycle {
		ranks[i] = l.rank.Number()
		if ranks[i] < ranks[lowest] {
			lowest = i
		}
	}
	cycle = slices.Concat(cycle[lowest:], cycle[:lowest])
	var steps []string
	for i, l := range cycle {
		if i == mostCalls-1 && len(cycle) > mostCalls {
			steps = append(steps, fmt.Sprintf("and so on through %s", words.Count(len(cycle)-mostCalls, "more rank")))
		}
		if i < mostCalls-1 || i == len(cycle)-1 {
			steps = append(steps, fmt.Sprintf("rank %d waits in %s for rank %d", l.rank.Number(), l.rank.Function(l.event).Name, cycle[(i+1)%len(cycle)].rank.Number()))
		}
	}
	p := problemAt(graph.WaitCycle, cause, cycle[0].rank, cycle[0].event, trace.NewRankSet(ranks...))
	p.Message = cause + ": " + strings.Join(steps, ", ")
	return p
}
