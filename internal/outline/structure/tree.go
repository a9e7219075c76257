package structure

import (
	"cmp"
	"context"
	"slices"
)

// Tree is a call tree whose root is node 0. Each symbol of the sequences is one of its leaves.
// A node stands for a function or for a place in one, and its children for what that calls.
type Tree struct {
	// Parent is less than its child.
	Parent []int32
	// Line is where a node is in the text of its parent, or 0 if that is not known.
	Line []int32
	// Leaf is the node of each symbol.
	Leaf []int32
}

// FromTree finds the program of sequences whose calls have whole stacks. It gives each symbol one step, and
// finds the loops of each node among that node's children alone. It fails only if ctx ends.
func FromTree(ctx context.Context, tree Tree, sequences []Sequence) (*Program, error) {
	t := newCallTree(tree)
	for k := range sequences {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t.follow(&sequences[k])
	}
	t.countArcs()
	symbols := make([]int32, len(tree.Leaf))
	for symbol := range symbols {
		symbols[symbol] = int32(symbol)
		t.nodes[tree.Leaf[symbol]].symbol = int32(symbol)
	}
	p := &Program{sequences: sequences}
	if len(symbols) > 0 {
		p.stepOfSymbol = p.number(t.bodyOf(0), symbols)
	}
	return p, nil
}

// callTree is a Tree with the order in which the children of each node follow each other.
type callTree struct {
	Tree
	nodes []treeNode
	// moves has, for each symbol, how often each other one came next.
	moves []moves
}

type treeNode struct {
	children []int32
	// index is the node's place among its parent's children.
	index, depth, symbol int32
	// entered counts the arrivals from outside the node, and begun those of them with which a cut trace begins.
	entered, begun int
	// ranks counts those that come here, of which the last were those of the sequence visitor.
	ranks   int
	visitor *Sequence
	// arcs are between the children.
	arcs []arc
}

// moves keeps the successor that came last at hand, since most symbols have no other.
type moves struct {
	last  int32
	count int
	rest  map[int32]int
}

func newCallTree(tree Tree) *callTree {
	t := &callTree{Tree: tree, nodes: make([]treeNode, len(tree.Parent)), moves: make([]moves, len(tree.Leaf))}
	// A node that leads to no leaf, as a recursive call does, is left out.
	leads := make([]bool, len(t.nodes))
	for _, n := range tree.Leaf {
		for ; !leads[n]; n = tree.Parent[n] {
			leads[n] = true
		}
	}
	for n := int32(1); int(n) < len(t.nodes); n++ {
		if parent := &t.nodes[tree.Parent[n]]; leads[n] {
			parent.children, t.nodes[n].depth = append(parent.children, n), parent.depth+1
		}
	}
	for n := range t.nodes {
		children := t.nodes[n].children
		if t.hasLines(int32(n)) {
			slices.SortStableFunc(children, func(a, b int32) int { return cmp.Compare(t.Line[a], t.Line[b]) })
		}
		for i, child := range children {
			t.nodes[child].index = int32(i)
		}
	}
	return t
}

func (t *callTree) hasLines(n int32) bool {
	return !slices.ContainsFunc(t.nodes[n].children, func(child int32) bool { return t.Line[child] == 0 })
}

func (t *callTree) follow(s *Sequence) {
	previous := int32(-1)
	for symbol := range s.Runs {
		if previous < 0 {
			t.begin(t.Leaf[symbol], s)
		} else {
			t.moves[previous].add(symbol, s.Ranks)
		}
		for n := t.Leaf[symbol]; t.nodes[n].visitor != s; n = t.Parent[n] {
			t.nodes[n].visitor, t.nodes[n].ranks = s, t.nodes[n].ranks+s.Ranks
		}
		previous = symbol
	}
}

func (t *callTree) begin(leaf int32, s *Sequence) {
	for n := leaf; ; n = t.Parent[n] {
		t.nodes[n].entered += s.Ranks
		if s.OpenStart {
			t.nodes[n].begun += s.Ranks
		}
		if n == 0 {
			return
		}
	}
}

func (m *moves) add(next int32, count int) {
	if m.last != next && m.count > 0 {
		if m.rest == nil {
			m.rest = map[int32]int{}
		}
		m.rest[m.last] += m.count
		m.count = 0
	}
	m.last, m.count = next, m.count+count
}

// move notes a step from one leaf to another as an arc in the innermost node that holds both.
func (t *callTree) move(from, to int32, count int) {
	for t.Parent[from] != t.Parent[to] {
		if t.nodes[from].depth > t.nodes[to].depth {
			from = t.Parent[from]
			continue
		}
		t.nodes[to].entered += count
		to = t.Parent[to]
	}
	t.nodes[to].entered += count
	parent := &t.nodes[t.Parent[to]]
	parent.arcs = append(parent.arcs, arc{t.nodes[from].index, t.nodes[to].index, count})
}

func (t *callTree) countArcs() {
	for symbol, m := range t.moves {
		if m.count > 0 {
			t.move(t.Leaf[symbol], t.Leaf[m.last], m.count)
		}
		for next, count := range m.rest {
			t.move(t.Leaf[symbol], t.Leaf[next], count)
		}
	}
}

// bodyOf returns the steps and loops of a node, one after the other.
func (t *callTree) bodyOf(n int32) []*node {
	own := &t.nodes[n]
	if own.children == nil {
		return []*node{{step: own.symbol, holder: n, caller: n}}
	}
	f := function{flow: new(flow), local: make([]int32, len(own.children)), hasLines: t.hasLines(n)}
	var parts []*node
	for i, child := range own.children {
		f.count, f.begun = append(f.count, t.nodes[child].entered), append(f.begun, t.nodes[child].begun)
		f.ranks = append(f.ranks, t.nodes[child].ranks)
		f.children, parts = append(f.children, int32(i)), append(parts, &node{body: t.bodyOf(child)})
	}
	slices.SortFunc(own.arcs, compareArcs)
	f.arcs = appendSums(nil, own.arcs)
	f.indexArcs()
	groups := f.components()
	// A part is all that a call does if the others are seldom there, as those of a first call are.
	isUsual := func(group []int32) bool { return len(group) > 1 || 2*f.count[group[0]] > own.entered }
	usual := len(slices.DeleteFunc(slices.Clone(groups), func(group []int32) bool { return !isUsual(group) }))
	var body []*node
	for _, group := range groups {
		row := parts[group[0]].body
		if len(group) > 1 {
			row = []*node{f.sub(group).loop(parts, n)}
		}
		isAll := usual == 0 || usual == 1 && isUsual(group)
		for _, part := range row {
			if part.ownCall = part.ownCall || !isAll; !part.ownCall {
				part.caller = n
			}
		}
		body = append(body, row...)
	}
	return body
}
