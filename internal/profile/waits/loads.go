package waits

import "time"

// load is one thread's work in one comparison.
type load struct {
	thread int
	parts
	work time.Duration // the sum of the parts

	// The thread has so many calls in the phase that end the suspect's work, and so many that end a pass.
	works, ends int
	// The next pass begins at the call next, and no later time needs a call before meanwhile.
	next, meanwhile Call
	// firstEnd and lastEnd are the first and the last call that end the pass at hand.
	firstEnd, lastEnd Call
}

// parts says how much of the work before each of some calls counts. It is a rule and not a list, since a pass may be as long as the run.
type parts struct {
	rule       rule
	first, end Call
	mark       uint32
	// from and until are for workBetween.
	from, until time.Duration
	// If whole is not zero, only share/whole of each part counts.
	share, whole time.Duration
}

type rule uint8

const (
	allWork     rule = iota
	markedWork       // that before the calls with the mark
	workUpTo         // that before the calls with the mark, back to where their thread last joined another rank
	workBetween      // that between two times
)

// each visits the calls that have a part, each with all the work before it.
func (b *balancer) each(p *parts, visit func(c Call, work, part time.Duration)) {
	for c, x := range b.calls.All(p.first, p.end) {
		if p.mark != 0 && b.marks[x.Tally]&p.mark == 0 {
			continue
		}
		first := c
		if p.rule == workUpTo {
			first = b.afterLastJoin(c)
		}
		for ; first <= c; first++ {
			work := b.Work(first)
			part := work
			if p.rule == workBetween {
				part = max(0, min(x.Entry, p.until)-max(x.Entry-work, p.from))
			}
			if p.whole != 0 {
				part = scale(part, p.share, p.whole)
			}
			visit(first, work, part)
		}
	}
}

// afterLastJoin returns the first of the calls up to one that follow its thread's last join, and its last call at the same place.
func (b *balancer) afterLastJoin(c Call) Call {
	tally := b.At(c).Tally
	first := b.phase[b.Tallies[tally].Thread].First
	for c > first && b.At(c-1).Tally != tally && !b.At(c-1).is(isJoin) {
		c--
	}
	return c
}

func (b *balancer) sum(p *parts) (total time.Duration) {
	b.each(p, func(_ Call, _, part time.Duration) { total += part })
	return total
}

func (b *balancer) take(l *load, p parts) {
	l.parts = p
	l.work = b.sum(&l.parts)
}

// shrink counts only some of a load's work, of each part in proportion.
func (b *balancer) shrink(l *load, work time.Duration) {
	l.share, l.whole = work, max(l.work, 1)
	l.work = b.sum(&l.parts)
}
