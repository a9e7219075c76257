package waits

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// markTallies marks those of each suspect's places, and those whose calls end its passes.
func (b *balancer) markTallies(ctx context.Context, suspects [][]bool) error {
	for i, places := range suspects {
		for id, t := range b.Tallies {
			if places[t.Place] {
				b.marks[id] |= b.suspects[i].work
			}
		}
	}
	followed, err := b.workBeforeJoins(ctx)
	for _, s := range b.suspects {
		byPlace := make([]time.Duration, len(b.Places))
		for id, t := range b.Tallies {
			byPlace[t.Place] += followed[id*len(b.suspects)+s.index]
		}
		for _, id := range b.counterpartsOf(int32(slices.Index(byPlace, slices.Max(byPlace)))) {
			if id >= 0 {
				b.marks[id] |= s.ends
			}
		}
	}
	return err
}

// workBeforeJoins returns, for each tally and then each suspect, the work whose next join is one of the tally's calls.
func (b *balancer) workBeforeJoins(ctx context.Context) ([]time.Duration, error) {
	followed := make([]time.Duration, len(b.Tallies)*len(b.suspects))
	return followed, pool.Each(ctx, len(b.Threads), func(thread int) error {
		open := make([]time.Duration, len(b.suspects))
		for c, x := range b.calls.All(b.Threads[thread].First, b.Threads[thread].End) {
			for marks := b.marks[x.Tally]; marks != 0; marks &= marks - 1 {
				open[bits.TrailingZeros32(marks)/2] += b.Work(c)
			}
			if x.is(isJoin) {
				for i, work := range open {
					followed[int(x.Tally)*len(open)+i] += work
					open[i] = 0
				}
			}
		}
		return nil
	})
}

// counterpartsOf returns each thread's tally of a place, or -1. A thread that never comes by the place
// runs another branch of the program, and gets that of its places with the same function at which it spends most time.
func (r *Run) counterpartsOf(place int32) []int32 {
	chosen := slices.Repeat([]int32{-1}, len(r.Threads))
	for rank := range r.ranks {
		for _, id := range r.TalliesOf(rank) {
			t := &r.Tallies[id]
			if r.Places[t.Place].Function != r.Places[place].Function {
				continue
			}
			if best := chosen[t.Thread]; best < 0 || t.Place == place || r.Tallies[best].Place != place && t.Time >= r.Tallies[best].Time {
				chosen[t.Thread] = id
			}
		}
	}
	return chosen
}

// findLoads makes one for each thread that has some of a suspect's work in the phase, and for the main threads of all other ranks.
// It reports whether any thread has.
func (b *balancer) findLoads(s *suspect) (found bool) {
	b.loads = b.loads[:0]
	add := func(thread int) {
		counts, first := b.counts[2*(len(b.suspects)*thread+s.index):], b.phase[thread].First
		b.loads = append(b.loads, load{thread: thread, works: counts[0], ends: counts[1], next: first, meanwhile: first})
	}
	for i := range b.ranks {
		before, main := len(b.loads), -1
		for thread := b.ranks[i].endThread - 1; thread >= b.ranks[i].firstThread; thread-- {
			if b.phase[thread].First < b.phase[thread].End {
				main = thread
			}
			if b.counts[2*(len(b.suspects)*thread+s.index)] > 0 {
				add(thread)
				found = true
			}
		}
		slices.Reverse(b.loads[before:])
		if len(b.loads) == before && main >= 0 {
			add(main)
		}
	}
	return found
}

// chooseEnds returns the mark of the calls by which the passes are counted. The joins serve best, because the ranks
// make them together and may well skip the work. But the head of a pipeline has none.
func chooseEnds(s *suspect, loads []load) uint32 {
	for i := range loads {
		if loads[i].works > 0 && loads[i].ends == 0 {
			for j := range loads {
				loads[j].ends = loads[j].works
			}
			return s.work
		}
	}
	return s.ends
}

// countPasses guesses how often the program came by a place. A rank at the edge of
// a grid has fewer calls in each pass, so their numbers are multiples of the passes.
func countPasses(loads []load) int {
	const mostCallsInPass = 16
	divisor, fewest := 0, 0
	for i := range loads {
		l := &loads[i]
		if l.works == 0 {
			continue
		}
		if fewest == 0 || l.ends < fewest {
			fewest = l.ends
		}
		for n := l.ends; n > 0; {
			divisor, n = n, divisor%n
		}
	}
	if divisor*mostCallsInPass < fewest {
		return fewest
	}
	return divisor
}

// comparePasses compares a suspect's work pass by pass. A rank that has none in a pass counts with what it did instead.
func (b *balancer) comparePasses(s *suspect, sums ...*unevenness) {
	calls := 0
	for _, t := range b.phase {
		calls += t.End - t.First
	}
	ends := chooseEnds(s, b.loads)
	upToEnds := func(l *load) parts { return parts{rule: workUpTo, first: l.firstEnd, end: l.lastEnd + 1, mark: ends} }
	// A master may have a pass for each call of a worker. Joining some keeps the time linear.
	passes, from := min(countPasses(b.loads), max(1, calls/len(b.loads))), never
	for pass := range passes {
		longest := &b.loads[0]
		for i := range b.loads {
			l := &b.loads[i]
			if b.takePass(l, s.work, ends, pass, passes); l.work > longest.work {
				longest = l
			}
		}
		if longest.work == 0 {
			continue
		}
		from = max(from, b.At(longest.first).Entry-b.Work(longest.first))
		until := max(from, b.At(longest.end-1).Entry)
		// The other ranks are taken to share what the longest does beside the suspect's work.
		shared := max(0, b.sum(new(upToEnds(longest)))-longest.work)
		for i := range b.loads {
			switch l := &b.loads[i]; {
			case l.first < l.end:
			case l.ends > 0 && l.ends%passes == 0:
				b.take(l, upToEnds(l))
				b.shrink(l, max(0, l.work-shared))
			default:
				b.takeMeanwhile(l, from, until)
				// The longest may have done other things too in that time.
				b.shrink(l, scale(l.work, min(longest.work, until-from), until-from))
			}
		}
		b.compare(&s.changes, sums...)
		from = until
	}
}

// takePass gives a load the marked work of its next pass, and finds the calls which end that. The last pass takes all work that is left.
func (b *balancer) takePass(l *load, work, ends uint32, pass, passes int) {
	l.parts, l.work, l.firstEnd = parts{rule: markedWork, mark: work}, 0, None
	left, isLast := (pass+1)*l.ends/passes-pass*l.ends/passes, pass == passes-1
	for ; left > 0 || isLast && l.works > 0; l.next++ {
		marks := b.marks[b.At(l.next).Tally]
		if marks&work != 0 {
			if l.end == 0 {
				l.first = l.next
			}
			l.end, l.work, l.works = l.next+1, l.work+b.Work(l.next), l.works-1
		}
		if marks&ends != 0 {
			if l.firstEnd == None {
				l.firstEnd = l.next
			}
			l.lastEnd, left = l.next, left-1
		}
	}
}

// takeMeanwhile gives a load its thread's work between two times, and at least the nearest call.
func (b *balancer) takeMeanwhile(l *load, from, until time.Duration) {
	last := b.phase[l.thread].End - 1
	for l.meanwhile < last && b.At(l.meanwhile).Exit <= from {
		l.meanwhile++
	}
	c := l.meanwhile
	for c < last && b.At(c).Exit < until {
		c++
	}
	b.take(l, parts{rule: workBetween, first: l.meanwhile, end: c + 1, from: from, until: until})
}
