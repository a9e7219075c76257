package view

// OutEdges holds a graph's edges by the node that they start at.
type OutEdges[E any] struct {
	first []int
	edges []E
}

// NewOutEdges gathers the edges of a graph that lists them by the node that they end at.
func NewOutEdges[E any](nodes int, appendEdgesInto func([]E, int) []E, from func(E) int) *OutEdges[E] {
	// next[n+1] is where node n's next edge goes. Once all are placed, next[n] is where its edges start.
	next := make([]int, nodes+2)
	for e := range Edges(nodes, appendEdgesInto) {
		next[from(e)+2]++
	}
	for i := 2; i < len(next); i++ {
		next[i] += next[i-1]
	}
	edges := make([]E, next[nodes+1])
	for e := range Edges(nodes, appendEdgesInto) {
		edges[next[from(e)+1]] = e
		next[from(e)+1]++
	}
	return &OutEdges[E]{next, edges}
}

// From returns the edges that start at a node, ordered by their ends. Do not modify the slice.
func (o *OutEdges[E]) From(node int) []E { return o.edges[o.first[node]:o.first[node+1]] }
