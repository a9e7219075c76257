package graphdata

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/trace"
)

// joints is the calls that are collective without a vertex, where it is certain which belong together.
type joints struct {
	groups [][]causal.Call
	// groupOf leaves out the calls that return at once, with a request or an error.
	groupOf map[causal.Call]int
}

func (g *Graph) findJoints() *joints {
	j := &joints{groupOf: map[causal.Call]int{}}
	if diagnose.HasNote(g.trace, trace.NoteOmitted) {
		return j
	}
	for _, group := range joint.Certain(g.trace) {
		first := group.Calls[0].Rank.Function(group.Calls[0].Event)
		if slices.ContainsFunc(group.Calls, func(c joint.Call) bool { return c.Rank.Function(c.Event) != first }) {
			continue
		}
		calls := make([]causal.Call, len(group.Calls))
		for place, c := range group.Calls {
			rank, _ := g.RankIndex(c.Rank.Number())
			calls[place] = causal.Call{Rank: rank, Event: c.Event}
			if c.Rank.Event(c.Event).Request == trace.NoRequest && c.Rank.Arguments(c.Event).Error == "" {
				j.groupOf[calls[place]] = len(j.groups)
			}
		}
		j.groups = append(j.groups, calls)
	}
	return j
}
