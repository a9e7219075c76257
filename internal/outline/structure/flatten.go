package structure

import "slices"

// mostWholePasses keeps a row that stands for very many polls from being walked one by one.
const mostWholePasses = 1 << 20

// Trait is what is known of a symbol beyond its place in the sequences.
type Trait struct {
	// Global means that it involves a whole group of ranks, as reports and checks do.
	Global bool
	// Roving means that its peers change from one run to the next, as in a loop over neighbours.
	Roving bool
}

// flatten removes the loops that say nothing, and reports whether there were any.
//
// The sequences alone cannot tell "5 times: 50 time steps, then a report" from
// "250 time steps, with a report on every 50th". The second is how programs are
// written, unless the inner loop is one over neighbours or that of a solver.
func (p *Program) flatten(body []*node, s *scope, traits []Trait) (_ []*node, changed bool) {
	flat := make([]*node, 0, len(body))
	for i, n := range body {
		// A part that repeats only on ranks which skip the rest of the loop is counting that loop's passes.
		counts := s.item != nil && !s.items[i].repeatsAmongOthers
		if n.isStep() {
			if runs := s.items[i].runs.Max; counts && runs > 1 && runs <= mostWholePasses {
				n.wholePass, changed = true, true
			}
			flat = append(flat, n)
			continue
		}
		inner := s.items[i].inner
		innerBody, innerChanged := p.flatten(n.body, inner, traits)
		n.body = innerBody
		changed = changed || innerChanged
		alone := counts || s.item != nil && len(body) == 1
		chance := s.orderless && inner.passes.Max <= 2
		// The passes of a loop that has just gone are now this one's, and have not been counted yet.
		if alone || chance || !innerChanged && (inner.passes.Max <= 1 || p.countsOn(inner, traits)) {
			flat, changed = append(flat, n.body...), true
		} else {
			flat = append(flat, n)
		}
	}
	return flat, changed
}

// countsOn reports whether a loop's entries are better read as one loop that is interrupted at fixed intervals.
func (p *Program) countsOn(s *scope, traits []Trait) bool {
	outer, period := s.item.parent, s.passes.Max
	if outer.item == nil || outer.orderless || s.orderless || period < 3 {
		return false
	}
	if l := s.lengths; l.broken || l.seen > 0 && l.edge > l.usual {
		return false
	}
	// A loop that counted for itself would not be cut short on its first entry.
	if s.lengths.seen >= 2 && s.lengths.shortFirst {
		return true
	}
	if period < 4 {
		return false
	}
	isGlobal := func(t Trait) bool { return t.Global }
	isLocal := func(t Trait) bool { return !t.Global }
	reports, others := true, 0
	for i := range outer.items {
		if it := &outer.items[i]; it != s.item {
			reports = reports && !p.anyStep(it, traits, isLocal)
			others += it.visits()
		}
	}
	hasRare := slices.ContainsFunc(s.items, func(it item) bool { return it.isRare() })
	if hasRare {
		return reports || period >= 10 && 10*others < s.item.visits()
	}
	nested := slices.ContainsFunc(s.items, func(it item) bool { return it.inner != nil })
	if !nested && p.anyStep(s.item, traits, func(t Trait) bool { return t.Roving }) {
		return false
	}
	// A loop that ends early on the last entry was not counting for itself.
	ragged := s.lengths.seen > 0 && s.passes.Min < period && outer.passes.Min > 3
	return reports && (ragged || !p.anyStep(s.item, traits, isGlobal))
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
