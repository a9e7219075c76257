package structure

import (
	"slices"
)

// mostArcs, for each element, is more than the branches of any function make. Beyond it, the calls have no order.
const mostArcs = 16

const fewSplits = 3

// function is the flow graph of some children of one node of a call tree. They are numbered in
// the order of their lines if those are known, and otherwise in that in which they first occur.
type function struct {
	*flow
	parts []*node
	// begun counts the arrivals with which a cut trace begins, and which so say nothing of where a loop is entered.
	begun []int
	// local is room for subgraph.
	local    []int32
	holder   int32
	hasLines bool
}

func (f *function) sub(members []int32) *function {
	sub := *f
	sub.flow, sub.parts, sub.begun = f.subgraph(members, f.local), pick(f.parts, members), pick(f.begun, members)
	return &sub
}

func (f *function) newLoop(body []*node) *node {
	return &node{body: body, loop: true, holder: f.holder, caller: f.holder}
}

// loop returns the loop of a strongly connected flow graph. As in Havlak's loop nesting,
// the inner loops are the cycles that remain once the arcs to its first element are gone.
func (f *function) loop(depth int) *node {
	if depth > mostLoops || f.isRandom() || len(f.arcs) > mostArcs*f.len() {
		tangle := cycle(f.flow, f.parts)
		tangle.holder, tangle.caller = f.holder, f.holder
		return tangle
	}
	entries, exits := f.entriesAndExits()
	top, entered := f.top(slices.Clone(entries), exits), 0
	for u, count := range entries {
		if entered += count; count > 0 && int32(u) != top {
			f.returnToTop(int32(u), top)
		}
	}
	groups, returns := f.componentsWithout(top), 0
	for u := range int32(f.len()) {
		returns += f.between(u, top)
	}
	var body []*node
	repeats, splits := 0, 0
	for i, group := range groups {
		if len(group) == 1 {
			body = append(body, f.parts[group[0]])
		} else {
			body = append(body, f.sub(group).loop(depth+1))
		}
		before := repeats
		for _, u := range group {
			repeats += f.between(u, top)
		}
		// Two loops may begin at one place, and flatten will tell. Past the first few, only one with most of the returns is tried.
		if repeats > before && repeats < returns && i > 0 && (splits < fewSplits || 2*repeats >= entered+returns && splits < mostLoops) {
			splits++
			body = []*node{f.newLoop(body)}
		}
	}
	return f.newLoop(body)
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

// returnToTop is for a further entry. What lies before that is a branch, so going back to it from the end of a pass begins a new one.
func (f *function) returnToTop(entry, top int32) {
	groups := f.componentsWithout(top)
	cycle := groups[slices.IndexFunc(groups, func(group []int32) bool { return slices.Contains(group, entry) })]
	ends := slices.DeleteFunc(cycle, func(u int32) bool { return f.between(u, top) == 0 })
	for i, a := range f.arcs {
		if _, isEnd := slices.BinarySearch(ends, a.from); isEnd && a.to == entry {
			f.arcs[i].to = top
		}
	}
	slices.SortFunc(f.arcs, compareArcs)
	f.arcs = appendSums(f.arcs[:0], f.arcs)
	f.indexArcs()
}

// top returns the element with which a pass begins. It changes the entries.
func (f *function) top(entries, exits []int) int32 {
	if slices.Max(entries) == 0 {
		return 0
	}
	top := int32(slices.Index(entries, slices.Max(entries)))
	// Other entries may come to this one in their first pass. Then it is only the first that these ranks or passes take.
	for range f.len() {
		earlier := f.entryBefore(top, entries, exits)
		if earlier == top {
			break
		}
		entries[top], top = 0, earlier
	}
	// A branch at the start need not be taken on the first pass.
	if f.hasLines && f.count[0] < f.count[top] && exits[0] == 0 {
		return 0
	}
	return top
}

// entryBefore returns an entry that leads to the given one without passing the end of a pass, or else the given one.
func (f *function) entryBefore(entry int32, entries, exits []int) int32 {
	seen := make([]bool, f.len())
	for start := range int32(f.len()) {
		if entries[start] == 0 || start == entry {
			continue
		}
		for todo := []int32{start}; len(todo) > 0; todo = todo[1:] {
			u := todo[0]
			if u == entry {
				return start
			}
			if !seen[u] && exits[u] == 0 {
				for _, a := range f.out(u) {
					todo = append(todo, a.to)
				}
			}
			seen[u] = true
		}
	}
	return entry
}
