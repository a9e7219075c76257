package distributed

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// review brings together one problem of each kind, with the count of all. It reports whether the run is whole.
func (p *process) review(mismatches []graph.Problem) (complete bool, err error) {
	// A partition alone cannot tell what is mismatched. What concerns no process's ranks is left to the first.
	own := slices.DeleteFunc(p.draft.Problems(), func(problem graph.Problem) bool {
		return problem.Kind == graph.CollectiveMismatch || max(p.owner(problem.Rank), 0) != p.index
	})
	report := analyze.Report{Problems: onePerKind(append(own, mismatches...)), Remarks: diagnose.Remarks(p.draft.Trace())}
	var all analyze.Report
	for _, r := range partition.Gather(p.team, report) {
		all.Problems, all.Remarks = append(all.Problems, r.Problems...), append(all.Remarks, r.Remarks...)
	}
	all.Problems, all.Remarks = onePerKind(all.Problems), slices.Compact(all.Remarks)
	complete = !slices.ContainsFunc(all.Problems, func(problem graph.Problem) bool {
		return problem.Kind == graph.MissingRank || problem.Kind == graph.Truncated
	})
	if diagnose.HasNote(p.draft.Trace(), trace.NoteRunning) {
		all.Problems = nil // a remark says why the run is not whole
	}
	if p.index != 0 {
		return complete, nil
	}
	return complete, p.Review(&all)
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
