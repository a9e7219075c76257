package diagnose

import (
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Cycle returns the problem of calls of which each waits for the next, and the last for the first.
// It begins at the lowest rank. describe puts the wait of one call into words.
func Cycle(cause Cause, calls []Call, describe func(i, next int) string) Problem {
	const mostCalls = 4
	lowest, ranks := 0, make([]int, len(calls))
	for i, c := range calls {
		ranks[i] = c.Rank.Number()
		if ranks[i] < ranks[lowest] {
			lowest = i
		}
	}
	var steps []string
	for n := range calls {
		if n == mostCalls-1 && len(calls) > mostCalls {
			steps = append(steps, "and so on through "+words.Count(len(calls)-mostCalls, "more rank"))
		}
		if i := (lowest + n) % len(calls); n < mostCalls-1 || n == len(calls)-1 {
			steps = append(steps, describe(i, (i+1)%len(calls)))
		}
	}
	p := NewProblem(cause, calls[lowest], strings.Join(steps, ", "))
	p.Ranks, p.NamesSite = trace.NewRankSet(ranks...), true
	p.Cycles = [][]Call{calls}
	return p
}

// WaitsFor returns words such as "rank 0 waits in MPI_Recv for rank 1".
func WaitsFor(t *trace.Trace, c, next Call) string {
	return fmt.Sprintf("rank %d waits in %s for rank %d%s", c.Rank.Number(), c.Function().Name, next.Rank.Number(), Place(t, c))
}
