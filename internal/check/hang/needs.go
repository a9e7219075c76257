package hang

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/trace"
)

// need is the ranks that an operation waits for: all of them, or any one. The members of a collective share one.
type need struct {
	ranks []int
	any   bool
	// finished are those of the ranks that have reached MPI_Finalize.
	finished []int
	// purpose says what the ranks must do, in words such as " to call MPI_Win_post". It is empty for a message or a collective.
	purpose string
	// lock is a call that took the lock which they must release, and probe the one that took a message which they must receive.
	lock, probe diagnose.Call
	// These are the ranks and the finished ones in words, once they are asked for.
	text, finishedText string

	calls []*Call // that have it
	unmet int     // how many more ranks must be able to go on
	tried int     // how many of the ranks the search for cycles is done with
}

// needKey names a shared need. The collective is an ID, or -1.
type needKey struct {
	function               *trace.Function
	comm, collective, root int
	group                  *joint.Group
	arguments              *trace.Arguments
}

func (h *Hang) findJointGroups() {
	if !slices.ContainsFunc(h.Calls, func(c *Call) bool { return c.Function().Joint }) {
		return
	}
	h.jointOf = map[diagnose.Call]*joint.Group{}
	groups := h.graph.JointGroups()
	for i := range groups {
		for _, c := range groups[i].Calls {
			if c.Rank.Status(c.Event) == trace.Blocked {
				h.jointOf[diagnose.Call{Rank: c.Rank, Event: c.Event}] = &groups[i]
			}
		}
	}
}

func (h *Hang) findWaits(c *Call) {
	for _, event := range c.events {
		start := diagnose.Call{Rank: c.Rank, Event: c.Rank.Origin(event)}
		if start.Event < 0 {
			start.Event = event
		}
		switch n := h.needOf(start); {
		case n == nil:
		case len(n.ranks) == 0:
			c.hasMet = true
		default:
			c.waits = append(c.waits, wait{start, event, n})
			n.calls = append(n.calls, c)
		}
	}
	// A wait for certain ranks says more than one for any, and so names the call.
	if i := slices.IndexFunc(c.waits, func(w wait) bool { return !w.any }); i > 0 && c.chooses {
		c.waits[0], c.waits[i] = c.waits[i], c.waits[0]
		if c.Rank.Function(c.waits[0].event) != c.Function() {
			c.Event = c.waits[0].event
		}
	}
}

// needOf returns the ranks that an operation may be waiting for, by the table of package causal, or nil if that is unknown.
func (h *Hang) needOf(start diagnose.Call) *need {
	r, event := start.Rank, start.Event
	kind, f, peer := r.Kind(event), start.Function(), r.Peer(event)
	v, isVertex := h.graph.VertexAt(r.Number(), event)
	target := causal.TargetOf(kind, f, causal.May)
	if r.Arguments(event).Error != "" {
		return nil
	}
	if f.On == trace.ObjectWindow && !f.Joint && target != causal.Nothing {
		if n := h.needOnWindow(start); n != nil || target != causal.Peer {
			return n
		}
	}
	if probe, isProbed := h.probed[start]; isProbed && target == causal.Post {
		n := h.newNeed([]int{peer})
		n.probe = probe
		return n
	}
	switch {
	case target == causal.Nothing && kind != trace.Send:
		return nil
	case target == causal.Nothing, peer == trace.NullPeer, h.met[start], kind == trace.Send && isVertex && h.graph.Matched(v):
		return &need{}
	case f.Class == trace.ClassProbe && kind == trace.Local && h.wouldFind(start):
		return &need{}
	case target == causal.Members && kind == trace.Collective:
		return h.absentFromCollective(start, v)
	case target == causal.Members:
		return h.absentFromJointCall(start)
	case peer >= 0:
		return h.newNeed([]int{peer})
	case peer == trace.AnyPeer:
		n := h.sharedNeed(needKey{comm: r.Comm(event), collective: -1}, func(int) bool { return true })
		n.any = true
		return n
	}
	return nil
}

func (h *Hang) wouldFind(probe diagnose.Call) bool {
	_, found := h.loose.find(probe, 0)
	return found
}

func (h *Hang) newNeed(ranks []int) *need {
	var finished []int
	for _, number := range ranks {
		if h.hasFinished(number) {
			finished = append(finished, number)
		}
	}
	return &need{ranks: ranks, finished: finished}
}

// absentFromCollective returns the need for the members that have not joined with the same function and root.
func (h *Hang) absentFromCollective(start diagnose.Call, v int) *need {
	id, isKnown := h.graph.CollectiveID(v)
	index, isMatched := h.graph.CollectiveIndex(id)
	if !isKnown || !isMatched {
		return nil
	}
	key := needKey{function: start.Function(), comm: start.Rank.Comm(start.Event), collective: id, root: h.graph.Peer(v)}
	if n := h.shared[key]; n != nil {
		return n
	}
	joined := map[int]bool{}
	for _, member := range h.graph.Collective(index).Members {
		r, event := h.graph.Locate(member)
		root := h.graph.Peer(member)
		joined[r.Number()] = r.Function(event) == key.function && (root == key.root || root < 0 || key.root < 0)
	}
	return h.sharedNeed(key, func(member int) bool { return !joined[member] })
}

// absentFromJointCall is for the calls that are collective without a vertex.
func (h *Hang) absentFromJointCall(start diagnose.Call) *need {
	f, arguments := start.Function(), start.Rank.Arguments(start.Event)
	key := needKey{function: f, comm: start.Rank.Comm(start.Event), collective: -1, group: h.jointOf[start]}
	if f.Makes && !f.Joint {
		// Only the members of its group make the call.
		if arguments.Group.Len() == 0 {
			return nil
		}
		key.arguments = arguments
	}
	if n := h.shared[key]; n != nil {
		return n
	}
	joined := map[int]bool{}
	if key.group != nil {
		for _, c := range key.group.Calls {
			joined[c.Rank.Number()] = c.Rank.Function(c.Event) == f
		}
	}
	return h.sharedNeed(key, func(member int) bool {
		switch {
		case key.group != nil:
			return !joined[member]
		case key.arguments != nil && !arguments.Group.Contains(member):
			return false
		}
		// The trace does not say which calls belong together, so a rank that has finished may have made its own.
		return !h.isIn(member, f) && !h.hasFinished(member)
	})
}

func (h *Hang) isIn(number int, f *trace.Function) bool {
	r := h.ranks[number]
	return r != nil && slices.ContainsFunc(r.calls, func(c *Call) bool { return c.Function() == f })
}

// sharedNeed returns the need for those members of a communicator that pass a test.
func (h *Hang) sharedNeed(key needKey, awaited func(member int) bool) *need {
	if h.trace.Comms()[key.comm].Name == trace.Self {
		return &need{}
	}
	if h.shared[key] == nil {
		h.shared[key] = h.newNeed(slices.DeleteFunc(h.membersOf(key.comm), func(member int) bool { return !awaited(member) }))
	}
	return h.shared[key]
}

func (h *Hang) membersOf(comm int) []int {
	if comm != 0 {
		return h.trace.Members(comm)
	}
	// A few missing ranks are worth naming; the missing_rank problem has them all.
	members := slices.Clone(h.graph.Run().Ranks)
	for number := range min(h.trace.WorldSize(), 2*len(members)+1024) {
		if h.trace.Rank(number) == nil {
			members = append(members, number)
		}
	}
	return members
}
