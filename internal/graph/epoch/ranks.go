package epoch

import (
	"iter"

	"github.com/tracecomp/tracecomp/trace"
)

// ranksIn yields a group's ranks. Of a group that claims more than the trace has, it yields those that are there.
func ranksIn(t *trace.Trace, group trace.RankSet) iter.Seq[int] {
	if group.Len() <= len(t.Ranks()) {
		return group.All()
	}
	return func(yield func(int) bool) {
		for _, r := range t.Ranks() {
			if group.Contains(r.Number()) && !yield(r.Number()) {
				return
			}
		}
	}
}
