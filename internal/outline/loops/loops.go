// Package loops finds the nested loops in a sequence of symbols.
//
// It first finds every maximal repetition, in linear time, and then chooses
// among them, overlapping as they do, so as to leave few leaves.
package loops

import (
	"iter"
	"slices"
)

// Symbol is an element of a sequence. Only equality matters to the result.
type Symbol interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64
}

// Node is a leaf, which stands for one symbol, or a loop.
type Node struct {
	// At is the position in the sequence where the node first occurs.
	At int
	// Count is the number of passes of a loop, which is at least 2. A leaf has 1.
	Count int
	// Body is one pass of a loop, and nil for a leaf.
	Body []Node
}

// Find returns the loops of a sequence of fewer than 2³¹ symbols. It takes
// linear time on all but contrived input, and about 24 bytes a symbol.
func Find[S Symbol](symbols []S) []Node { return new(Finder[S]).Find(symbols) }

// Finder keeps Find's working memory from one sequence to the next. The zero value is ready.
type Finder[S Symbol] struct {
	whole, body planner[S]
}

// Find is like the function Find.
func (f *Finder[S]) Find(symbols []S) []Node { return f.build(symbols, 0, len(symbols)) }

func (f *Finder[S]) build(symbols []S, from, to int) []Node {
	steps := f.whole.plan(symbols[from:to], &f.body)
	nodes := make([]Node, steps[to-from].depth)
	for end, i := to-from, len(nodes)-1; end > 0; i-- {
		s := steps[end]
		nodes[i] = Node{At: from + int(s.start), Count: (end - int(s.start)) / int(s.period)}
		end = int(s.start)
	}
	// Bodies are at most half of what they stand for, so all levels together take linear time.
	for i, n := range slices.Backward(nodes) {
		if n.Count > 1 {
			nodes[i].Body = f.build(symbols, n.At, n.At+(to-n.At)/n.Count)
		}
		to = n.At
	}
	return nodes
}

// Leaves returns the number of leaves, each counted once.
func Leaves(nodes []Node) int {
	total := 0
	for i := range nodes {
		total += max(1, Leaves(nodes[i].Body))
	}
	return total
}

// Expand yields, for each position of the sequence in turn, the leaf that stands for it.
func Expand(nodes []Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { expand(nodes, yield) }
}

func expand(nodes []Node, yield func(*Node) bool) bool {
	for i := range nodes {
		n := &nodes[i]
		for range n.Count {
			if n.Body == nil && !yield(n) || !expand(n.Body, yield) {
				return false
			}
		}
	}
	return true
}
