package structure

import (
	"math"
	"slices"
)

// mostWholePasses keeps a row that stands for very many polls from being walked one by one.
const mostWholePasses = 1 << 20

// Trait is what is known of a symbol beyond its place in the sequences.
type Trait struct {
	// Global means that it involves a whole group of ranks, as reports and checks do.
	Global bool
	// Roving means that its peers change from one run to the next, as in a loop over neighbours.
	Roving bool
	// Steady means that it is a message, and that each rank has one peer for it.
	Steady bool
}

// flatten removes loops that say nothing. It reports whether the body itself has changed, and whether anything within it has.
func (p *Program) flatten(body []*node, s *scope, traits []Trait) (_ []*node, changed, anyChanged bool) {
	flat := make([]*node, 0, len(body))
	for i, n := range body {
		it := &s.items[i]
		// A part that repeats only on ranks which skip the rest of the loop is counting that loop's passes.
		counts := s.item != nil && !it.repeatsAmongOthers && !n.ownCall
		if n.isStep() {
			if runs := it.runs.Max; counts && runs > 1 && runs <= mostWholePasses {
				n.wholePass, changed = true, true
			}
			flat = append(flat, n)
			continue
		}
		innerBody, innerChanged, deepChanged := p.flatten(n.body, it.inner, traits)
		n.body, anyChanged = innerBody, anyChanged || deepChanged
		alone := counts || s.item != nil && len(body) == 1
		chance := s.orderless && it.inner.passes.Max <= 2
		// The passes of a loop that has just gone are now this one's, and have not been counted yet.
		if alone || chance || !innerChanged && (it.inner.passes.Max <= 1 || !changed && p.continuesOuter(it, traits)) {
			flat, changed = append(flat, n.body...), true
		} else {
			flat = append(flat, n)
		}
	}
	return flat, changed, anyChanged || changed
}

// loopSteps puts a loop around each step whose repeats may be the passes of the loop that it is in.
func (p *Program) loopSteps(body []*node, traits []Trait) {
	for _, loop := range body {
		p.loopSteps(loop.body, traits)
		for i, n := range loop.body {
			if t := traits[p.Symbols[n.step]]; n.isStep() && !n.ownCall && (t.Global || t.Steady) {
				n.wholePass = true
				loop.body[i] = &node{body: []*node{n}, loop: true, holder: n.holder, caller: n.caller}
			}
		}
	}
}

// continuesOuter reports whether the entries to a loop are better read as one loop, of which the rest of the outer loop is a branch.
//
// No sequence can tell "5 times: 50 time steps, then a report" from "250 time steps, with a report on every 50th".
func (p *Program) continuesOuter(it *item, traits []Trait) bool {
	inner, outer := it.inner, it.parent
	if outer.item == nil || outer.orderless || inner.orderless || it.node.ownCall {
		return false
	}
	rest := p.restAround(it, traits)
	if p.stepOfRun != nil {
		return inner.lengths.isRegular() && p.isInterrupted(it, rest, traits)
	}
	// A loop has as many passes on all the ranks that it ties together.
	if innerAgrees, outerAgrees := inner.agreeOnPasses(inner), outer.agreeOnPasses(inner); innerAgrees != outerAgrees {
		return innerAgrees
	}
	if !p.isAlwaysTaken(it) {
		return false
	}
	if inner.passes.Min == inner.passes.Max {
		return p.isInterrupted(it, rest, traits)
	}
	if p.isPeriodic(it, rest) {
		return true
	}
	switch {
	case rest.before && rest.after:
		return false
	case !rest.before && !rest.after:
		// The outer loop has nothing that it does on every pass.
		return inner.passes.Min == 1 || inner.total >= 4*outer.total
	}
	// What follows is the other way of a branch with which the inner loop ends.
	skipsLast := func(it item) bool { return p.detail(&it).When() == ButLast }
	if rest.after && inner.passes.Min == 1 && it.node.holder == outer.item.node.holder && skipsLast(inner.items[len(inner.items)-1]) {
		return true
	}
	// It may be chance that a branch is taken on the first pass of each entry, or on the last.
	const likely = 0.2
	share, entries := float64(outer.total)/float64(inner.total), outer.sequences[0].entries
	return inner.passes.Min == 1 && math.Pow(share, float64(entries)) >= likely
}

// isPeriodic reports whether a loop has one length too often for chance, and is shorter only where the outer loop begins or ends.
func (p *Program) isPeriodic(it *item, r rest) bool {
	const longPeriod, manyPeriods = 10, 6
	l, period, outer := it.inner.lengths, it.inner.passes.Max, it.parent.sequences[0]
	if !l.isRegular() || l.seen == 0 && l.firsts.Min < period {
		return false
	}
	periods := outer.passes - outer.entries
	if l.shortFirst {
		periods -= outer.entries
	}
	if period >= longPeriod {
		return periods >= 2
	}
	return periods >= manyPeriods && (!r.before || !r.after)
}

// rest is what an outer loop does beside an inner one.
type rest struct {
	// before and after say on which sides of the inner loop it does something on every pass.
	before, after bool
	// These say whether any of its steps is global, and whether any is not.
	global, local bool
	visits        int
}

func (p *Program) restAround(inner *item, traits []Trait) (r rest) {
	for i := range inner.parent.items {
		it := &inner.parent.items[i]
		if it == inner {
			continue
		}
		always := p.isAlwaysTaken(it)
		r.before = r.before || always && it.index < inner.index
		r.after = r.after || always && it.index > inner.index
		r.global = r.global || p.anyStep(it, traits, isGlobal)
		r.local = r.local || p.anyStep(it, traits, func(t Trait) bool { return !t.Global })
		r.visits += it.visits()
	}
	return r
}

// isAlwaysTaken allows for the pass within which the trace is cut, if the item has come more than once.
func (p *Program) isAlwaysTaken(it *item) bool {
	d, cut := p.detail(it), 0
	for _, k := range it.sequences {
		if s := &p.sequences[k]; s.OpenStart || s.OpenEnd {
			cut += s.Ranks
		}
	}
	return d.Taken >= d.Of || d.Taken > cut && d.Taken+cut >= d.Of
}

// agreeOnPasses reports whether the sequences that enter another loop all make as many passes of this one.
func (s *scope) agreeOnPasses(other *scope) bool {
	usual := s.passesOf(other.sequences[0].sequence).passes
	return !slices.ContainsFunc(other.sequences, func(own sequencePasses) bool { return s.passesOf(own.sequence).passes != usual })
}

func isGlobal(t Trait) bool { return t.Global }

// isInterrupted reports whether a loop with a fixed number of passes is rather one that something interrupts at fixed intervals.
// That is how programs are written, unless the inner loop is one over neighbours or that of a solver.
func (p *Program) isInterrupted(it *item, r rest, traits []Trait) bool {
	s, outer, period := it.inner, it.parent, it.inner.passes.Max
	// A loop that counted for itself would not be cut short on its first entry.
	if period >= 3 && s.lengths.seen >= 2 && s.lengths.shortFirst {
		return true
	}
	if period < 4 || period == 4 && p.stepOfRun == nil {
		return false
	}
	if slices.ContainsFunc(s.items, func(it item) bool { return it.isRare() }) && (!r.local || period >= 10 && 10*r.visits < it.visits()) {
		return true
	}
	nested := slices.ContainsFunc(s.items, func(it item) bool { return it.inner != nil })
	if !nested && p.anyStep(it, traits, func(t Trait) bool { return t.Roving }) {
		return false
	}
	// Nor would it end early on its last.
	ragged := s.lengths.seen > 0 && s.passes.Min < period && outer.passes.Min > 3
	if ragged && !r.local {
		return true
	}
	if r.before && r.after || !r.global || r.visits > it.visits() {
		return false
	}
	// People choose round intervals, and a solver has its own collective.
	return period%10 == 0 || !r.local && period > 4 && !p.anyStep(it, traits, isGlobal)
}

// isRare reports whether the ranks that take an item do so on few passes.
func (it *item) isRare() bool {
	return it.rhythm.period != 1 && 4*it.taken <= it.parent.total && len(it.sequences) == len(it.parent.sequences)
}

// visits returns how often the steps of an item were reached.
func (it *item) visits() int {
	if it.inner == nil {
		return it.taken
	}
	visits := 0
	for i := range it.inner.items {
		visits += it.inner.items[i].visits()
	}
	return visits
}

func (p *Program) anyStep(it *item, traits []Trait, test func(Trait) bool) bool {
	if it.inner == nil {
		return test(traits[p.Symbols[it.step]])
	}
	for i := range it.inner.items {
		if p.anyStep(&it.inner.items[i], traits, test) {
			return true
		}
	}
	return false
}
