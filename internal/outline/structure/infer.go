package structure

import (
	"context"
	"slices"
)

// A stretch without order can be cut again and again, and each cut adds steps that say nothing.
// The cuts are undone if they add more steps than this, and more than the stretch has symbols.
const fewSteps = 60

// The depths at which what is left becomes a tangle. Each level takes linear time.
const (
	mostLevels = 48
	mostLoops  = 7
)

type inference struct {
	ctx              context.Context
	insist, isRandom bool
	// symbolOf is indexed by step, in the order in which steps are made.
	symbolOf []int32
	// local numbers the symbols of the stretches at hand, and is otherwise zero.
	local []int32
}

// depth is how far the inference has descended.
type depth struct{ levels, loops int }

// Infer finds the program of sequences from their order alone. Their symbols are less than alphabet.
// With insist, it looks for loops even among symbols that seem to come in any order, as they do
// where the ranks at the edges of a grid skip most calls. It fails only if ctx ends.
func Infer(ctx context.Context, sequences []Sequence, alphabet int, insist bool) (*Program, error) {
	p := &Program{sequences: sequences, stepOfRun: make([][]int32, len(sequences))}
	in := &inference{ctx: ctx, insist: insist, local: make([]int32, alphabet)}
	var all stretches
	for k, s := range sequences {
		symbols := make([]int32, 0, s.Length)
		for symbol := range s.Runs {
			symbols = append(symbols, symbol)
		}
		p.stepOfRun[k] = make([]int32, len(symbols))
		all.add(stretch{symbols, p.stepOfRun[k], s.Ranks, s.OpenStart, s.OpenEnd})
	}
	body := in.sequence(&all, depth{})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p.IsRandom = in.isRandom
	final := p.number(body, in.symbolOf)
	for _, steps := range p.stepOfRun {
		for i, step := range steps {
			steps[i] = final[step]
		}
	}
	return p, nil
}

func (in *inference) newStep(symbol int32) *node {
	step := int32(len(in.symbolOf))
	in.symbolOf = append(in.symbolOf, symbol)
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
	if len(components) == 1 && f.isRandom() {
		return []*node{in.tangle(set, f, symbols)}
	}
	if len(components) == 1 && len(symbols) > 1 {
		first := len(in.symbolOf)
		n := in.component(set, newBlocks(words, f), f, symbols, d)
		if added := len(in.symbolOf) - first - len(symbols); added > max(fewSteps, len(symbols)) {
			in.symbolOf = in.symbolOf[:first]
			n = in.tangle(set, f, symbols)
		}
		return []*node{n}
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
	if d.levels++; d.levels >= mostLevels {
		return in.tangle(set, f, symbols)
	}
	pivot := b.pivot()
	if anchor := b.anchor(pivot); anchor != noBlock {
		parts := cutAround(set, b, anchor)
		// A large part that lies on both sides of the anchor is better read as a further pass than twice.
		twice := len(in.symbolsOf(parts[0])) + len(in.symbolsOf(parts[1])) + len(in.symbolsOf(parts[2])) - len(symbols)
		if pivot == noBlock || twice <= max(fewSteps, len(symbols)/2) {
			return &node{body: slices.Concat(in.sequence(parts[0], d), in.sequence(parts[1], d), in.sequence(parts[2], d))}
		}
	}
	if d.loops >= mostLoops || pivot == noBlock || !in.insist && b.orderless() {
		return in.tangle(set, f, symbols)
	}
	d.loops++
	return &node{body: in.sequence(cutIntoPasses(set, b, pivot), d), loop: true}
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
