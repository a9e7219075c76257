package waits

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// addProgress lets the wait for a non-blocking collective wait until the other members are back in MPI.
//
// Most libraries take a collective's further steps only within a call. The trace does not show whether this one did.
// So the last member to come back counts, if the call returns soon after that.
func (f *finder) addProgress(c *call) {
	if c.function.NonBlocking {
		return
	}
	for i := range c.needs {
		n := &c.needs[i]
		if n.kind == NoWait || n.group == nil || !n.group.function.NonBlocking || int(n.members) < len(n.group.members) {
			continue
		}
		back := f.resumed(n.group).enteredBy(int(n.members), c.exit, n.kind)
		if back.kind != NoWait && back.last.Rank != c.rank && returnsSoonAfter(max(c.entry, n.last.entry), back.last.entry, c.exit) {
			back.row = n.row
			*n = back
		}
	}
}

// resumed returns a group whose members are the calls in which those of a non-blocking collective can go on with it.
func (f *finder) resumed(g *group) *group {
	g.resuming.Do(func() {
		// The ids of all other groups are below the number of events.
		r := &group{id: g.id + f.graph.Trace().Len(), function: &trace.Function{}, members: make([]member, len(g.members)), awaited: len(g.members)}
		for place, m := range g.members {
			r.members[place].moment = f.momentOf(f.nextToWait(m.Call))
		}
		g.resumed = r
	})
	return g.resumed
}

var communicating = []trace.Class{trace.ClassCollective, trace.ClassSend, trace.ClassRecv, trace.ClassSendrecv, trace.ClassProbe}

// nextToWait returns the first call after one that waits or tests. If none comes soon, it returns that one.
func (f *finder) nextToWait(c causal.Call) causal.Call {
	const soon = 256
	events := f.ranks[c.Rank]
	for event := c.Event + 1; event < min(c.Event+soon, events.Len()); event++ {
		next := events.Function(event)
		blocks := !next.NonBlocking && slices.Contains(communicating, next.Class)
		if blocks || next.Class == trace.ClassComplete {
			return causal.Call{Rank: c.Rank, Event: event}
		}
	}
	return c
}
