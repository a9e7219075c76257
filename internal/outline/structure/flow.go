package structure

import (
	"cmp"
	"slices"
)

// word is a stretch whose elements are numbered from 0, with no element twice in a row.
type word struct {
	ids []int32
	// at is where each element begins in the stretch, or nil if that is its index.
	at     []int32
	weight int
	// An end is open if the trace was cut there, so that it says nothing of the program.
	openStart, openEnd bool
}

// position returns where element i begins in the stretch.
func (w *word) position(i int) int {
	if w.at == nil {
		return i
	}
	return int(w.at[i])
}

type arc struct {
	from, to int32
	count    int
}

// flow is the graph of which element follows which. All counts are weighted.
type flow struct {
	count        []int
	starts, ends []bool  // whether a word starts or ends here, at an end that is not open
	entries      []int32 // the first element of each word
	arcs         []arc   // ordered by from and then to
	firstArc     []int32
}

func newFlow(words []word, n int) *flow {
	f := &flow{count: make([]int, n), starts: make([]bool, n), ends: make([]bool, n)}
	length := 0
	for _, w := range words {
		first, last := w.ids[0], w.ids[len(w.ids)-1]
		f.entries = append(f.entries, first)
		f.count[first] += w.weight
		f.starts[first] = f.starts[first] || !w.openStart
		f.ends[last] = f.ends[last] || !w.openEnd
		length += len(w.ids)
	}
	if n*n <= length+64 {
		f.arcs = denseArcs(words, n)
	} else {
		f.arcs = sparseArcs(words, n)
	}
	for _, a := range f.arcs {
		f.count[a.to] += a.count
	}
	f.indexArcs()
	return f
}

func (f *flow) indexArcs() {
	f.firstArc = make([]int32, f.len()+1)
	for _, a := range f.arcs {
		f.firstArc[a.from+1]++
	}
	for u := range f.len() {
		f.firstArc[u+1] += f.firstArc[u]
	}
}

func denseArcs(words []word, n int) (arcs []arc) {
	matrix := make([]int, n*n)
	for _, w := range words {
		for i, to := range w.ids[1:] {
			matrix[int(w.ids[i])*n+int(to)] += w.weight
		}
	}
	for cell, count := range matrix {
		if count > 0 {
			arcs = append(arcs, arc{int32(cell / n), int32(cell % n), count})
		}
	}
	return arcs
}

// sparseArcs counts each element's first successor in place, since most have no other.
func sparseArcs(words []word, n int) []arc {
	firsts, ends := make([]arc, n), make([]int, n)
	eachOther := func(visit func(arc)) {
		clear(firsts)
		for _, w := range words {
			for i, to := range w.ids[1:] {
				from := w.ids[i]
				if a := &firsts[from]; a.count == 0 || a.to == to {
					*a = arc{from, to, a.count + w.weight}
				} else {
					visit(arc{from, to, w.weight})
				}
			}
		}
	}
	// A counting sort gives each element a stretch of arcs, of which the last is its first successor's.
	eachOther(func(a arc) { ends[a.from]++ })
	length := 0
	for u, others := range ends {
		ends[u], length = length, length+others+1
	}
	all := make([]arc, length)
	eachOther(func(a arc) {
		all[ends[a.from]] = a
		ends[a.from]++
	})
	arcs, start := all[:0], 0
	for u, end := range ends {
		all[end] = firsts[u]
		slices.SortFunc(all[start:end+1], compareArcs)
		arcs, start = appendSums(arcs, all[start:end+1]), end+1
	}
	return arcs
}

// appendSums appends sorted arcs, and adds up those with the same ends.
func appendSums(arcs, sorted []arc) []arc {
	for _, a := range sorted {
		if last := len(arcs) - 1; last >= 0 && compareArcs(arcs[last], a) == 0 {
			arcs[last].count += a.count
		} else if a.count > 0 {
			arcs = append(arcs, a)
		}
	}
	return arcs
}

func compareArcs(a, b arc) int {
	if a.from != b.from {
		return cmp.Compare(a.from, b.from)
	}
	return cmp.Compare(a.to, b.to)
}

func (f *flow) len() int { return len(f.count) }

func (f *flow) out(u int32) []arc { return f.arcs[f.firstArc[u]:f.firstArc[u+1]] }

// between returns how often v follows u.
func (f *flow) between(u, v int32) int {
	i, found := slices.BinarySearchFunc(f.out(u), arc{from: u, to: v}, compareArcs)
	if !found {
		return 0
	}
	return f.out(u)[i].count
}

// isRandom reports whether a large graph has so many arcs that no search for order is worth its time.
func (f *flow) isRandom() bool { return f.len() > 1<<10 && len(f.arcs) > 3*f.len() }

// components returns the strongly connected components in an order that every
// arc respects. Chains stay together, and of two alternatives the one with the
// lower numbers comes first. It is Tarjan's algorithm without recursion.
func (f *flow) components() [][]int32 { return f.componentsFrom(f.entries, noBlock) }

// componentsWithout leaves out the arcs to an element, and starts there.
func (f *flow) componentsWithout(header int32) [][]int32 {
	return f.componentsFrom([]int32{header}, header)
}

func (f *flow) componentsFrom(entries []int32, cutOff int32) [][]int32 {
	type frame struct{ node, arc int32 }
	const done = 1<<31 - 1
	var (
		index, low = make([]int32, f.len()), make([]int32, f.len())
		members    = make([]int32, 0, f.len())
		found      [][]int32
		stack      []int32
		frames     = make([]frame, 0, f.len())
		visited    int32
	)
	enter := func(u int32) {
		visited++
		index[u], low[u] = visited, visited
		stack = append(stack, u)
		frames = append(frames, frame{u, f.firstArc[u+1]})
	}
	leave := func(u int32) {
		frames = frames[:len(frames)-1]
		if low[u] < index[u] {
			parent := frames[len(frames)-1].node
			low[parent] = min(low[parent], low[u])
			return
		}
		first := len(members)
		for index[u] != done {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			index[v] = done
			members = append(members, v)
		}
		slices.Sort(members[first:])
		found = append(found, members[first:len(members):len(members)])
	}
	search := func(root int32) {
		if index[root] == 0 {
			enter(root)
		}
		for len(frames) > 0 {
			top := &frames[len(frames)-1]
			if top.arc == f.firstArc[top.node] {
				leave(top.node)
				continue
			}
			top.arc--
			if v := f.arcs[top.arc].to; index[v] == 0 {
				enter(v)
			} else if v != cutOff {
				low[top.node] = min(low[top.node], index[v])
			}
		}
	}
	for _, root := range slices.Backward(slices.Sorted(slices.Values(entries))) {
		search(root)
	}
	for root := range f.len() {
		search(int32(root))
	}
	slices.Reverse(found)
	return found
}
