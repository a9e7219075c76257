package waits

import (
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// addProgress lets a call wait until the ranks that began a non-blocking operation with it are back in MPI.
// It returns the last of those entries, or nil. Messages of up to eagerLimit bytes need no such help.
//
// Most libraries take the further steps of a large message or a collective only within a call. The trace does not show
// whether this one did. So the last rank to come back counts, if the call returns soon after that.
func (f *finder) addProgress(c *call, eagerLimit int64) *moment {
	// A shorter wait cannot be told from the transfer.
	const shortest = 10 * time.Microsecond
	if c.exit-c.entry < shortest || c.function.NonBlocking {
		return nil
	}
	last := c.lastNeed()
	if last == nil || c.exit-last.last.entry < shortest {
		return nil
	}
	ready := max(c.entry, last.last.entry)
	last = nil
	for i := range c.needs {
		n := &c.needs[i]
		if back := f.backFrom(c, n, eagerLimit); back.kind != NoWait && back.last.Rank != c.rank && returnsSoonAfter(ready, back.last.entry, c.exit) {
			back.row = n.row
			*n = back
			last = later(last, n)
		}
	}
	if last == nil {
		return nil
	}
	return &last.last
}

// backFrom returns the need for the calls that can go on with a need's operation, as far as they precede the return.
func (f *finder) backFrom(c *call, n *need, eagerLimit int64) need {
	if n.group != nil && n.group.function.NonBlocking && int(n.members) == len(n.group.members) {
		return f.resumed(n.group).enteredBy(int(n.members), c.exit, Progress)
	}
	isMessage := n.kind == LateSender || n.kind == LateReceiver
	if isMessage && c.movedBytes(n) > max(eagerLimit, AlwaysEager) && f.ranks[n.last.Rank].Function(n.last.Event).NonBlocking {
		if back := f.momentOf(f.nextToWait(n.last.Call)); back.entry <= c.exit {
			return need{last: back, kind: Progress}
		}
	}
	return need{}
}

// AlwaysEager is the size up to which every library sends a message at once.
const AlwaysEager = 256

func (c *call) movedBytes(n *need) int64 {
	if n.kind == LateSender {
		return c.events.Bytes(c.first + int(n.row))
	}
	return c.sentBytes(n)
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
