package waits

import (
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// addProgress lets a call wait until the ranks that began a non-blocking operation with it are back in MPI.
// The call, or the polls that it ends, began at since. It returns the last of those entries, or nil.
//
// Most libraries take the further steps of a large message or a collective only within a call. The trace does not show
// whether this one did. So a rank that comes back counts if the call returns soon after that.
func (f *finder) addProgress(c *call, since time.Duration, eagerLimit int64) (last *moment) {
	// A shorter wait cannot be told from the transfer.
	const shortest = 10 * time.Microsecond
	if n := c.lastNeed(); n != nil {
		since = max(since, n.last.entry)
	}
	if c.exit-since < shortest || c.failed {
		return nil
	}
	// An event has at most one need, so the new one takes the place of any other.
	offer := func(row, at int, back need) {
		if back.kind == NoWait || back.last.Rank == c.rank || !returnsSoonAfter(since, back.last.entry, c.exit) {
			return
		}
		if back.row = int32(row); at < 0 {
			c.needs = append(c.needs, back)
		} else {
			c.needs[at] = back
		}
		if last == nil || back.last.entry > last.entry {
			last = new(back.last)
		}
	}
	for i := range c.needs {
		offer(int(c.needs[i].row), i, f.backForMessage(c, &c.needs[i], eagerLimit))
	}
	for row := 0; row < len(c.rows) && f.hasOpenCollectives; row++ {
		if back := f.backForCollective(c, row); back.kind != NoWait {
			offer(row, slices.IndexFunc(c.needs, func(n need) bool { return int(n.row) == row }), back)
		}
	}
	return last
}

// backForMessage returns the need for the call that can go on with a message of over eagerLimit bytes, if that precedes the return.
func (f *finder) backForMessage(c *call, n *need, eagerLimit int64) need {
	isMessage := n.kind == LateSender || n.kind == LateReceiver
	if isMessage && c.movedBytes(n) > max(eagerLimit, TinyBytes) && f.ranks[n.last.Rank].Function(n.last.Event).NonBlocking {
		if back := f.momentOf(f.nextToWait(n.last.Call)); back.entry <= c.exit {
			return need{last: back, kind: Progress}
		}
	}
	return need{}
}

// backForCollective returns the need for the calls that can go on with the collective which an event ends, as far as they precede the return.
func (f *finder) backForCollective(c *call, row int) need {
	if c.rows[row].origin == 0 {
		return need{}
	}
	v, ends := f.graph.OperationEndedBy(causal.Call{Rank: c.rank, Event: c.first + row})
	if !ends || f.graph.Kind(v) != trace.Collective {
		return need{}
	}
	m, isMember := f.graph.MembershipOf(v)
	if !isMember {
		return need{}
	}
	return f.resumed(f.groupOf(m.Index)).enteredBy(m.Size, c.exit, Progress)
}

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
