package structure

import (
	"cmp"
	"slices"
)

const (
	// mostArcs, for each element, is more than the branches of any function make. Beyond it, the calls have no order.
	mostArcs = 16
	// These bound the cycles within cycles that are put in order, the loops within loops, and all loops of one function.
	mostCycles, mostNested, mostInFunction = 32, 12, 1 << 10
)

// function is the flow graph of some children of one node of a call tree. They are numbered in
// the order of their lines if those are known, and otherwise in that in which they first occur.
type function struct {
	*flow
	// children has the number of each element among all of the node.
	children []int32
	// begun counts the arrivals with which a cut trace begins, and which so say nothing of where a loop is entered.
	begun []int
	// ranks counts those that come to each element.
	ranks []int
	// local is room for subgraph.
	local    []int32
	hasLines bool
}

func (f *function) sub(members []int32) *function {
	sub := *f
	sub.flow, sub.children, sub.begun = f.subgraph(members, f.local), pick(f.children, members), pick(f.begun, members)
	sub.ranks = pick(f.ranks, members)
	return &sub
}

// loop returns the loops of a strongly connected flow graph, given the part of each child of the node.
// It puts the elements in the order of the program's text, in which each arc that goes back ends a pass.
func (f *function) loop(parts []*node, holder int32) *node {
	var order []int32
	if !f.isRandom() && len(f.arcs) <= mostArcs*f.len() {
		order = f.order(0)
	}
	if order == nil {
		tangle := cycle(f.flow, pick(parts, f.children))
		tangle.holder, tangle.caller = holder, holder
		return tangle
	}
	position := make([]int32, f.len())
	for i, u := range order {
		position[u] = int32(i)
	}
	var back []arc
	for _, a := range f.arcs {
		if position[a.to] < position[a.from] {
			back = append(back, arc{position[a.from], position[a.to], a.count})
		}
	}
	loop, _ := loopOf(nestedSpans(back, f.len()), pick(parts, pick(f.children, order)), holder)
	return loop
}

// order follows Havlak's loop nesting: once the arcs to the top are gone, the cycles that remain are ordered in the same way.
// It returns nil if they nest too deeply.
func (f *function) order(depth int) (order []int32) {
	if depth == mostCycles {
		return nil
	}
	for _, group := range f.componentsWithout(f.top()) {
		if len(group) > 1 {
			inner := f.sub(group).order(depth + 1)
			if inner == nil {
				return nil
			}
			group = pick(group, inner)
		}
		order = append(order, group...)
	}
	return order
}

// span is the positions from first to last.
type span struct{ first, last int32 }

func (s span) holds(other span) bool { return s.first <= other.first && other.last <= s.last }

// nestedSpans returns those of some arcs back among n positions, each before those within it. The busiest keep their own.
// One that would cross those is widened to hold them, since it is a pass of an outer loop that skips its first or last calls.
func nestedSpans(back []arc, n int) []span {
	slices.SortStableFunc(back, func(a, b arc) int { return cmp.Compare(b.count, a.count) })
	spans, depths := []span{{0, int32(n - 1)}}, make([]int, n)
	for _, a := range back[:min(len(back), mostInFunction)] {
		s := span{a.to, a.from}
		for _, other := range spans {
			if other.first <= a.from && a.to <= other.last && !other.holds(span{a.to, a.from}) {
				s = span{min(s.first, other.first), max(s.last, other.last)}
			}
		}
		if within := depths[s.first : s.last+1]; !slices.Contains(spans, s) && slices.Max(within) < mostNested {
			spans = append(spans, s)
			for i := range within {
				within[i]++
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return int(cmp.Or(a.first-b.first, b.last-a.last)) })
	return spans
}

// loopOf makes a loop of the first span, and returns the spans beyond that.
func loopOf(spans []span, parts []*node, holder int32) (loop *node, rest []span) {
	loop, rest = &node{loop: true, holder: holder, caller: holder}, spans[1:]
	for at := spans[0].first; at <= spans[0].last; at++ {
		part := parts[at]
		if len(rest) > 0 && rest[0].first == at {
			at = rest[0].last
			part, rest = loopOf(rest, parts, holder)
		}
		loop.body = append(loop.body, part)
	}
	return loop, rest
}

// entriesAndExits returns how often the graph is entered and left at each element.
func (f *function) entriesAndExits() (entries, exits []int) {
	entries, exits = slices.Clone(f.count), slices.Clone(f.count)
	for _, a := range f.arcs {
		entries[a.to] -= a.count
		exits[a.from] -= a.count
	}
	for u, begun := range f.begun {
		entries[u] -= begun
	}
	return entries, exits
}

// top returns the element with which a pass begins.
func (f *function) top() int32 {
	entries, exits := f.entriesAndExits()
	// Ranks that skip the first call enter at the second, which the other ranks have too.
	top := int32(0)
	for u := range int32(f.len()) {
		if entries[u]*f.ranks[top] > entries[top]*f.ranks[u] {
			top = u
		}
	}
	// Other entries may come to this one in their first pass. Then it is only the first that these ranks or passes take.
	for u := range int32(f.len()) {
		if entries[u] > 0 && u != top && f.leadsTo(u, top, exits) && (!f.leadsTo(top, u, exits) || f.hasLines && u < top) {
			top = u
		}
	}
	// A branch at the start need not be taken on the first pass.
	if f.hasLines && f.count[0] < f.count[top] && exits[0] == 0 {
		return 0
	}
	return top
}

// leadsTo reports whether there is a way from one element to another that does not pass the end of a pass.
func (f *function) leadsTo(from, to int32, exits []int) bool {
	seen := make([]bool, f.len())
	for todo := []int32{from}; len(todo) > 0; todo = todo[1:] {
		u := todo[0]
		if u == to {
			return true
		}
		if !seen[u] && exits[u] == 0 {
			for _, a := range f.out(u) {
				todo = append(todo, a.to)
			}
		}
		seen[u] = true
	}
	return false
}
