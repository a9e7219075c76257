package graphml

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// The nodes arrive in file order. A trace wants them by rank, and on each rank
// in program order, which only the edges state for certain.

// putInOrder returns the result of sortByEdges.
func putInOrder(ctx context.Context, g *store.GraphFile, interleaved bool) ([]int32, error) {
	rankAt := func(position int32) int32 { return int32(g.Nodes.At(int(position), store.NodeRank)) }
	var pointsBack atomic.Bool // some edge leads to an earlier node of its own rank
	err := pool.Each(ctx, len(g.Edges), func(i int) error {
		for _, e := range g.Edges[i] {
			if e.From > e.To && rankAt(e.From) == rankAt(e.To) {
				pointsBack.Store(true)
				break
			}
		}
		return nil
	})
	if err != nil || !interleaved && !pointsBack.Load() {
		return nil, err
	}
	s := nodeSorter{GraphFile: g, ranks: make([]int32, g.Nodes.Len())}
	for position := range s.ranks {
		s.ranks[position] = rankAt(int32(position))
	}
	if interleaved {
		s.sortByRank()
	}
	if !pointsBack.Load() {
		return nil, nil
	}
	return s.sortByEdges(), nil
}

type nodeSorter struct {
	*store.GraphFile
	ranks []int32 // by index
}

// allEdges returns the program edges, and then the others.
func (s *nodeSorter) allEdges() []store.Edge {
	var program []store.Edge
	for to := int32(1); int(to) < len(s.ranks); to++ {
		if s.ranks[to] == s.ranks[to-1] && !s.Unchained.At(int(to)) {
			program = append(program, store.Edge{From: to - 1, To: to})
		}
	}
	return slices.Concat(append([][]store.Edge{program}, s.Edges...)...)
}

// sortByRank groups the nodes by rank, and keeps the file's order within each.
func (s *nodeSorter) sortByRank() {
	keys := make([]uint64, len(s.ranks))
	for position, rank := range s.ranks {
		keys[position] = uint64(rank)<<32 | uint64(position)
	}
	slices.Sort(keys)
	order := make([]int32, len(keys))
	for i, key := range keys {
		order[i] = int32(uint32(key))
	}
	s.reorder(order)
}

// sortByEdges puts each rank's nodes in an order in which its own edges point forwards.
// The nodes must be grouped by rank. It returns the old index of each node, or nil if none moved.
func (s *nodeSorter) sortByEdges() []int32 {
	withinRanks := slices.DeleteFunc(s.allEdges(), func(e store.Edge) bool { return e.From == e.To || s.ranks[e.From] != s.ranks[e.To] })
	first, sources := store.GroupByTarget([][]store.Edge{withinRanks}, len(s.ranks))
	sorter := topologicalSorter{first: first, sources: sources, state: make([]visit, len(s.ranks))}
	for start := 0; start < len(s.ranks); {
		length, _ := slices.BinarySearch(s.ranks[start:], s.ranks[start]+1)
		sorter.sortRank(int32(start), int32(start+length))
		start += length
	}
	if slices.IsSorted(sorter.order) {
		return nil
	}
	s.reorder(sorter.order)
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

// reorder moves the node at order[i] to i.
func (s *nodeSorter) reorder(order []int32) {
	edges, newIndex := s.allEdges(), make([]int32, len(order))
	if s.Number == nil {
		s.Number = order
	} else {
		s.Number = permute(s.Number, order)
	}
	s.ranks = permute(s.ranks, order)
	s.Unchained = slices.Repeat(store.Bits{math.MaxUint64}, len(s.Unchained))
	for i, old := range order {
		if newIndex[old] = int32(i); i == 0 || s.ranks[i] != s.ranks[i-1] {
			s.Unchained.Clear(i)
		}
	}
	others := edges[:0]
	for _, e := range edges {
		others = appendEdge(others, s.Unchained, store.Edge{From: newIndex[e.From], To: newIndex[e.To]})
	}
	s.Edges = [][]store.Edge{others}
}

func permute(column, order []int32) []int32 {
	sorted := make([]int32, len(column))
	for i, position := range order {
		sorted[i] = column[position]
	}
	return sorted
}
