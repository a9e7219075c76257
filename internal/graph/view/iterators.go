package view

import "iter"

// Nodes yields the nodes with IDs from 0 to count-1.
func Nodes[N any](count int, node func(id int) N) iter.Seq[N] {
	return func(yield func(N) bool) {
		for id := range count {
			if !yield(node(id)) {
				return
			}
		}
	}
}

// Edges yields the edges into each of count nodes in turn.
func Edges[E any](count int, appendEdgesInto func(edges []E, id int) []E) iter.Seq[E] {
	return func(yield func(E) bool) {
		var edges []E
		for id := range count {
			edges = appendEdgesInto(edges[:0], id)
			for _, e := range edges {
				if !yield(e) {
					return
				}
			}
		}
	}
}
