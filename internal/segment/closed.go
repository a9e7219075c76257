package segment

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/trace"
)

// isClosed reports whether nothing in a stretch of a run has to do with what comes after it.
func isClosed(g *graphdata.Graph) bool {
	t := g.Trace()
	isBlocked := func(r *trace.Rank) bool { return r.HasStatus(trace.Blocked) }
	lacksMember := func(group joint.Group) bool {
		first := group.Calls[0]
		return first.Rank.Function(first.Event).Joint && t.Comms()[group.Comm].Name != trace.Self && len(group.Calls) < sizeOf(t, group.Comm)
	}
	// In a damaged trace, the ranks may come to two meetings in different orders.
	lastComm := func(r *trace.Rank) int { return r.Comm(r.Len() - 1) }
	endsElsewhere := func(r *trace.Rank) bool { return lastComm(r) != lastComm(t.Ranks()[0]) }
	return g.Settled() && !slices.ContainsFunc(t.Ranks(), isBlocked) && !slices.ContainsFunc(t.Ranks(), endsElsewhere) &&
		!slices.ContainsFunc(joint.Match(t), lacksMember) && g.Epochs().AreClosed()
}

func sizeOf(t *trace.Trace, comm int) int {
	if comm == 0 {
		return len(t.Ranks())
	}
	return len(t.Comms()[comm].Members) + len(t.Comms()[comm].Remote)
}
