package loops

import (
	"cmp"
	"math"
	"slices"
	"unsafe"
)

// replanShare is how many times its length a sequence may cost in bodies planned on their own.
// Only one that is nearly periodic at every scale comes close.
const replanShare = 4

// step is the last node of the best plan for a prefix of the sequence.
type step struct {
	leaves        int32
	start, period int32 // a leaf is a period of 1 that occurs once
	// depth is the number of top-level nodes, and jump the end of an earlier
	// one, chosen so that any is reached in logarithmic time.
	depth, jump int32
}

// A step has room for a suffix.
const _ = unsafe.Sizeof(step{}) - unsafe.Sizeof(suffix{})

// phase is one of the ways to cut a repeat into passes.
type phase struct {
	body          int32 // the leaves of one pass, or zero while unknown
	start, before int32 // the best place to enter the loop, and the leaves before it
}

// candidate is a repeat of which two passes fit before the current position.
type candidate struct {
	repeat
	phases []phase
	phase  int
}

// planner chooses loops by dynamic programming over the prefixes of a sequence.
//
// The cost of a loop is that of its body, and planning every rotation of every body would
// take quadratic time. But mostly the plan of a prefix has already cut the first pass out
// whole, and so knows its cost. Only the two rotations that touch a repeat's ends, which
// the program most likely had, are otherwise planned on their own.
type planner[S Symbol] struct {
	repeatFinder[S]
	steps     []step
	active    []candidate
	replanned int // the symbols of the bodies that were planned on their own
}

// plan returns a step for each prefix. They are valid until the next call.
func (p *planner[S]) plan(text []S, bodies *planner[S]) []step {
	// The suffixes are done with before the first step, so they share the memory, of which a long rank takes much.
	p.steps = slices.Grow(p.steps[:0], len(text)+1)
	repeats := p.find(text, unsafe.Slice((*suffix)(unsafe.Pointer(unsafe.SliceData(p.steps))), len(text)))
	p.steps, p.active, p.replanned = append(p.steps, step{}), p.active[:0], 0
	slices.SortFunc(repeats, func(a, b repeat) int { return int(cmp.Or(a.secondEnd()-b.secondEnd(), b.period-a.period)) })
	for end := int32(1); int(end) <= len(text); end++ {
		for ; len(repeats) > 0 && repeats[0].secondEnd() == end; repeats = repeats[1:] {
			p.activate(repeats[0])
		}
		// A tie goes to the leaf, so that loops start early, and then to the shorter period.
		best, isLoop := step{leaves: p.steps[end-1].leaves + 1, start: end - 1, period: 1}, false
		for i := len(p.active) - 1; i >= 0; i-- {
			c := &p.active[i]
			if s := p.loopTo(c, end, bodies); s.leaves < best.leaves || s.leaves == best.leaves && isLoop && s.period < best.period {
				best, isLoop = s, true
			}
			if c.end == end {
				last := len(p.active) - 1
				p.active[i], p.active[last] = p.active[last], p.active[i]
				p.active = p.active[:last]
			}
		}
		p.push(best)
	}
	return p.steps
}

func (p *planner[S]) activate(r repeat) {
	p.active = slices.Grow(p.active, 1)[:len(p.active)+1]
	c := &p.active[len(p.active)-1]
	phases := min(r.period, r.end-r.start-2*r.period+1)
	*c = candidate{repeat: r, phases: append(c.phases[:0], make([]phase, phases)...)}
}

// loopTo returns the best plan that ends at a position with a loop of the candidate.
func (p *planner[S]) loopTo(c *candidate, end int32, bodies *planner[S]) step {
	ph := &c.phases[c.phase]
	c.phase++
	if c.phase == len(c.phases) {
		c.phase = 0
	}
	entry := end - 2*c.period
	before := p.steps[entry].leaves
	if offset := entry - c.start; offset < 2*c.period {
		if body := p.bodyLeaves(c, entry, bodies); ph.body == 0 {
			*ph = phase{body: body, start: entry, before: before}
		} else if body != 0 {
			ph.body = min(ph.body, body)
		}
	}
	if ph.body == 0 {
		return step{leaves: math.MaxInt32}
	}
	if before < ph.before {
		ph.start, ph.before = entry, before
	}
	return step{leaves: ph.before + ph.body, start: ph.start, period: c.period}
}

// bodyLeaves returns the leaves of the pass that starts at entry, or zero if finding out is not worth it.
func (p *planner[S]) bodyLeaves(c *candidate, entry int32, bodies *planner[S]) int32 {
	end := entry + c.period
	switch {
	case c.period <= 2:
		return c.period
	case p.cutsAt(end, entry):
		return p.steps[end].leaves - p.steps[entry].leaves
	case bodies == nil || p.replanned > replanShare*int(end):
	case entry-c.start < c.period && (entry == c.start || (c.end-entry)%c.period == 0):
		p.replanned += int(c.period)
		return bodies.plan(p.text[entry:end], nil)[c.period].leaves
	}
	return 0
}

// cutsAt reports whether a top-level node of the plan for a prefix starts at a position.
func (p *planner[S]) cutsAt(prefix, position int32) bool {
	for prefix > position {
		if s := &p.steps[prefix]; s.jump >= position {
			prefix = s.jump
		} else {
			prefix = s.start
		}
	}
	return prefix == position
}

// push appends a step. Jumps of equal length merge, as in a skew binary number.
func (p *planner[S]) push(s step) {
	parent := &p.steps[s.start]
	s.depth, s.jump = parent.depth+1, s.start
	if far := &p.steps[parent.jump]; parent.depth-far.depth == far.depth-p.steps[far.jump].depth {
		s.jump = far.jump
	}
	p.steps = append(p.steps, s)
}
