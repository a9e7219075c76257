package graphdata

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

const none = -1

// groups is the members of each collective.
type groups struct {
	list    []group // by ID
	members []int32
	// A member's place is its index in its group. The members are in the order of
	// their IDs, unless places has them: see orderMembers.
	places map[int32]int32
	// indexOf gives each member's group. If it is nil, the member's link does.
	indexOf map[int32]int32
}

type group struct {
	id  int
	end int32 // of its members
	// size is the number of members that take part. They come first.
	size int32
	// empties counts those of them whose share is empty. They come last.
	empties int32
	// root and centre are places, or none. The centre is that of the collective's star.
	root, centre int32
	flow         trace.Flow
	consistent   bool // the members agree on function and root
	blocking     bool
	ordered      bool // the places follow the communicator's order
	twoSided     bool // it is on an intercommunicator
}

// member is a vertex with the ID of its collective.
type member struct {
	id     int
	vertex int32
}

func compareMembers(a, b member) int { return cmp.Or(a.id-b.id, int(a.vertex-b.vertex)) }

// newGroups groups members that are sorted.
func newGroups(members []member) *groups {
	all := &groups{members: make([]int32, len(members)), places: map[int32]int32{}}
	for i, m := range members {
		if i == 0 || members[i-1].id != m.id {
			all.list = append(all.list, group{id: m.id})
		}
		all.members[i] = m.vertex
		all.list[len(all.list)-1].end = int32(i + 1)
	}
	return all
}

func (all *groups) membersOf(i int) []int32 {
	if i == 0 {
		return all.members[:all.list[0].end]
	}
	return all.members[all.list[i-1].end:all.list[i].end]
}

// search returns the index of the first group whose ID is at least id, and whether it is that one.
func (all *groups) search(id int) (int, bool) {
	return slices.BinarySearchFunc(all.list, id, func(c group, id int) int { return cmp.Compare(c.id, id) })
}

// Collective is one collective operation. The fields are those of graph.Collective.
type Collective struct {
	ID         int
	Function   string
	Comm       string
	Root       int
	Members    []int
	Consistent bool
}

// Collectives returns the number of matched collectives.
func (g *Graph) Collectives() int { return len(g.collectives.list) }

// Collective returns the matched collective with an index.
func (g *Graph) Collective(i int) Collective {
	members := g.collectives.membersOf(i)
	c := Collective{ID: g.collectives.list[i].id, Root: g.rootOf(members), Consistent: g.collectives.list[i].consistent, Members: make([]int, len(members))}
	for j, v := range members {
		c.Members[j] = int(v)
	}
	slices.Sort(c.Members)
	r, event := g.Locate(c.Members[0])
	c.Function, c.Comm = r.Function(event).Name, g.trace.Comms()[r.Comm(event)].Name
	return c
}

// Members returns the vertices that take part in the matched collective with an index, by their places.
func (g *Graph) Members(i int) []int32 {
	return g.collectives.membersOf(i)[:g.collectives.list[i].size]
}

// CollectiveIndex returns the index of the matched collective with an ID.
func (g *Graph) CollectiveIndex(id int) (int, bool) { return g.collectives.search(id) }

// CollectiveID returns the ID of the collective that a vertex is a member of, if that is known.
func (g *Graph) CollectiveID(v int) (int, bool) {
	switch {
	case g.kind[v] != trace.Collective || !g.run.Collectives:
		return 0, false
	case g.stated.collectiveIDs != nil:
		return int(g.stated.collectiveIDs[v]), g.stated.collectiveIDs[v] >= 0
	}
	return g.collectives.list[g.link[v]].id, true
}

// rootOf returns the world rank that a collective's members name as its root.
func (g *Graph) rootOf(members []int32) int {
	for _, v := range members {
		if g.peer[v] >= 0 {
			return int(g.peer[v])
		}
	}
	return trace.NoPeer
}

// Membership is a vertex's part in a collective.
type Membership struct {
	causal.Group
	// Index names the group, and Place is the vertex's in Members.
	Index, Place int
	Members      []int32
	Consistent   bool
}

// MembershipOf returns a vertex's part in a collective, if it takes part in one.
func (g *Graph) MembershipOf(v int) (Membership, bool) {
	if g.kind[v] != trace.Collective || g.peer[v] == trace.NullPeer {
		return Membership{}, false
	}
	all := g.groups()
	index, grouped := g.link[v], true
	if all.indexOf != nil {
		index, grouped = all.indexOf[int32(v)]
	}
	if !grouped {
		return Membership{}, false
	}
	c := &all.list[index]
	m := Membership{Index: int(index), Members: all.membersOf(int(index))[:c.size], Consistent: c.consistent}
	m.Group = causal.Group{Size: int(c.size), Sharers: int(c.size - c.empties), Root: int(c.root), Ordered: c.ordered, TwoSided: c.twoSided}
	if place, moved := all.places[int32(v)]; moved {
		m.Place = int(place)
	} else {
		m.Place, _ = slices.BinarySearch(m.Members, int32(v))
	}
	return m, true
}
