package graphdata

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/match"
	"github.com/tracecomp/tracecomp/trace"
)

// grouper puts the collective calls of a matched trace into groups, and finds those that disagree.
type grouper struct {
	*builder
	tallies   []map[int32]match.Tally
	numbering *match.Numbering
	lowest    []int                 // by communicator: the index of its lowest rank
	orders    map[int]map[int]int32 // by communicator and world rank: the member's own rank, once a scan needs it
}

// groupCollectives turns each collective's link from its place among its rank's on its communicator into its group.
func (b *builder) groupCollectives(tallies []map[int32]match.Tally) {
	comms := b.trace.Comms()
	self := slices.IndexFunc(comms, func(c trace.Comm) bool { return c.Name == trace.Self })
	g := &grouper{
		builder: b, tallies: tallies, numbering: match.NumberCollectives(tallies, len(comms), self),
		lowest: make([]int, len(comms)), orders: map[int]map[int]int32{},
	}
	b.collectives = newGroups(sortMembers(g.listMembers()))
	for comm := range comms {
		if ranks := g.ranksOf(comm); comm != self && len(ranks) > 0 {
			g.lowest[comm] = slices.Min(ranks)
			g.findAbsentees(comm, ranks)
		}
	}
	for i := range b.collectives.list {
		members := b.collectives.membersOf(i)
		for _, v := range members {
			b.link[v] = int32(i)
		}
		g.describe(&b.collectives.list[i], members)
	}
}

func (g *grouper) listMembers() []member {
	var members []member
	for i := range g.ranks {
		r := &g.ranks[i]
		for v := r.first; v < r.end; v++ {
			if g.kind[v] == trace.Collective {
				comm := int32(r.events.Comm(int(g.event[v])))
				members = append(members, member{g.numbering.FirstID(i, comm) + g.tallies[i][comm].Before + int(g.link[v]), v})
			}
		}
	}
	return members
}

// sortMembers sorts members that are in the order of their vertices: in linear time, unless a selection scatters the IDs.
func sortMembers(members []member) []member {
	highest := 0
	for _, m := range members {
		highest = max(highest, m.id)
	}
	if highest > len(members) {
		slices.SortFunc(members, compareMembers)
		return members
	}
	next := make([]int32, highest+2)
	for _, m := range members {
		next[m.id+1]++
	}
	for i := range highest {
		next[i+1] += next[i]
	}
	sorted := make([]member, len(members))
	for _, m := range members {
		sorted[next[m.id]] = m
		next[m.id]++
	}
	return sorted
}

// ranksOf returns the indexes of a communicator's members.
func (g *grouper) ranksOf(comm int) []int {
	numbers := g.run.Ranks
	if c := g.trace.Comms()[comm]; c.Members != nil {
		numbers = slices.Concat(c.Members, c.Remote)
	} else if comm != 0 {
		return g.numbering.Comms[comm].Users
	}
	var ranks []int
	for _, number := range numbers {
		if i, present := g.RankIndex(number); present {
			ranks = append(ranks, i)
		}
	}
	return ranks
}

// findAbsentees reports the members of a communicator that made fewer collective calls than another.
func (g *grouper) findAbsentees(comm int, ranks []int) {
	ids := g.numbering.Comms[comm]
	end, _ := g.collectives.search(ids.FirstID + ids.Count)
	for _, i := range ranks {
		r := &g.ranks[i]
		made := g.tallies[i][int32(comm)].Total()
		g.settled = g.settled && made == ids.Count // a selection may hide the calls that it lacks
		first, _ := g.collectives.search(ids.FirstID + made)
		if first < end && !r.unread {
			last := diagnose.Call{Rank: r.events, Event: r.events.Len() - 1}
			g.report(diagnose.Finding{Cause: diagnose.Absent, At: last, Other: g.callOf(g.collectives.membersOf(first)[0]), Count: end - first})
		}
	}
}

func (g *Graph) callOf(v int32) diagnose.Call {
	r, event := g.Locate(int(v))
	return diagnose.Call{Rank: r, Event: event}
}

// describe checks that a collective's members agree, and finds their root and the centre of their star.
func (g *grouper) describe(c *group, members []int32) {
	first := int(members[0])
	f, root := g.Function(first), g.rootOf(members)
	comm := g.rankOf(first).events.Comm(g.Event(first))
	c.flow, c.blocking, c.root, c.centre = f.Flow, !f.NonBlocking, none, none
	c.consistent = !slices.ContainsFunc(members, func(v int32) bool {
		return g.Function(int(v)) != f || g.peer[v] >= 0 && int(g.peer[v]) != root
	})
	if !c.consistent {
		g.findDissenters(members)
	}
	g.orderMembers(c, members, comm)
	if f.Rooted() {
		c.root = int32(slices.IndexFunc(members[:c.size], func(v int32) bool { return g.rankOf(int(v)).events.Number() == root }))
	}
	// A selection keeps the whole run's edges, and so gets no new centre.
	hasLowest := !g.trace.Partial() || g.rankIndexOf(first) == g.lowest[comm]
	switch {
	case !c.consistent || !c.blocking || c.size == 0:
	case f.Rooted():
		c.centre = c.root
	case f.Flow == trace.FlowAllToAll && hasLowest:
		c.centre = int32(slices.Index(members, int32(first)))
	}
}

// orderMembers gives the members their places. Those with a share come first, and in a scan they follow their communicator's order.
// On an intercommunicator the root's own side comes last, as that takes no part. Otherwise they stay in the order of their IDs.
func (g *grouper) orderMembers(c *group, members []int32, comm int) {
	const emptyKey, absentKey = trace.MaxRanks, trace.MaxRanks + 1
	described := &g.trace.Comms()[comm]
	c.ordered = c.flow == trace.FlowPrefix && (comm == 0 || described.Members != nil)
	c.twoSided = len(described.Remote) > 0
	needsData := c.flow != trace.FlowBarrier && c.flow != trace.FlowSparse
	isEmpty := func(v int32) bool { return needsData && causal.IsEmptyShare(g.trace, g.Bytes(int(v))) }
	for _, v := range members {
		if g.peer[v] == trace.NullPeer {
			continue
		}
		c.size++
		if isEmpty(v) {
			c.empties++
		}
	}
	byComm := c.ordered && comm != 0
	if !byComm && int(c.size) == len(members) && c.empties == 0 {
		return
	}
	key := func(v int32) int32 {
		switch {
		case g.peer[v] == trace.NullPeer:
			return absentKey
		case isEmpty(v):
			return emptyKey
		case byComm:
			return g.orderOf(comm)[g.rankOf(int(v)).events.Number()]
		}
		return 0
	}
	compare := func(a, b int32) int { return int(key(a) - key(b)) }
	if slices.IsSortedFunc(members, compare) {
		return
	}
	slices.SortStableFunc(members, compare)
	for place, v := range members {
		g.collectives.places[v] = int32(place)
	}
}

func (g *grouper) orderOf(comm int) map[int]int32 {
	if g.orders[comm] == nil {
		g.orders[comm] = map[int]int32{}
		for place, number := range g.trace.Comms()[comm].Members {
			g.orders[comm][number] = int32(place)
		}
	}
	return g.orders[comm]
}

// findDissenters reports the members that differ from most.
func (g *grouper) findDissenters(members []int32) {
	type choice struct {
		function *trace.Function
		root     int32
	}
	choiceOf := func(v int32) choice { return choice{g.Function(int(v)), g.peer[v]} }
	votes, usual := map[choice]int{}, members[0]
	for _, v := range members {
		votes[choiceOf(v)]++
		if votes[choiceOf(v)] > votes[choiceOf(usual)] && g.peer[v] != trace.NullPeer {
			usual = v
		}
	}
	for _, v := range members {
		switch own, most := choiceOf(v), choiceOf(usual); {
		case own.function != most.function:
			g.report(diagnose.Finding{Cause: diagnose.OtherFunction, At: g.callOf(v), Other: g.callOf(usual)})
		case own.root >= 0 && own.root != most.root:
			g.report(diagnose.Finding{Cause: diagnose.OtherRoot, At: g.callOf(v), Other: g.callOf(usual)})
		}
	}
}
