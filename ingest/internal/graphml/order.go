package graphml

import "slices"

// The nodes arrive in file order. A trace wants them by rank, and on each rank
// in program order, which only the edges state for certain.

// sortByRank groups the nodes by rank, and keeps the file's order within each.
func (a *assembler) sortByRank() {
	keys := make([]uint64, len(a.ranks))
	for position, rank := range a.ranks {
		keys[position] = uint64(rank)<<32 | uint64(position)
	}
	slices.Sort(keys)
	order := make([]int32, len(keys))
	for i, key := range keys {
		order[i] = int32(uint32(key))
	}
	a.reorder(order)
}

// sortByEdges puts each rank's nodes in an order in which its own edges point forwards.
// The nodes must be grouped by rank. It returns the old index of each node, or nil if none moved.
func (a *assembler) sortByEdges() []int32 {
	var edges []indexEdge
	for to, follows := range a.file.Follows {
		if follows {
			edges = append(edges, indexEdge{int32(to - 1), int32(to)})
		}
	}
	edges = append(edges, a.edges...)
	withinRanks := slices.DeleteFunc(slices.Clone(edges), func(e indexEdge) bool {
		return e.from == e.to || a.ranks[e.from] != a.ranks[e.to]
	})
	first, sources := groupByTarget(withinRanks, len(a.ranks))
	sorter := topologicalSorter{first: first, sources: sources, state: make([]visit, len(a.ranks))}
	for start := 0; start < len(a.ranks); {
		length, _ := slices.BinarySearch(a.ranks[start:], a.ranks[start]+1)
		sorter.sortRank(int32(start), int32(start+length))
		start += length
	}
	if slices.IsSorted(sorter.order) {
		return nil
	}
	clear(a.file.Follows)
	a.edges = edges
	a.reorder(sorter.order)
	return sorter.order
}

type visit uint8

const (
	unvisited visit = iota
	onPath
	placed
)

// topologicalSorter places each node after its predecessors, by a depth-first search in file order.
type topologicalSorter struct {
	first, sources []int32
	state          []visit
	order          []int32
}

// sortRank appends the nodes from start to end. If their edges form a cycle, they keep the file's order.
func (s *topologicalSorter) sortRank(start, end int32) {
	acyclic := true
	for node := start; node < end && acyclic; node++ {
		acyclic = s.place(node)
	}
	if !acyclic {
		s.order = s.order[:start]
		for node := start; node < end; node++ {
			s.order = append(s.order, node)
		}
	}
}

// place appends a node after all that lead to it. It returns false if it meets a cycle.
func (s *topologicalSorter) place(node int32) bool {
	for stack := []int32{node}; len(stack) > 0; {
		top := stack[len(stack)-1]
		if s.state[top] == unvisited {
			s.state[top] = onPath
			for _, source := range s.sources[s.first[top]:s.first[top+1]] {
				if s.state[source] == onPath {
					return false
				}
				stack = append(stack, source)
			}
			continue
		}
		if s.state[top] == onPath {
			s.state[top] = placed
			s.order = append(s.order, top)
		}
		stack = stack[:len(stack)-1]
	}
	return true
}

// reorder moves the node at order[i] to i, in every column and edge.
func (a *assembler) reorder(order []int32) {
	g := a.file
	if g.Number == nil {
		g.Number = order
	} else {
		g.Number = permute(g.Number, order)
	}
	a.ranks = permute(a.ranks, order)
	g.Follows = permute(g.Follows, order)
	g.EventType = permute(g.EventType, order)
	g.LogicalTime = permute(g.LogicalTime, order)
	g.CollectiveID = permute(g.CollectiveID, order)
	g.WallTime = permute(g.WallTime, order)

	newIndex := make([]int32, len(order))
	for i, old := range order {
		newIndex[old] = int32(i)
	}
	others := a.edges[:0]
	for _, e := range a.edges {
		moved := indexEdge{newIndex[e.from], newIndex[e.to]}
		if !a.takeAsProgramEdge(moved) {
			others = append(others, moved)
		}
	}
	a.edges = others
}

func permute[T any](column []T, order []int32) []T {
	if column == nil {
		return nil
	}
	sorted := make([]T, len(column))
	for i, position := range order {
		sorted[i] = column[position]
	}
	return sorted
}

// groupByTarget returns the edges' sources such that sources[first[v]:first[v+1]] lead to node v.
func groupByTarget(edges []indexEdge, nodes int) (first, sources []int32) {
	first, sources = make([]int32, nodes+2), make([]int32, len(edges))
	for _, e := range edges {
		first[e.to+2]++
	}
	for i := 2; i < len(first); i++ {
		first[i] += first[i-1]
	}
	for _, e := range edges {
		sources[first[e.to+1]] = e.from
		first[e.to+1]++
	}
	return first, sources
}
