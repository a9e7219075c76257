package proxy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/trace"
)

// communicator has world ranks in its groups. The second is empty unless it is an intercommunicator.
type communicator struct {
	groups   [2][]int
	position map[int]int
	isSecond map[int]bool
	isSelf   bool

	// These are by world rank, and nil unless it has neighbourhood collectives.
	targets map[int][]int
	sources map[int][]source
	// isGuessed means that the trace does not name the neighbours, so that each rank sends to the next ones.
	// IsSettled means that no later collective can say more.
	isGuessed, isSettled bool
}

// source is the block with an index among those that a rank sends.
type source struct{ rank, block int }

func (c *communicator) isInter() bool { return len(c.groups[1]) > 0 }

func (c *communicator) groupOf(rank int) []int {
	switch {
	case c.isSelf:
		return []int{rank}
	case c.isSecond[rank]:
		return c.groups[1]
	}
	return c.groups[0]
}

// partnersOf returns the ranks that a rank can name as its peers.
func (c *communicator) partnersOf(rank int) []int {
	if c.isInter() {
		return c.groupOf(c.groups[1-c.sideOf(rank)][0])
	}
	return c.groupOf(rank)
}

func (c *communicator) sideOf(rank int) int {
	if c.isSecond[rank] {
		return 1
	}
	return 0
}

func (p *program) findCommunicators() error {
	p.early = make([][]int, len(p.trace.Ranks()))
	for index, defined := range p.trace.Comms() {
		if defined.Object != trace.ObjectComm {
			continue
		}
		c := &communicator{position: map[int]int{}, isSecond: map[int]bool{}, isSelf: defined.Name == trace.Self}
		if p.comms[index] = c; c.isSelf {
			continue
		}
		members := p.trace.Members(index)
		c.groups = [2][]int{members[:len(members)-len(defined.Remote)], defined.Remote}
		for side, group := range c.groups {
			for position, number := range group {
				rank, hasEvents := p.run.Graph.RankIndex(number)
				if _, isTwice := c.position[number]; isTwice || !hasEvents || len(c.groups[0]) == 0 {
					return fmt.Errorf("the communicator %.60q has processes that are not ranks of this run", defined.Name)
				}
				c.position[number], c.isSecond[number] = position, side == 1
				if index > 0 && !p.run.MadeInPlace[index] {
					p.early[rank] = append(p.early[rank], index)
				}
			}
		}
	}
	if slices.ContainsFunc(p.trace.Functions(), func(f trace.Function) bool { return f.Neighbors || f.Class == trace.ClassStart }) {
		return p.findNeighbors()
	}
	return nil
}

// findNeighbors takes each communicator's from its first neighbourhood collective that tells.
func (p *program) findNeighbors() error {
	g := p.run.Graph
	for index := range g.Collectives() {
		events, event := g.Locate(g.Collective(index).Members[0])
		c, f := p.comms[events.Comm(event)], events.Operation(event)
		if !f.Neighbors || c == nil || c.isSettled {
			continue
		}
		if events.Comm(event) == 0 || c.isSelf || c.isInter() {
			return fmt.Errorf("the trace does not say on which communicator rank %d calls %s", events.Number(), f.Name)
		}
		members := p.membersOf(index)
		c.targets, c.sources = map[int][]int{}, map[int][]source{}
		for rank, m := range members {
			c.isGuessed = c.isGuessed || m.blocks() == nil
			for block := range m.blocks().All(p.trace.WorldSize()) {
				c.targets[rank] = append(c.targets[rank], block.Rank)
			}
			// The recorded totals count the blocks for MPI_PROC_NULL too. Here a rank keeps those itself.
			for len(c.targets[rank]) < 2*len(p.trace.Comms()[events.Comm(event)].Dims) {
				c.targets[rank] = append(c.targets[rank], rank)
			}
		}
		if c.isSettled = !c.isGuessed; c.isGuessed {
			c.guessTargets(members, strings.HasSuffix(f.Name, "alltoall"))
			p.run.Remark("The trace lacks the neighbours of some neighbourhood collectives. Each rank sends its recorded total to the next ranks.")
		}
		for _, rank := range c.groups[0] {
			for block, target := range c.targets[rank] {
				c.sources[target] = append(c.sources[target], source{rank, block})
			}
		}
	}
	return nil
}

// guessTargets gives each rank one. If all blocks are equal, the ranks' totals show instead how many each has, up to a factor.
func (c *communicator) guessTargets(members map[int]member, hasEqualBlocks bool) {
	const mostTargets = 1 << 12
	var block, largest int64
	for _, m := range members {
		largest = max(largest, m.bytes())
		for rest := m.bytes(); rest > 0; {
			block, rest = rest, block%rest
		}
	}
	c.isSettled = hasEqualBlocks && block > 0 && largest/block <= mostTargets
	group := c.groups[0]
	for position, rank := range group {
		targets := int64(1)
		if c.targets[rank] = nil; c.isSettled {
			targets = members[rank].bytes() / block
		}
		for i := range int(targets) {
			c.targets[rank] = append(c.targets[rank], group[(position+1+i%max(len(group)-1, 1))%len(group)])
		}
	}
}

// makeComm gives a communicator the lowest free handle. The world has 0, and MPI_COMM_SELF has 1.
func (r *rank) makeComm(index int) {
	c, own := r.comms[index], r.events.Number()
	handle := slices.Index(r.inUse, false)
	if handle < 0 {
		handle, r.inUse = len(r.inUse), append(r.inUse, true)
	}
	r.inUse[handle], r.handleOf[index], r.handles = true, handle, max(r.handles, handle+1)

	r.use("Comm_create")
	r.give(handle)
	r.giveRanges(c.groupOf(own))
	switch {
	case c.isInter():
		r.use("Intercomm_create")
		r.give(c.partnersOf(own)[0])
	case c.targets != nil:
		r.use("Graph_create")
		var sources, targets []int
		for _, s := range c.sources[own] {
			sources = append(sources, r.peer(index, s.rank))
		}
		for _, target := range c.targets[own] {
			targets = append(targets, r.peer(index, target))
		}
		r.giveList(sources)
		r.giveList(targets)
	}
}

// giveRanges gives ranks as MPI_Group_range_incl takes them, but with a stride that is never negative.
func (r *rank) giveRanges(ranks []int) {
	var ranges []int
	for first := 0; first < len(ranks); {
		last, stride := first, 1
		if first+1 < len(ranks) && ranks[first+1] > ranks[first] {
			stride = ranks[first+1] - ranks[first]
		}
		for last+1 < len(ranks) && ranks[last+1] == ranks[last]+stride {
			last++
		}
		ranges, first = append(ranges, ranks[first], ranks[last], stride), last+1
	}
	r.give(len(ranges))
	r.give(ranges...)
}

func (r *rank) freeComm(index int) {
	if handle, isMade := r.handleOf[index]; isMade {
		r.inUse[handle] = false
		delete(r.handleOf, index)
	}
}

func (r *rank) handle(index int) int {
	handle, isMade := r.handleOf[index]
	switch c := r.comms[index]; {
	case c != nil && c.isSelf:
		return 1
	case !isMade && index > 0:
		r.fail("uses the communicator %.60q, which it does not have at that time", r.trace.Comms()[index].Name)
	}
	return handle
}

// peer returns a world rank's rank in a communicator.
func (r *rank) peer(index, number int) int {
	c := r.comms[index]
	if number == trace.NullPeer || c == nil {
		return noRank
	}
	position, isMember := c.position[number]
	if !isMember && (!c.isSelf || number != r.events.Number()) {
		r.fail("has a call on the communicator %.60q whose peer the trace does not give, or is no member", r.trace.Comms()[index].Name)
	}
	return position
}
