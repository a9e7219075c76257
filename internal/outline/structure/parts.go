package structure

import (
	"context"
	"slices"
)

// mostWalks is enough to flatten the deepest nest of one function. Only a run without order would go on.
const mostWalks = mostNested + 6

// Kind says what a Part is.
type Kind uint8

// The kinds of part.
const (
	Step Kind = iota
	Loop
	Branch
)

// Part is a step, a loop or a branch.
type Part struct {
	Kind Kind
	// Its steps are those from First up to but without End.
	First, End int
	Body       []Part
	// Sequences are those that come here, in ascending order.
	Sequences []int32
	*Detail   // nil for a step
}

// Detail is how a loop or a branch was taken.
type Detail struct {
	// Passes is the number of a loop's passes on one entry.
	Passes Range
	// MostPasses is the most passes that a rank makes of a loop in all.
	MostPasses int
	// Orderless means that a loop's parts come in no fixed order.
	Orderless bool
	// Visits is how often the steps of an orderless loop were reached.
	Visits int
	// Holder is the node of the call tree whose children a loop repeats, or 0. If those are all that the node does,
	// the loop may as well be in one of its callers, up to Caller.
	Holder, Caller int32
	// Taken counts, over all ranks, the passes of the enclosing loop that came
	// here, and Of all passes of those ranks. Outside a loop, a rank has one.
	Taken, Of int
	// Every is n if every nth pass comes here, and otherwise zero.
	Every int
	// OnFirst and OnLast count the passes that came here and began or ended
	// the enclosing loop, and Entries how often those ranks entered it.
	OnFirst, OnLast, Entries int
	// Else means that a branch is taken just when those directly before it are not.
	Else bool
}

// Walk follows the sequences through the program, and returns its parts with
// their counts. There is a trait for each symbol. It fails only if ctx ends.
func (p *Program) Walk(ctx context.Context, traits []Trait) ([]Part, error) {
	if p.stepOfRun == nil {
		p.loopSteps(p.body, traits)
	}
	for walks := 1; ; walks++ {
		root, err := p.walk(ctx)
		if err != nil {
			return nil, err
		}
		changed := false
		if walks < mostWalks {
			p.body, _, changed = p.flatten(p.body, root, traits)
		}
		if !changed {
			return p.parts(root), nil
		}
	}
}

// patternSet is some of a scope's patterns, in ascending order.
type patternSet []int32

func (a patternSet) within(b patternSet) bool {
	return len(a) <= len(b) && !slices.ContainsFunc(a, func(i int32) bool { return !b.has(i) })
}

func (a patternSet) has(i int32) bool {
	_, found := slices.BinarySearch(a, i)
	return found
}

// parts returns the body of a scope.
func (p *Program) parts(s *scope) []Part {
	sets := make([]patternSet, len(s.items))
	if s.item != nil {
		s.dropCutPatterns()
	}
	if s.orderless || s.overflow || len(s.patterns) == 1 {
		return p.branches(s, s.items, sets, nil)
	}
	all := make(patternSet, len(s.patterns))
	for k := range all {
		all[k] = int32(k)
	}
	for k, pattern := range s.patterns {
		for _, i := range pattern.items {
			if sets[i] == nil {
				sets[i] = all[k : k+1 : k+1]
			} else {
				sets[i] = append(sets[i], int32(k))
			}
		}
	}
	return p.branches(s, s.items, sets, all)
}

// dropCutPatterns forgets the passes that differ from a whole one only because the trace was cut within them.
func (s *scope) dropCutPatterns() {
	const mostCompared = 64
	var whole []patternSet
	for _, p := range s.patterns {
		if p.whole && len(whole) < mostCompared {
			whole = append(whole, p.items)
		}
	}
	s.patterns = slices.DeleteFunc(s.patterns, func(p pattern) bool {
		return !p.whole && slices.ContainsFunc(whole, patternSet(p.items).within)
	})
}

// branches groups items, given the patterns that take each and those that reach
// them all. A branch is a longest row of items of which one is taken whenever any is.
func (p *Program) branches(s *scope, items []item, sets []patternSet, all patternSet) (body []Part) {
	if !slices.ContainsFunc(sets, func(set patternSet) bool { return len(set) < len(all) }) {
		body = make([]Part, 0, len(items))
	}
	var rivals patternSet // the patterns of the branches just before, while those exclude each other
	for from, to := 0, 1; from < len(items); from, to = to, to+1 {
		if len(sets[from]) == len(all) {
			body, rivals = append(body, p.part(&items[from])), nil
			continue
		}
		widest := from
		for ; to < len(items) && len(sets[to]) < len(all); to++ {
			if sets[to].within(sets[widest]) {
				continue
			}
			if !sets[widest].within(sets[to]) {
				break
			}
			widest = to
		}
		inner := p.branches(s, items[from:to], sets[from:to], sets[widest])
		branch := Part{Branch, inner[0].First, inner[len(inner)-1].End, inner, items[widest].sequences, p.detail(&items[widest])}
		if slices.ContainsFunc(sets[widest], rivals.has) {
			rivals = nil
		}
		rivals = append(rivals, sets[widest]...)
		slices.Sort(rivals)
		if len(rivals) == len(all) {
			branch.Else, rivals = true, nil
		}
		body = append(body, branch)
	}
	return body
}

func (p *Program) part(it *item) Part {
	if it.inner != nil {
		body, detail := p.parts(it.inner), p.detail(it)
		detail.Passes, detail.Orderless = it.inner.passes, it.inner.orderless || it.inner.overflow
		for _, own := range it.inner.sequences {
			detail.MostPasses = max(detail.MostPasses, own.passes)
		}
		detail.Holder, detail.Caller = it.node.holder, it.node.caller
		if detail.Orderless {
			detail.Visits = it.visits()
		}
		return Part{Loop, body[0].First, body[len(body)-1].End, body, it.sequences, detail}
	}
	step := Part{Kind: Step, First: int(it.step), End: int(it.step) + 1, Sequences: it.sequences}
	if it.runs.Max <= 1 {
		return step
	}
	detail := p.detail(it)
	detail.Passes, detail.MostPasses = it.runs, max(it.mostCalls, it.calls)
	detail.Holder, detail.Caller = it.node.holder, it.node.caller
	return Part{Loop, step.First, step.End, []Part{step}, it.sequences, detail}
}

func (p *Program) detail(it *item) *Detail {
	d := &Detail{Taken: it.taken, OnFirst: it.first, OnLast: it.last}
	ranks := 0
	for _, k := range it.sequences {
		own := it.parent.passesOf(k)
		d.Of += own.passes * p.sequences[k].Ranks
		d.Entries += own.entries * p.sequences[k].Ranks
		ranks += p.sequences[k].Ranks
	}
	// The rhythm must also account for the passes before the first and after the last.
	// Any two passes are some distance apart, so it takes three.
	period := int(it.rhythm.period)
	if period > 1 && !it.rhythm.broken && d.Taken > 2*ranks && d.Of < (d.Taken+ranks)*period {
		d.Every = period
	}
	return d
}
