package graphdata

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/trace"
)

// joints is the calls that are collective without a vertex.
type joints struct {
	groups [][]causal.Call
	seats  map[causal.Call]jointSeat
}

type jointSeat struct {
	group int
	// waits means that it is certain which calls belong together, and that this one does not return at once, with a request or an error.
	waits bool
}

// JointGroups returns those of joint.Match. Do not modify them.
func (g *Graph) JointGroups() []joint.Group { return g.jointGroups() }

func (g *Graph) matchJoints() []joint.Group {
	groups, err := joint.Match(pool.WithJobs(context.Background(), g.jobs), g.trace)
	if err != nil {
		panic(err) // a lost page, which the caller's pool turns into an error
	}
	return groups
}

func (g *Graph) findJoints() *joints {
	j, groups := &joints{seats: map[causal.Call]jointSeat{}}, g.JointGroups()
	isDoubtful, omitsCalls := joint.Doubts(g.trace, groups), diagnose.HasNote(g.trace, trace.NoteOmitted)
	for _, group := range groups {
		first := group.Calls[0].Rank.Function(group.Calls[0].Event)
		if slices.ContainsFunc(group.Calls, func(c joint.Call) bool { return c.Rank.Function(c.Event) != first }) {
			continue
		}
		calls, isCertain := make([]causal.Call, len(group.Calls)), !omitsCalls && !isDoubtful(group)
		for place, c := range group.Calls {
			rank, _ := g.RankIndex(c.Rank.Number())
			calls[place] = causal.Call{Rank: rank, Event: c.Event}
			blocks := c.Rank.Event(c.Event).Request == trace.NoRequest && c.Rank.Arguments(c.Event).Error == ""
			j.seats[calls[place]] = jointSeat{len(j.groups), isCertain && blocks}
		}
		j.groups = append(j.groups, calls)
	}
	return j
}

// JointOf returns the group of a call that is collective without a vertex, as Member names that, and its size. It may be only a guess.
// For any other call the size is 0.
func (g *Graph) JointOf(call causal.Call) (group, size int) {
	seat, isMember := g.joints().seats[call]
	if !isMember {
		return 0, 0
	}
	return g.groups().list.Len() + seat.group, len(g.joints().groups[seat.group])
}
