package graphdata

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

const none = -1

// groups is the members of each collective.
type groups struct {
	list    *spool.Column[group] // by ID
	members *spool.Column[int]
	// A member's place is its index in its group. The members are in the order of their IDs,
	// unless the group is reordered. Then places has them, by vertex.
	places *spool.Column[int32]
	// firstGroup has, by rank and communicator, the index of the first stored collective. In a graph file, indexOf has each member's.
	firstGroup   []map[int32]int
	firstOnWorld []int
	indexOf      map[int]int
}

type group struct {
	id int
	// first is the index of its first member, and all their number.
	first int
	all   int32
	// size is the number of members that take part. They come first.
	size int32
	// empties counts those of them whose share is empty. They come last.
	empties int32
	// root is a place, and centre the vertex in the middle of the collective's star. Either may be none.
	root       int32
	centre     int
	flow       trace.Flow
	consistent bool // the members agree on function and root
	blocking   bool
	ordered    bool // the places follow the communicator's order
	reordered  bool
	twoSided   bool // it is on an intercommunicator
}

// newGroups returns groups that have room for so many members. The list may be nil.
func newGroups(cache *spool.Cache, list *spool.Column[group], members int) *groups {
	return &groups{list: cmp.Or(list, spool.NewColumn[group](nil, 0)), members: spool.NewColumn[int](cache, members)}
}

// groupOf returns the index of the group of a collective's vertex in a trace.
func (g *Graph) groupOf(v int) int {
	x, rank := g.At(v), g.RankIndexOf(v)
	if x.flags&onWorld != 0 {
		return g.collectives.firstOnWorld[rank] + x.turn()
	}
	return g.collectives.firstGroup[rank][int32(g.ranks[rank].events.Comm(int(x.Event)))] + x.turn()
}

// search returns the index of the first group whose ID is at least id, and whether it is that one.
func (all *groups) search(id int) (int, bool) {
	if id >= 0 && id < all.list.Len() && all.list.At(id).id == id {
		return id, true
	}
	return sort.Find(all.list.Len(), func(i int) int { return cmp.Compare(id, all.list.At(i).id) })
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
func (g *Graph) Collectives() int { return g.collectives.list.Len() }

// Collective returns the matched collective with an index.
func (g *Graph) Collective(i int) Collective {
	matched := g.collectives.list.At(i)
	members := g.collectives.members.Append(nil, matched.first, matched.first+int(matched.all))
	c := Collective{ID: matched.id, Root: g.rootOf(members), Consistent: matched.consistent, Members: members}
	slices.Sort(c.Members)
	r, event := g.Locate(c.Members[0])
	c.Function, c.Comm = r.Function(event).Name, g.trace.Comms()[r.Comm(event)].Name
	return c
}

// AppendMembers appends the vertices that take part in the matched collective with an index, by their places.
func (g *Graph) AppendMembers(vertices []int, i int) []int {
	c := g.groups().list.At(i)
	return g.groups().members.Append(vertices, c.first, c.first+int(c.size))
}

// MemberAt returns the vertex at a place of the matched collective with an index.
func (g *Graph) MemberAt(i, place int) int {
	all := g.groups()
	return *all.members.At(all.list.At(i).first + place)
}

// CollectiveIndex returns the index of the matched collective with an ID.
func (g *Graph) CollectiveIndex(id int) (int, bool) { return g.collectives.search(id) }

// CollectiveID returns the ID of the collective that a vertex is a member of, if that is known.
func (g *Graph) CollectiveID(v int) (int, bool) {
	switch {
	case g.At(v).Kind != trace.Collective || !g.run.Collectives:
		return 0, false
	case g.file != nil:
		id := g.file.Nodes.At(g.Number(v), store.NodeCollective) - 1
		return int(id), id >= 0
	}
	return g.collectives.list.At(g.groupOf(v)).id, true
}

// rootOf returns the world rank that a collective's members name as its root.
func (g *Graph) rootOf(members []int) int {
	for _, v := range members {
		if g.At(v).Peer >= 0 {
			return int(g.At(v).Peer)
		}
	}
	return trace.NoPeer
}

// Membership is a vertex's part in a collective.
type Membership struct {
	causal.Group
	// Index names the group, and Place is the vertex's there.
	Index, Place int
	Consistent   bool
}

// MembershipOf returns a vertex's part in a collective, if it takes part in one.
func (g *Graph) MembershipOf(v int) (Membership, bool) {
	if x := g.At(v); x.Kind != trace.Collective || x.Peer == trace.NullPeer {
		return Membership{}, false
	}
	all := g.groups()
	index, grouped := all.indexOf[v]
	if all.indexOf == nil {
		index = g.groupOf(v)
	} else if !grouped {
		return Membership{}, false
	}
	c := all.list.At(index)
	m := Membership{Index: index, Consistent: c.consistent}
	m.Group = causal.Group{Size: int(c.size), Sharers: int(c.size - c.empties), Root: int(c.root), Ordered: c.ordered, TwoSided: c.twoSided}
	switch {
	case c.reordered:
		m.Place = int(*all.places.At(v))
	case m.Size == len(g.ranks) && all.indexOf == nil:
		m.Place = g.RankIndexOf(v)
	default:
		m.Place = sort.Search(m.Size, func(place int) bool { return *all.members.At(c.first + place) >= v })
	}
	return m, true
}
