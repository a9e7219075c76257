package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Cycle returns the problem of calls of which each waits for the next, and the last for the first. It begins at the lowest rank.
func Cycle(t *trace.Trace, cause Cause, calls []Call) Problem {
	const mostCalls = 4
	lowest, ranks := 0, make([]int, len(calls))
	for i, c := range calls {
		ranks[i] = c.Rank.Number()
		if ranks[i] < ranks[lowest] {
			lowest = i
		}
	}
	var steps, sites []string
	for n := range calls {
		if n == mostCalls-1 && len(calls) > mostCalls {
			steps = append(steps, "and so on through "+words.Count(len(calls)-mostCalls, "more rank"))
		}
		if n >= mostCalls-1 && n < len(calls)-1 {
			continue
		}
		i := (lowest + n) % len(calls)
		c := calls[i]
		steps = append(steps, fmt.Sprintf("rank %d %s in %s for rank %d", ranks[i], Verb(c), c.Function().Name, ranks[(i+1)%len(calls)]))
		if site := c.Rank.Site(c.Event); site != "" {
			sites = append(sites, "at "+SiteText(t, site))
		}
	}
	p := NewProblem(cause, calls[lowest], strings.Join(steps, ", "))
	if len(sites) > 0 {
		p.Message += " (" + english.WordSeries(slices.Compact(sites), "and") + ")"
	}
	p.Ranks, p.NamesSite = trace.NewRankSet(ranks...), true
	p.Cycles = [][]Call{calls}
	return p
}

// Verb returns "polls" for a test or probe that a thread repeats, and otherwise "waits".
func Verb(c Call) string {
	if f := c.Function(); f.NonBlocking && (f.Class == trace.ClassComplete || f.Class == trace.ClassProbe) {
		return "polls"
	}
	return "waits"
}
