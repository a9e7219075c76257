package structure

import (
	"context"
	"slices"
)

// The depths at which what is left becomes a tangle. Each level takes linear time.
const (
	mostLevels = 48
	mostLoops  = 7
)

// Sequence is what some ranks did.
type Sequence struct {
	// Symbols has one element for each run of one symbol, and Counts the run's length.
	Symbols, Counts []int32
	// Ranks is the number of ranks that did just this.
	Ranks int
	// An end is open if the trace was cut there, and not where the program starts or ends.
	OpenStart, OpenEnd bool
}

// Program is the steps and loops of a set of sequences.
type Program struct {
	// Symbols is the symbol of each step. Steps are numbered in the order of the program's text.
	Symbols []int32
	// Steps is the step of each element of each sequence.
	Steps [][]int32

	sequences []Sequence
	body      []*node
}

// node is a step, a loop, or a component that may yet be made a tangle.
type node struct {
	body      []*node
	step      int32
	loop      bool
	orderless bool
	// wholePass means that each call of a step begins a pass of the loop around it.
	wholePass bool
	component *component
}

func (n *node) isStep() bool { return n.body == nil }

// Options steer the inference.
type Options struct {
	// Limit is the most steps that a program may have, unless it has more symbols.
	Limit int
	// Insist looks for loops even among symbols that seem to come in any order,
	// as they do where the ranks at the edges of a grid skip most calls.
	Insist bool
}

type inference struct {
	Options
	ctx context.Context
	// symbols counts those that occur.
	symbols int
	// symbolOf and mergedInto are indexed by step, in the order in which steps are made.
	symbolOf, mergedInto []int32
	components           []*component
	// local numbers the symbols of the stretches at hand, and is otherwise zero.
	local []int32
}

// depth is how far the inference has descended.
type depth struct {
	levels, loops int
	within        *component
}

// Infer finds the program of sequences whose symbols are less than alphabet.
// It fails only if ctx ends.
func Infer(ctx context.Context, sequences []Sequence, alphabet int, options Options) (*Program, error) {
	p := &Program{sequences: sequences, Steps: make([][]int32, len(sequences))}
	in := &inference{Options: options, ctx: ctx, local: make([]int32, alphabet)}
	var all stretches
	for i, s := range sequences {
		p.Steps[i] = make([]int32, len(s.Symbols))
		all.add(stretch{s.Symbols, p.Steps[i], s.Ranks, s.OpenStart, s.OpenEnd})
	}
	in.symbols = len(in.symbolsOf(&all))
	body := in.sequence(&all, depth{})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	in.shrink(options.Limit)
	in.number(p, body)
	return p, nil
}

func (in *inference) newStep(symbol int32) *node {
	step := int32(len(in.symbolOf))
	in.symbolOf = append(in.symbolOf, symbol)
	in.mergedInto = append(in.mergedInto, step)
	return &node{step: step}
}

// symbolsOf returns those of a set, in the order in which they occur.
func (in *inference) symbolsOf(set *stretches) (symbols []int32) {
	for _, s := range set.distinct {
		for _, symbol := range s.symbols {
			if in.local[symbol] == 0 {
				in.local[symbol], symbols = 1, append(symbols, symbol)
			}
		}
	}
	for _, symbol := range symbols {
		in.local[symbol] = 0
	}
	return symbols
}

// words numbers the symbols of a set in the order in which they occur.
func (in *inference) words(set *stretches) (words []word, symbols []int32) {
	words, symbols = make([]word, len(set.distinct)), in.symbolsOf(set)
	for id, symbol := range symbols {
		in.local[symbol] = int32(id)
	}
	for k, s := range set.distinct {
		ids := make([]int32, len(s.symbols))
		for i, symbol := range s.symbols {
			ids[i] = in.local[symbol]
		}
		words[k] = word{ids: ids, weight: s.weight, openStart: s.openStart, openEnd: s.openEnd}
	}
	for _, symbol := range symbols {
		in.local[symbol] = 0
	}
	return words, symbols
}

// sequence returns the parts of a set of stretches, one after the other, and fills in their steps.
func (in *inference) sequence(set *stretches, d depth) []*node {
	if len(set.distinct) == 0 || in.ctx.Err() != nil {
		return nil
	}
	defer set.copySteps()
	words, symbols := in.words(set)
	f := newFlow(words, len(symbols))
	components := f.components()
	if len(components) == 1 && len(symbols) > 1 {
		return []*node{in.component(set, newBlocks(words, f), f, symbols, d)}
	}
	body, sets := make([]*node, len(components)), map[int32]*stretches{}
	componentOf := make([]int32, len(symbols))
	for c, members := range components {
		for _, u := range members {
			componentOf[u] = int32(c)
		}
		if len(members) == 1 {
			body[c] = in.newStep(symbols[members[0]])
		} else {
			sets[int32(c)] = new(stretches)
		}
	}
	for k, w := range words {
		for from, to := 0, 0; from < len(w.ids); from = to {
			c := componentOf[w.ids[from]]
			for to < len(w.ids) && componentOf[w.ids[to]] == c {
				to++
			}
			if body[c] != nil {
				set.distinct[k].steps[from] = body[c].step
			} else {
				sets[c].add(set.distinct[k].slice(from, to))
			}
		}
	}
	for c := range body {
		if body[c] == nil {
			body[c] = &node{body: in.sequence(sets[int32(c)], d)}
		}
	}
	return body
}

// component returns the part for stretches whose flow graph is strongly connected.
func (in *inference) component(set *stretches, b *blocks, f *flow, symbols []int32, d depth) *node {
	c := &component{parent: d.within, flow: f, symbols: symbols, firstStep: len(in.symbolOf)}
	n := &node{component: c}
	c.node = n
	in.components = append(in.components, c)
	d.levels, d.within = d.levels+1, c

	pivot := b.pivot()
	anchor := b.anchor(pivot)
	var parts [3]*stretches
	if anchor != noBlock {
		parts = cutAround(set, b, anchor)
	}
	switch {
	case anchor != noBlock && in.repeatsTooMany(parts, len(symbols)):
		in.makeTangle(set, c)
	case d.levels < mostLevels && anchor != noBlock:
		for _, part := range parts {
			n.body = append(n.body, in.sequence(part, d)...)
		}
	case d.levels < mostLevels && d.loops < mostLoops && pivot != noBlock && (in.Insist || !b.orderless()):
		d.loops++
		n.body, n.loop = in.sequence(cutIntoPasses(set, b, pivot), d), true
	default:
		in.makeTangle(set, c)
	}
	c.endStep = len(in.symbolOf)
	c.steps = c.endStep - c.firstStep
	return n
}

// repeatsTooMany reports whether the symbols that lie on both sides of a cut, of so many in all, take more steps
// than the limit has to spare. Then shrink would undo the cut, and all the work below it.
func (in *inference) repeatsTooMany(parts [3]*stretches, symbols int) bool {
	// A small component is quickly worked out, and shrink may then find a better part to give up.
	const fewSymbols = 1 << 10
	if symbols <= fewSymbols {
		return false
	}
	steps := 0
	for _, part := range parts {
		steps += len(in.symbolsOf(part))
	}
	return steps > symbols && steps-symbols > in.Limit-in.symbols
}

// cutAround returns what comes before the anchor, the anchor, and what comes after.
func cutAround(set *stretches, b *blocks, anchor int32) [3]*stretches {
	parts := [3]*stretches{{}, {}, {}}
	for k, cut := range b.cutAt(anchor) {
		for i, part := range cutStretch(set.distinct[k], b.words[k], cut[:]) {
			parts[i].add(part)
		}
	}
	return parts
}

func cutIntoPasses(set *stretches, b *blocks, pivot int32) *stretches {
	passes := new(stretches)
	for k, starts := range b.passStarts(pivot) {
		for _, pass := range cutStretch(set.distinct[k], b.words[k], starts) {
			passes.add(pass)
		}
	}
	return passes
}

// cutStretch yields the pieces of a stretch between the given elements of its word.
func cutStretch(s stretch, w word, cuts []int) func(func(int, stretch) bool) {
	return func(yield func(int, stretch) bool) {
		from := 0
		for i, cut := range cuts {
			to := len(s.symbols)
			if cut < len(w.ids) {
				to = w.position(cut)
			}
			if !yield(i, s.slice(from, to)) {
				return
			}
			from = to
		}
		yield(len(cuts), s.slice(from, len(s.symbols)))
	}
}

// number leaves only steps and loops in the tree, and numbers the steps in its order.
func (in *inference) number(p *Program, body []*node) {
	final := make([]int32, len(in.symbolOf))
	var flatten func(into, body []*node) []*node
	flatten = func(into, body []*node) []*node {
		for _, n := range body {
			switch {
			case n.isStep():
				final[n.step] = int32(len(p.Symbols))
				p.Symbols = append(p.Symbols, in.symbolOf[n.step])
				n.step = final[n.step]
				into = append(into, n)
			case n.loop:
				into = append(into, &node{body: flatten(nil, n.body), loop: true, orderless: n.orderless})
			default:
				into = flatten(into, n.body)
			}
		}
		return into
	}
	p.body = flatten(make([]*node, 0, len(body)), body)
	// A step is only ever merged into a later one.
	for step, into := range slices.Backward(in.mergedInto) {
		final[step] = final[into]
	}
	for _, steps := range p.Steps {
		for i, step := range steps {
			steps[i] = final[step]
		}
	}
}
