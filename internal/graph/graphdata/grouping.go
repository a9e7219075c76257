package graphdata

import (
	"context"
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/match"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// grouper puts the collective calls of a matched trace into groups, and finds those that disagree.
type grouper struct {
	*builder
	tallies   []map[int32]match.Tally
	numbering *match.Numbering
	lowest    []int                 // by communicator: the index of its lowest rank
	orders    map[int]map[int]int32 // by communicator and world rank: the member's own rank, once a scan needs it
	members   []int                 // those of the group at hand
}

// groupCollectives finds the members of each collective. It fails only if ctx ends.
func (b *builder) groupCollectives(ctx context.Context, tallies []map[int32]match.Tally) error {
	comms := b.trace.Comms()
	self := slices.IndexFunc(comms, func(c trace.Comm) bool { return c.Name == trace.Self })
	g := &grouper{
		builder: b, tallies: tallies, numbering: match.NumberCollectives(tallies, len(comms), self),
		lowest: make([]int, len(comms)), orders: map[int]map[int]int32{},
	}
	g.listGroups()
	for comm := range comms {
		if ranks := g.ranksOf(comm); comm != self && len(ranks) > 0 {
			g.lowest[comm] = slices.Min(ranks)
		}
	}
	if err := g.seatMembers(ctx); err != nil {
		return err
	}
	for comm := range comms {
		if comm != self {
			g.findAbsentees(comm, g.ranksOf(comm))
		}
	}
	return nil
}

// listGroups makes a group for each ID that some rank has stored, with room for its members.
// The IDs of one rank on one communicator follow each other, so the tallies tell all that.
func (g *grouper) listGroups() {
	joining := map[int]int{} // how many more members the groups have from an ID on
	firstID := func(rank int, comm int32) int { return g.numbering.FirstID(rank, comm) + g.tallies[rank][comm].Before }
	for rank, tallies := range g.tallies {
		for comm, t := range tallies {
			joining[firstID(rank, comm)]++
			joining[firstID(rank, comm)+t.Stored]--
		}
	}
	changes := slices.Sorted(maps.Keys(joining))
	each := func(visit func(id, members int)) {
		members := 0
		for i, first := range changes {
			members += joining[first]
			for id := first; members > 0 && id < changes[i+1]; id++ {
				visit(id, members)
			}
		}
	}
	count, seats := 0, 0
	each(func(_, members int) { count, seats = count+1, seats+members })
	all := newGroups(g.Cache(), spool.NewColumn[group](g.Cache(), count), seats)
	all.places, all.firstGroup = spool.NewColumn[int32](g.Cache(), g.Len()), make([]map[int32]int, len(g.ranks))
	list, next := all.list.Fill(0), 0
	each(func(id, members int) {
		list.Add(group{id: id, first: next, all: int32(members)})
		next += members
	})
	for rank, tallies := range g.tallies {
		all.firstGroup[rank] = make(map[int32]int, len(tallies))
		for comm := range tallies {
			all.firstGroup[rank][comm], _ = all.search(firstID(rank, comm))
		}
		all.firstOnWorld = append(all.firstOnWorld, all.firstGroup[rank][0])
	}
	g.collectives = all
}

// seatMembers takes the run piece by piece, and describes each group once its last member has come.
func (g *grouper) seatMembers(ctx context.Context) error {
	all, next, members := g.collectives, make([]int, len(g.ranks)), make([][]int, len(g.ranks))
	for piece := 0; piece <= len(g.cuts) && all.list.Len() > 0; piece++ {
		err := pool.Each(ctx, len(g.ranks), func(rank int) error {
			first, end := max(next[rank], g.ranks[rank].first), g.ranks[rank].end
			if piece < len(g.cuts) {
				end, _ = g.VertexFrom(rank, int(g.cuts[piece][rank]))
			}
			next[rank], members[rank] = end, members[rank][:0]
			for v, x := range g.Vertices(first, end) {
				if x.Kind == trace.Collective {
					members[rank] = append(members[rank], v)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, own := range members {
			for _, v := range own {
				g.seat(v)
			}
		}
		all.list.Trim()
		all.members.Trim()
		all.places.Trim()
	}
	return nil
}

// seat counts a group's members in its size, until describe sets that.
func (g *grouper) seat(v int) {
	all := g.collectives
	c := all.list.Edit(g.groupOf(v))
	*all.members.Edit(c.first + int(c.size)) = v
	if c.size++; c.size < c.all {
		return
	}
	g.members, c.size = all.members.Append(g.members[:0], c.first, c.first+int(c.all)), 0
	slices.Sort(g.members)
	g.describe(c, g.members)
	all.members.Put(c.first, g.members)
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
		first, _ := g.collectives.search(ids.FirstID + made)
		if first < end && !r.unread {
			last := diagnose.Call{Rank: r.events, Event: r.events.Len() - 1}
			g.report(diagnose.Finding{Cause: diagnose.Absent, At: last, Other: g.callOf(g.MemberAt(first, 0)), Count: end - first})
		}
	}
}

func (g *Graph) callOf(v int) diagnose.Call {
	r, event := g.Locate(v)
	return diagnose.Call{Rank: r, Event: event}
}

// describe checks that a collective's members agree, and finds their root and the centre of their star.
func (g *grouper) describe(c *group, members []int) {
	first := members[0]
	f, root := g.Function(first), g.rootOf(members)
	comm := g.rankOf(first).events.Comm(g.Event(first))
	c.flow, c.blocking, c.root, c.centre = f.Flow, !f.NonBlocking, none, none
	c.consistent = !slices.ContainsFunc(members, func(v int) bool {
		x := g.At(v)
		return x.linkHigh != g.At(first).linkHigh || x.linkHigh == manyFunctions && g.Function(v) != f || x.Peer >= 0 && int(x.Peer) != root
	})
	if !c.consistent {
		g.findDissenters(members)
	}
	g.orderMembers(c, members, comm)
	if f.Rooted() {
		c.root = int32(slices.IndexFunc(members[:c.size], func(v int) bool { return g.rankOf(v).events.Number() == root }))
	}
	// A selection keeps the whole run's edges, and so gets no new centre.
	hasLowest := !g.trace.Partial() || g.RankIndexOf(first) == g.lowest[comm]
	switch {
	case !c.consistent || !c.blocking || c.size == 0:
	case c.root != none:
		c.centre = members[c.root]
	case f.Flow == trace.FlowAllToAll && hasLowest:
		c.centre = first
	}
}

// orderMembers gives the members their places. Those with a share come first, and in a scan they follow their communicator's order.
// On an intercommunicator the root's own side comes last, as that takes no part. Otherwise they stay in the order of their IDs.
func (g *grouper) orderMembers(c *group, members []int, comm int) {
	const emptyKey, absentKey = trace.MaxRanks, trace.MaxRanks + 1
	described := &g.trace.Comms()[comm]
	c.ordered = c.flow == trace.FlowPrefix && (comm == 0 || described.Members != nil)
	c.twoSided = len(described.Remote) > 0
	needsData := c.flow != trace.FlowBarrier && c.flow != trace.FlowSparse && causal.IsEmptyShare(g.trace, 0)
	isEmpty := func(v int) bool { return needsData && g.At(v).flags&sizeless != 0 }
	for _, v := range members {
		if g.At(v).Peer == trace.NullPeer {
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
	key := func(v int) int32 {
		switch {
		case g.At(v).Peer == trace.NullPeer:
			return absentKey
		case isEmpty(v):
			return emptyKey
		case byComm:
			return g.orderOf(comm)[g.rankOf(v).events.Number()]
		}
		return 0
	}
	compare := func(a, b int) int { return int(key(a) - key(b)) }
	if slices.IsSortedFunc(members, compare) {
		return
	}
	slices.SortStableFunc(members, compare)
	c.reordered = true
	for place, v := range members {
		*g.collectives.places.Edit(v) = int32(place)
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
func (g *grouper) findDissenters(members []int) {
	type choice struct {
		function *trace.Function
		root     int32
	}
	choiceOf := func(v int) choice { return choice{g.Function(v), g.At(v).Peer} }
	votes, usual := map[choice]int{}, members[0]
	for _, v := range members {
		votes[choiceOf(v)]++
		if votes[choiceOf(v)] > votes[choiceOf(usual)] && g.At(v).Peer != trace.NullPeer {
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
