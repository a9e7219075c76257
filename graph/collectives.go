package graph

import "iter"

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
		for i := range g.data().Collectives() {
			if !yield(Collective(g.data().Collective(i))) {
				return
			}
		}
	}
}

// Collective returns the collective with an ID, if any of its members is in the graph.
func (g *Graph) Collective(id int) (Collective, bool) {
	i, found := g.data().CollectiveIndex(id)
	if !found {
		return Collective{}, false
	}
	return Collective(g.data().Collective(i)), true
}

// CollectiveID returns the ID of the collective that a vertex is a member of, if that is known.
func (g *Graph) CollectiveID(id int) (int, bool) { return g.data().CollectiveID(id) }
