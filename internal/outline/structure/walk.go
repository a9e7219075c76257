package structure

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/intern"
)

// mostPatterns bounds the kinds of pass that a loop remembers. One with more gets no branches.
const mostPatterns = 1 << 12

// Range is the least and the greatest of some counts.
type Range struct{ Min, Max int }

func (r *Range) add(n int) {
	if r.Max == 0 || n < r.Min {
		r.Min = n
	}
	r.Max = max(r.Max, n)
}

// item is a step or a loop, with what the sequences did there. Counts are over all ranks.
type item struct {
	parent *scope
	node   *node
	inner  *scope // nil for a step
	index  int32  // among the parent's items
	step   int32
	// taken counts the parent's passes that came here, and first and last those that began or ended its entry.
	taken, first, last int
	runs               Range // of a step
	calls, mostCalls   int   // of a step, in the sequence at hand and in any before
	rhythm             rhythm
	sequences          []int32
	// wholePass means that each call of a run is a pass of the enclosing loop.
	wholePass bool
	// repeatsAmongOthers means that it has repeated in an entry of that loop which took something else too.
	repeatsAmongOthers bool
}

// scope is a loop, or the whole program as a loop of one pass.
type scope struct {
	item      *item // nil for the whole program
	items     []item
	depth     int
	orderless bool

	total  int
	passes Range
	// lengths notes whether the entries have one length, but for the first and the last. In a call tree those are
	// the ones in each entry to the loop around it, which has such loops in counted. Otherwise they are each sequence's.
	counted   []*scope
	lengths   regularity
	patterns  []pattern
	patternOf map[uint64]int
	overflow  bool
	sequences []sequencePasses

	// The state of the walk: the items of this pass, and its number in the entry and in the sequence.
	current             []int32
	pass, passOfAll     int
	entries             int // in the sequence
	lastPattern, walker int
	repeated            *item // the only item of this entry so far, if it repeated
	cut                 bool  // whether the trace begins within this pass
}

// pattern is the items that some passes took.
type pattern struct {
	items []int32
	// whole is false if the trace begins or ends within each of those passes.
	whole bool
}

type sequencePasses struct {
	sequence        int32
	passes, entries int // on each of its ranks
}

// passesOf takes a sequence that enters the scope.
func (s *scope) passesOf(sequence int32) sequencePasses {
	i, _ := slices.BinarySearchFunc(s.sequences, sequence, func(own sequencePasses, k int32) int { return int(own.sequence - k) })
	return s.sequences[i]
}

// regularity finds out whether some numbers are all the same, but for a smaller first and last in each sequence.
type regularity struct {
	usual, seen        int
	held, inTheSame    int
	broken, shortFirst bool
	edge               int   // the greatest first or last
	firsts             Range // of those that are not the last too
}

func (r *regularity) add(n int, openStart bool) {
	r.inTheSame++
	switch {
	case r.inTheSame == 2:
		r.firsts.add(r.held)
		r.edge = max(r.edge, r.held)
		r.shortFirst = r.shortFirst || r.held < n && !openStart
	case r.inTheSame > 2:
		r.broken = r.broken || r.seen > 0 && r.held != r.usual
		r.usual = r.held
		r.seen++
	}
	r.held = n
}

func (r *regularity) isRegular() bool { return !r.broken && (r.seen == 0 || r.edge <= r.usual) }

func (r *regularity) endSequence() {
	r.edge = max(r.edge, r.held)
	r.held, r.inTheSame = 0, 0
}

// rhythm finds out whether an item is taken on every nth pass. The last gap of
// a sequence may be shorter, since programs also report on their last step.
type rhythm struct {
	lastPass, period int32
	short, broken    bool
}

func (r *rhythm) add(pass int32) {
	gap := pass - r.lastPass
	switch {
	case r.lastPass == 0:
	case r.period == 0:
		r.period = gap
	case r.short || gap > r.period:
		r.broken = true
	case gap < r.period:
		r.short = true
	}
	r.lastPass = pass
}

// walker follows sequences through a tree.
type walker struct {
	root   *scope
	steps  []*item
	isTree bool
	// The sequence at hand, and its number of ranks.
	sequence  int32
	weight    int
	openStart bool
	entered   []*scope
	// cut is set while the walk is at an open end.
	cut bool
}

func (w *walker) newScope(body []*node, owner *item, depth int) *scope {
	s := &scope{item: owner, items: make([]item, len(body)), depth: depth, walker: -1}
	for i, n := range body {
		it := &s.items[i]
		it.parent, it.node, it.index, it.step, it.wholePass = s, n, int32(i), n.step, n.wholePass
		if n.isStep() {
			w.steps[n.step] = it
			continue
		}
		it.inner = w.newScope(n.body, it, depth+1)
		it.inner.orderless = n.orderless
		if w.isTree && !n.ownCall {
			s.counted = append(s.counted, it.inner)
		}
	}
	return s
}

// walk follows every sequence, and returns the whole program's scope.
func (p *Program) walk(ctx context.Context) (*scope, error) {
	w := &walker{steps: make([]*item, len(p.Symbols)), isTree: p.stepOfRun == nil}
	w.root = w.newScope(p.body, nil, 0)
	for k, s := range p.sequences {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if s.Length > 0 {
			w.sequence, w.weight = int32(k), s.Ranks
			w.follow(p, &s)
		}
	}
	return w.root, nil
}

func (w *walker) follow(p *Program, sequence *Sequence) {
	w.openStart, w.cut = sequence.OpenStart, sequence.OpenStart
	w.entered = w.entered[:0]
	w.enter(w.root)
	at, run, previous := w.root, 0, int32(-1)
	for symbol, count := range sequence.Runs {
		step := p.StepOf(int(w.sequence), run, symbol)
		to := w.steps[step]
		common := to.parent
		for common != at {
			if at.depth >= common.depth {
				w.leave(at)
				at = at.item.parent
			} else {
				common = common.item.parent
			}
		}
		if step <= previous {
			w.endPass(common)
		}
		w.descend(common, to)
		w.repeat(to, count)
		at, run, previous = to.parent, run+1, step
		w.cut = false
	}
	w.cut = sequence.OpenEnd
	for ; at.item != nil; at = at.item.parent {
		w.leave(at)
	}
	w.leave(w.root)
	for _, s := range w.entered {
		s.lengths.endSequence()
		s.sequences = append(s.sequences, sequencePasses{w.sequence, s.passOfAll - 1, s.entries})
	}
}

// repeat notes that a step was called so many times in a row.
func (w *walker) repeat(step *item, count int) {
	if !step.wholePass {
		step.runs.add(count)
		step.calls += count
		step.noteRepeats(count)
		return
	}
	step.runs.add(1)
	for range count - 1 {
		w.endPass(step.parent)
		w.descend(step.parent, step)
	}
}

func (it *item) noteRepeats(count int) {
	switch s := it.parent; {
	case count == 1:
	case s.pass > 1 || len(s.current) > 1:
		it.repeatsAmongOthers = true
	default:
		s.repeated = it
	}
}

// descend takes an item, and enters the loops between it and a scope around it.
func (w *walker) descend(from *scope, to *item) {
	s := to.parent
	if s != from {
		w.descend(from, s.item)
		w.enter(s)
	}
	s.current = append(s.current, to.index)
	if s.repeated != nil {
		s.repeated.repeatsAmongOthers, s.repeated = true, nil
	}
	to.taken += w.weight
	if s.pass == 1 {
		to.first += w.weight
	}
	if n := len(to.sequences); n == 0 || to.sequences[n-1] != w.sequence {
		to.sequences = append(to.sequences, w.sequence)
		to.rhythm.lastPass, to.rhythm.short = 0, false
		to.calls, to.mostCalls = 0, max(to.mostCalls, to.calls)
	}
	to.rhythm.add(int32(s.passOfAll))
}

func (w *walker) enter(s *scope) {
	if s.walker != int(w.sequence) {
		s.walker, s.passOfAll, s.entries = int(w.sequence), 1, 0
		w.entered = append(w.entered, s)
	}
	s.pass, s.cut, s.repeated = 1, w.cut, nil
	s.entries++
}

func (w *walker) leave(s *scope) {
	for _, i := range s.current {
		s.items[i].last += w.weight
	}
	if s.item != nil {
		s.item.noteRepeats(s.pass)
	}
	for _, inner := range s.counted {
		inner.lengths.endSequence()
	}
	s.passes.add(s.pass)
	s.lengths.add(s.pass, w.openStart)
	w.endPass(s)
}

func (w *walker) endPass(s *scope) {
	s.total += w.weight
	s.pass++
	s.passOfAll++
	if !s.overflow {
		s.countPattern(!s.cut && !w.cut)
	}
	s.cut = false
	s.current = s.current[:0]
}

func (s *scope) countPattern(whole bool) {
	if len(s.patterns) > 0 && slices.Equal(s.patterns[s.lastPattern].items, s.current) {
		s.patterns[s.lastPattern].whole = s.patterns[s.lastPattern].whole || whole
		return
	}
	hash := intern.Hash(s.current)
	if i, found := s.patternOf[hash]; found && slices.Equal(s.patterns[i].items, s.current) {
		s.lastPattern = i
		s.patterns[i].whole = s.patterns[i].whole || whole
		return
	}
	if s.patternOf == nil {
		s.patternOf = map[uint64]int{}
	}
	s.lastPattern = len(s.patterns)
	s.patternOf[hash] = s.lastPattern
	s.patterns = append(s.patterns, pattern{slices.Clone(s.current), whole})
	s.overflow = len(s.patterns) > mostPatterns
}
