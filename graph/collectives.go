package graph

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/trace"
)

// Collective is one collective operation: the same call in order on each member of a communicator.
type Collective struct {
	// ID numbers the collectives of the whole run, by communicator and then in order.
	ID int
	// Function is that of the lowest member.
	Function string
	Comm     string
	// Root is a world rank, or trace.NoPeer.
	Root int
	// Members are the IDs of the members' vertices, by rank.
	Members []int
	// Consistent is false if the members differ in function or root.
	Consistent bool
}

// Collectives yields the collectives in the order of their IDs. A graph file has none, only their edges.
func (g *Graph) Collectives() iter.Seq[Collective] {
	return func(yield func(Collective) bool) {
		for i, op := range g.collectives.operations {
			members := g.collectives.membersOf(i)
			r, event := g.Locate(int(members[0]))
			c := Collective{
				ID: op.id, Function: r.Function(event).Name, Comm: g.trace.Comms()[r.Comm(event)].Name,
				Root: g.rootOf(members), Members: make([]int, len(members)), Consistent: op.consistent,
			}
			for j, v := range members {
				c.Members[j] = int(v)
			}
			if !yield(c) {
				return
			}
		}
	}
}

// CollectiveID returns the ID of the collective that a vertex is a member of, if that is known.
func (g *Graph) CollectiveID(id int) (int, bool) {
	switch {
	case g.kind[id] != trace.Collective:
		return 0, false
	case g.share() != nil:
		return g.share().CollectiveIDs[g.link[id]], true
	case g.given == nil:
		return g.collectives.operations[g.link[id]].id, true
	case g.given.CollectiveID == nil:
		return 0, false
	}
	stated := g.given.CollectiveID[g.whole(id)]
	return int(stated), stated >= 0
}

type collectives struct {
	operations []operation
	members    []int32
}

type operation struct {
	id         int
	end        int32 // of its members
	hub        int32 // the centre of its star, or -1
	flow       trace.Flow
	consistent bool
	blocking   bool
}

func (c *collectives) membersOf(i int) []int32 {
	if i == 0 {
		return c.members[:c.operations[0].end]
	}
	return c.members[c.operations[i-1].end:c.operations[i].end]
}

// tally counts a rank's collectives on one communicator.
type tally struct{ before, stored, after int }

func (t tally) total() int { return t.before + t.stored + t.after }

// countCollectives notes which communicators a lane uses, and leaves in link
// each collective's place among the lane's stored ones on its communicator.
func (g *Graph) countCollectives(l *lane) {
	l.comms = map[int]tally{}
	last := -1
	for v := l.first; v < l.end; v++ {
		if g.kind[v] != trace.Collective && len(g.trace.Comms()) == 1 {
			continue
		}
		comm := l.rank.Comm(int(g.event[v]))
		if g.kind[v] == trace.Collective {
			t := l.comms[comm]
			g.link[v] = int32(t.stored)
			t.stored++
			l.comms[comm] = t
		} else if comm != last {
			last = comm
			if _, known := l.comms[comm]; !known {
				l.comms[comm] = tally{}
			}
		}
	}
}

// group is a communicator, or one rank's Self.
type group struct {
	users   []int // lanes
	firstID int
	longest int // the most collectives that a member made
}

type member struct {
	id     int
	vertex int32
}

func (g *Graph) groupCollectives() {
	groups, selfID := g.numberCollectives()
	self := slices.IndexFunc(g.trace.Comms(), func(c trace.Comm) bool { return c.Name == trace.Self })
	var members []member
	for i := range g.lanes {
		l := &g.lanes[i]
		for v := l.first; v < l.end; v++ {
			if g.kind[v] != trace.Collective {
				continue
			}
			comm := l.rank.Comm(int(g.event[v]))
			first := groups[comm].firstID
			if comm == self {
				first = selfID[i]
			}
			members = append(members, member{first + l.comms[comm].before + int(g.link[v]), v})
		}
	}
	c := &g.collectives
	c.members = make([]int32, len(members))
	for i, m := range sortMembers(members) {
		if n := len(c.operations); n == 0 || c.operations[n-1].id != m.id {
			c.operations = append(c.operations, operation{id: m.id})
		}
		last := len(c.operations) - 1
		c.members[i], c.operations[last].end, g.link[m.vertex] = m.vertex, int32(i+1), int32(last)
	}
	lowest := make([]int, len(groups))
	for comm := range groups {
		if lanes := g.membersOfComm(comm, &groups[comm]); comm != self && len(lanes) > 0 {
			lowest[comm] = slices.Min(lanes)
			g.findAbsentees(comm, &groups[comm], lanes)
		}
	}
	for i := range c.operations {
		g.shapeOperation(&c.operations[i], c.membersOf(i), lowest)
	}
}

// numberCollectives gives each communicator, and each lane's Self, its range of IDs.
func (g *Graph) numberCollectives() (groups []group, selfID []int) {
	commIndex := g.commIndex()
	groups, selfID = make([]group, len(g.trace.Comms())), make([]int, len(g.lanes))
	for i := range g.lanes {
		l := &g.lanes[i]
		for _, ghost := range l.ghosts() {
			comm := int(commIndex[ghost.Comm])
			t := l.comms[comm]
			if ghost.Role == annex.Collectives && ghost.Position < l.rank.Offset() {
				t.before += ghost.Count
			} else if ghost.Role == annex.Collectives {
				t.after += ghost.Count
			}
			l.comms[comm] = t
		}
		for comm, t := range l.comms {
			groups[comm].users = append(groups[comm].users, i)
			groups[comm].longest = max(groups[comm].longest, t.total())
		}
	}
	next := 0
	for comm := range groups {
		groups[comm].firstID = next
		if g.trace.Comms()[comm].Name != trace.Self {
			next += groups[comm].longest
			continue
		}
		for _, i := range groups[comm].users {
			selfID[i] = next
			next += g.lanes[i].comms[comm].total()
		}
	}
	return groups, selfID
}

// sortMembers orders members by ID and then vertex: in linear time, unless a selection scatters the IDs.
func sortMembers(members []member) []member {
	highest := 0
	for _, m := range members {
		highest = max(highest, m.id)
	}
	if highest > len(members) {
		slices.SortFunc(members, func(a, b member) int { return cmp.Or(a.id-b.id, int(a.vertex-b.vertex)) })
		return members
	}
	place := make([]int32, highest+2)
	for _, m := range members {
		place[m.id+1]++
	}
	for i := range highest {
		place[i+1] += place[i]
	}
	sorted := make([]member, len(members))
	for _, m := range members {
		sorted[place[m.id]] = m
		place[m.id]++
	}
	return sorted
}

// membersOfComm returns the lanes of a communicator's members.
func (g *Graph) membersOfComm(comm int, users *group) []int {
	var lanes []int
	switch c := g.trace.Comms()[comm]; {
	case comm == 0:
		for i := range g.lanes {
			lanes = append(lanes, i)
		}
	case c.Members == nil:
		return users.users
	default:
		for _, rank := range slices.Concat(c.Members, c.Remote) {
			if l := g.laneOfRank(rank); l >= 0 {
				lanes = append(lanes, l)
			}
		}
	}
	return lanes
}

func (g *Graph) findAbsentees(comm int, of *group, lanes []int) {
	operations := g.collectives.operations
	search := func(id int) int {
		i, _ := slices.BinarySearchFunc(operations, id, func(op operation, id int) int { return op.id - id })
		return i
	}
	for _, i := range lanes {
		l := &g.lanes[i]
		from, to := search(of.firstID+l.comms[comm].total()), search(of.firstID+of.longest)
		if from < to && !l.unread() {
			g.report(finding{cause: absent, lane: l, event: l.rank.Len() - 1, other: g.collectives.membersOf(from)[0], count: to - from})
		}
	}
}

func (g *Graph) rootOf(members []int32) int {
	for _, v := range members {
		if g.peer[v] >= 0 {
			return int(g.peer[v])
		}
	}
	return trace.NoPeer
}

func (g *Graph) function(v int32) *trace.Function {
	return g.laneOf(int(v)).rank.Function(int(g.event[v]))
}

// shapeOperation checks that the members agree, and finds the centre of their star.
func (g *Graph) shapeOperation(op *operation, members []int32, lowest []int) {
	f, root := g.function(members[0]), g.rootOf(members)
	op.hub, op.flow, op.blocking = -1, f.Flow, !f.NonBlocking
	op.consistent = !slices.ContainsFunc(members, func(v int32) bool {
		return g.function(v) != f || g.peer[v] >= 0 && int(g.peer[v]) != root
	})
	if !op.consistent {
		g.findDissenters(members)
		return
	}
	first := g.laneIndex(int(members[0]))
	switch {
	case f.NonBlocking:
	case f.Rooted():
		if i := slices.IndexFunc(members, func(v int32) bool { return g.laneOf(int(v)).rank.Number() == root }); i >= 0 {
			op.hub = members[i]
		}
	case f.Flow == trace.FlowAllToAll:
		// A selection keeps the whole run's edges, and so gets no new centre.
		if !g.trace.Partial() || first == lowest[g.lanes[first].rank.Comm(int(g.event[members[0]]))] {
			op.hub = members[0]
		}
	}
}

// findDissenters reports the members that differ from most.
func (g *Graph) findDissenters(members []int32) {
	type choice struct {
		function *trace.Function
		root     int32
	}
	choiceOf := func(v int32) choice { return choice{g.function(v), g.peer[v]} }
	votes, usual := map[choice]int{}, members[0]
	for _, v := range members {
		if votes[choiceOf(v)]++; votes[choiceOf(v)] > votes[choiceOf(usual)] && g.peer[v] != trace.NullPeer {
			usual = v
		}
	}
	for _, v := range members {
		f := finding{cause: otherRoot, lane: g.laneOf(int(v)), event: int(g.event[v]), other: usual}
		if g.function(v) != g.function(usual) {
			f.cause = otherFunction
		} else if g.peer[v] < 0 || g.peer[v] == g.peer[usual] {
			continue
		}
		g.report(f)
	}
}
