package waits

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// need is the entries that a call's return waits for on account of one of its events.
type need struct {
	// last is the one of those calls that is entered last.
	last moment
	// If group is set, the need is for so many of its first members.
	group   *group
	members int32
	row     int32 // within the call
	kind    Kind  // NoWait if there is no need
	// certain means that every MPI library waits. Otherwise only the times show whether this one did.
	certain bool
}

// moment is the entry of a call.
type moment struct {
	causal.Call
	// start is as the trace has it, and entry as the clock does.
	start, entry time.Duration
}

// finder takes step 2, with the clocks set one way. It is safe for concurrent use.
type finder struct {
	*clock
	graph  *graphdata.Graph
	ranks  []*trace.Rank
	groups groupCache
	// sends is causal.May if the waits of standard sends are wanted, and otherwise causal.Must.
	// Those have no data to wait for, but often wait all the same.
	sends causal.Level
	// requestsWait means that the completion of another request than a receive may have a need.
	requestsWait bool
	// hasOpenCollectives means that some collective may be non-blocking.
	hasOpenCollectives bool
	// untidy is set once some evidence is.
	untidy atomic.Bool
}

func newFinder(g *graphdata.Graph, k *clock, sends causal.Level) *finder {
	startsWait := func(f trace.Function) bool {
		if f.Class == trace.ClassSend {
			return f.NonBlocking && causal.TargetOf(trace.Send, &f, sends) != causal.Nothing
		}
		return f.Class == trace.ClassStart || f.NonBlocking && !f.PointToPoint()
	}
	staysOpen := func(f trace.Function) bool {
		return f.Class == trace.ClassCollective && f.NonBlocking || f.Class == trace.ClassStart
	}
	return &finder{
		clock: k, graph: g, ranks: g.Trace().Ranks(), sends: sends,
		requestsWait: slices.ContainsFunc(g.Trace().Functions(), startsWait), hasOpenCollectives: slices.ContainsFunc(g.Trace().Functions(), staysOpen),
	}
}

func (f *finder) momentOf(c causal.Call) moment {
	m := moment{Call: c}
	f.time(&m)
	return m
}

// time fills in the times of a moment.
func (f *finder) time(m *moment) {
	m.start = startOf(f.ranks[m.Rank], m.Event)
	m.entry = f.entryOf(m.Rank, f.ranks[m.Rank], m.Event, m.start)
}

// findNeeds gives a call the needs of the sends, receives and collectives that it ends. It leaves out standard sends below some size.
func (f *finder) findNeeds(c *call, leastSend uint64) {
	c.needs = c.needs[:0]
	// Most calls only start an operation, which saves looking at their events.
	if class := c.function.Class; c.failed || c.function.NonBlocking && (class == trace.ClassSend || class == trace.ClassRecv) {
		return
	}
	for i := range c.rows {
		switch w := &c.rows[i]; {
		case w.kind() == trace.Recv:
			f.addSend(c, i)
		case w.origin != 0 && f.requestsWait || w.flags&store.VertexFlag != 0:
			f.addOperation(c, i, leastSend)
		}
	}
}

// add appends a need, to be filled in. That is much faster than copying a fresh one.
func (c *call) add(row int, kind Kind, certain bool) *need {
	c.needs = append(c.needs, need{})
	n := &c.needs[len(c.needs)-1]
	n.row, n.kind, n.certain = int32(row), kind, certain
	return n
}

// addSend is for a receive, which needs its send at every level.
func (f *finder) addSend(c *call, row int) {
	v, isVertex := f.graph.VertexFrom(c.rank, c.first+row)
	if !isVertex {
		return
	}
	if send := f.partnerOf(c, &c.sends, trace.Recv, v); send.Rank >= 0 {
		c.add(row, LateSender, true).last = *send
	}
}

// addOperation is for an event that may end a send or a collective.
func (f *finder) addOperation(c *call, row int, leastSend uint64) {
	event, function := c.first+row, c.function
	start := event - int(c.rows[row].origin)
	if start < 0 {
		return
	}
	if start != event {
		function = c.events.Function(start)
	}
	if function.Class == trace.ClassSend && causal.TargetOf(trace.Send, function, causal.Must) == causal.Nothing {
		if f.sends == causal.Must || leastSend > 0 && uint64(c.events.Bytes(start)) < leastSend {
			return
		}
	}
	v, ends := f.graph.OperationEndedBy(causal.Call{Rank: c.rank, Event: event})
	if !ends {
		return
	}
	kind, level := f.graph.Kind(v), causal.Data
	if kind == trace.Send {
		level = f.sends
	} else if function.Flow == trace.FlowAllToAll {
		// The data may pass through members that have none of their own.
		level = causal.May
	}
	target, must := causal.TargetOf(kind, function, level), causal.TargetOf(kind, function, causal.Must)
	if target == causal.Post {
		if post := f.partnerOf(c, &c.posts, trace.Send, v); post.Rank >= 0 {
			c.add(row, LateReceiver, must == target).last = *post
		}
		return
	}
	wait := f.graph.WaitFor(v, target)
	if wait.Calls == 0 {
		return
	}
	n := c.add(row, kindOf(function, target), must == target || must != causal.Nothing && f.graph.WaitFor(v, must) == wait)
	// In a trace without their sizes, any collective may be empty.
	if function.Flow != trace.FlowBarrier && !store.Of(f.graph.Trace()).SizedCollectives {
		n.certain = false
	}
	if wait.Shared() {
		n.group, n.members = f.groupOf(wait.Group), wait.Calls
		n.last = lastOf(n.group.members[:n.members])
	} else {
		n.last = f.momentOf(wait.Call)
	}
}

// addJoint gives its need to a call that is collective without a vertex, such as MPI_Comm_split.
// It returns the number of members, or 0 for any other call.
func (f *finder) addJoint(c *call) int {
	if !c.function.Joint && !c.function.Makes || causal.TargetOf(trace.Local, c.function, causal.May) != causal.Members {
		return 0
	}
	id, size := f.graph.JointOf(causal.Call{Rank: c.rank, Event: c.first})
	if size > 0 && c.events.Event(c.first).Request == trace.NoRequest {
		g := f.groups.get(f, id, func() *group { return f.newGroup(id, size) })
		c.needs = append(c.needs[:0], need{last: lastOf(g.members), group: g, members: int32(size), kind: OtherCollective})
	}
	return size
}
