package structure

import (
	"slices"
)

// mostHeaders bounds the elements that are taken out of one cycle in search of the loops within it.
// Each costs a pass over the arcs, and so a cycle with very many gets fewer.
const fewestHeaders, mostHeaders, arcsForHeaders = 2, 24, 1 << 20

// tangle gives a component one step for each symbol, in the loops of its flow graph.
func (in *inference) tangle(set *stretches, f *flow, symbols []int32) *node {
	steps := make([]*node, len(symbols))
	for u, symbol := range symbols {
		steps[u] = in.newStep(symbol)
		in.local[symbol] = steps[u].step
	}
	for _, s := range set.distinct {
		for i, symbol := range s.symbols {
			s.steps[i] = in.local[symbol]
		}
	}
	for _, symbol := range symbols {
		in.local[symbol] = 0
	}
	in.isRandom = in.isRandom || f.isRandom()
	return cycle(f, steps)
}

// cycle returns a loop for a strongly connected flow graph. As in Havlak's
// loop nesting, the inner loops are the cycles that remain once the arcs to a
// header are gone. A remainder that is most of the graph is no loop of its
// own: it loses a further header, and its elements stay at this level.
func cycle(f *flow, steps []*node) *node {
	if f.isRandom() {
		return &node{body: steps, loop: true, orderless: true}
	}
	loop := &node{loop: true}
	whole, lastHeader := f.len(), min(max(fewestHeaders, arcsForHeaders/max(1, len(f.arcs))), mostHeaders)
	var tail []*node
	for headers := 1; ; headers++ {
		header, local := f.header(), make([]int32, f.len())
		var before, after []*node
		var rest []int32
		for _, group := range f.componentsWithout(header) {
			part := steps[group[0]]
			if len(group) > 1 {
				if 2*len(group) > whole && len(group) > 3 {
					rest = group
					continue
				}
				part = cycle(f.subgraph(group, local), pick(steps, group))
			}
			if rest == nil {
				before = append(before, part)
			} else {
				after = append(after, part)
			}
		}
		loop.body, tail = append(loop.body, before...), append(after, tail...)
		loop.orderless = headers > 1
		if rest == nil || headers == lastHeader {
			loop.body = slices.Concat(loop.body, pick(steps, rest), tail)
			return loop
		}
		f, steps = f.subgraph(rest, local), pick(steps, rest)
	}
}

func pick[T any](all []T, group []int32) []T {
	picked := make([]T, len(group))
	for i, u := range group {
		picked[i] = all[u]
	}
	return picked
}

// header returns the element at which the graph is entered most often.
func (f *flow) header() int32 {
	entered := slices.Clone(f.count)
	for _, a := range f.arcs {
		entered[a.to] -= a.count
	}
	return int32(slices.Index(entered, slices.Max(entered)))
}

// subgraph returns the graph of some elements, given in ascending order, and numbers them from 0.
// Local has a zero for each element, before and after.
func (f *flow) subgraph(members, local []int32) *flow {
	arcs := 0
	for i, u := range members {
		local[u], arcs = int32(i+1), arcs+len(f.out(u))
	}
	sub := &flow{count: make([]int, len(members)), arcs: make([]arc, 0, arcs)}
	for i, u := range members {
		sub.count[i] = f.count[u]
		for _, a := range f.out(u) {
			if local[a.to] > 0 {
				sub.arcs = append(sub.arcs, arc{int32(i), local[a.to] - 1, a.count})
			}
		}
	}
	for _, u := range members {
		local[u] = 0
	}
	sub.indexArcs()
	return sub
}
