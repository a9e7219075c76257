package distributed

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// review brings together one problem of each kind, with the count of all.
func (p *process) review(mismatches []graph.Problem) error {
	// A share alone cannot tell what is missing or mismatched, and every process reads the notes on the whole run.
	own := slices.DeleteFunc(slices.Clone(p.graph.Problems()), func(problem graph.Problem) bool {
		return problem.Kind == graph.MissingRank || problem.Kind == graph.CollectiveMismatch || max(p.owner(problem.Rank), 0) != p.Process
	})
	report := analyze.Report{Problems: onePerKind(append(own, mismatches...))}
	for _, n := range p.graph.Trace().Notes() {
		if n.Kind == trace.NoteOmitted {
			report.Remarks = append(report.Remarks, n.Text)
		}
	}
	var all analyze.Report
	if missing := p.WorldSize - len(p.ranks); missing > 0 {
		rank := 0
		for p.owner(rank) >= 0 {
			rank++
		}
		all.Problems = []graph.Problem{{Kind: graph.MissingRank, Rank: rank, Count: missing, Message: fmt.Sprintf("rank %d of %d left no events", rank, p.WorldSize)}}
	}
	for _, r := range gatherAll(p, report) {
		all.Problems, all.Remarks = append(all.Problems, r.Problems...), append(all.Remarks, r.Remarks...)
	}
	all.Problems, all.Remarks = onePerKind(all.Problems), slices.Compact(all.Remarks)
	p.Complete = !slices.ContainsFunc(all.Problems, func(problem graph.Problem) bool {
		return problem.Kind == graph.MissingRank || problem.Kind == graph.Truncated
	})
	if p.Process != 0 {
		return nil
	}
	return p.Review(&all)
}

func onePerKind(problems []graph.Problem) (merged []graph.Problem) {
	slices.SortStableFunc(problems, func(a, b graph.Problem) int { return cmp.Compare(a.Kind, b.Kind) })
	for _, problem := range problems {
		if last := len(merged) - 1; last >= 0 && merged[last].Kind == problem.Kind {
			merged[last].Count += problem.Count
		} else {
			merged = append(merged, problem)
		}
	}
	return merged
}
