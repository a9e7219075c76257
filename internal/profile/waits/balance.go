package waits

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// Imbalance compares the work of all ranks around the calls at some places.
type Imbalance struct {
	// Exclusive means that the median rank has next to none of the work.
	Exclusive bool
	// Moves means that the ranks take turns at having the most.
	Moves bool
	// Spread is how long the run would take if each rank had the mean work, which keeps the sum.
	// Dropped is how long it would take if each had at most the median or the mean, whichever is less.
	Spread, Dropped time.Duration
	// Excess is each rank's work beyond the mean.
	Excess []time.Duration
}

// unevenness is sums over some comparisons: of the most, the median and the mean work, by thread of its own, and by rank of its excess.
type unevenness struct {
	most, median, mean time.Duration
	totals, excess     []time.Duration
}

func (u *unevenness) imbalance() *Imbalance {
	const nextToNone = 0.1
	moves := u.most-u.mean > 2*(slices.Max(u.totals)-u.mean)
	return &Imbalance{Moves: moves, Exclusive: !moves && u.median.Seconds() < nextToNone*u.most.Seconds(), Excess: u.excess}
}

// change is what the two remedies add to the work before a call.
type change struct{ spread, drop time.Duration }

// changes has one for each call.
type changes struct {
	*spool.Column[change]
	// pages has the one that each thread last wrote to. Turned counts how often that has changed since the last Trim.
	pages  []int
	turned int
}

// add changes the work before a call, of which it has some. None can become negative.
func (s *changes) add(thread int, c Call, work time.Duration, by change) {
	if page := c / spool.PageLength; page != s.pages[thread] {
		s.pages[thread] = page
		if s.turned++; s.turned > len(s.pages)/4 {
			s.Trim()
			s.turned = 0
		}
	}
	sum := s.Edit(c)
	sum.spread, sum.drop = max(sum.spread+by.spread, -work), max(sum.drop+by.drop, -work)
}

// suspect is some work that may be uneven.
type suspect struct {
	index int
	// work and ends are its marks: of the calls that end the work, and of those that end a pass.
	work, ends      uint32
	changes         changes
	byPass, byPhase unevenness
	leads           bool
}

// balancer compares the ranks' work for all suspects, a phase at a time.
type balancer struct {
	*Run
	suspects    []*suspect
	marks       []uint32 // by tally
	wholePhases changes

	// These describe the phase at hand. Counts has, for each thread in turn, how many of its calls have each mark.
	phase  []Thread
	counts []int
	loads  []load
	sorted []time.Duration
}

func (r *Run) balance(ctx context.Context, trials Trials) (*balancer, error) {
	newChanges := func() changes {
		return changes{Column: spool.NewColumn[change](r.graph.Cache(), r.calls.Len()), pages: make([]int, len(r.Threads))}
	}
	newSums := func() unevenness {
		return unevenness{totals: make([]time.Duration, len(r.Threads)), excess: make([]time.Duration, len(r.ranks))}
	}
	b := &balancer{Run: r, marks: make([]uint32, len(r.Tallies)), wholePhases: newChanges(), phase: slices.Clone(r.Threads)}
	if len(trials.Suspects) == 0 {
		return b, nil
	}
	for i := range trials.Suspects {
		b.suspects = append(b.suspects, &suspect{index: i, work: 1 << (2 * i), ends: 2 << (2 * i), changes: newChanges(), byPass: newSums(), byPhase: newSums()})
	}
	if err := b.markTallies(ctx, trials.Suspects); err != nil {
		return nil, err
	}
	b.counts = make([]int, 2*len(b.suspects)*len(r.Threads))
	for i := range b.phase {
		b.phase[i].End = b.phase[i].First
	}
	for phase := 0; phase < r.Phases() && ctx.Err() == nil; phase++ {
		b.nextPhase()
		for _, s := range b.suspects {
			b.compareSuspect(s, trials.LeaderOf(phase) == s.index)
		}
	}
	b.wholePhases.Trim()
	for _, s := range b.suspects {
		s.changes.Trim()
	}
	return b, ctx.Err()
}

func (b *balancer) free() {
	b.wholePhases.Free()
	for _, s := range b.suspects {
		s.changes.Free()
	}
}

// nextPhase takes each thread's calls up to and with its next meeting, and counts their marks.
func (b *balancer) nextPhase() {
	clear(b.counts)
	for i := range b.phase {
		t, counts := &b.phase[i], b.counts[2*len(b.suspects)*i:]
		t.First = t.End
		for _, x := range b.calls.All(t.First, b.Threads[i].End) {
			t.End++
			for marks := b.marks[x.Tally]; marks != 0; marks &= marks - 1 {
				counts[bits.TrailingZeros32(marks)]++
			}
			if x.is(isMeeting) {
				break
			}
		}
	}
}

func (b *balancer) compareSuspect(s *suspect, leads bool) {
	if !b.findLoads(s) {
		return
	}
	if !leads {
		b.comparePasses(s, &s.byPass, &s.byPhase)
		return
	}
	b.comparePasses(s, &s.byPass)
	s.leads = true
	for i := range b.loads {
		l := &b.loads[i]
		b.take(l, parts{rule: allWork, first: b.phase[l.thread].First, end: b.phase[l.thread].End})
	}
	b.compare(&b.wholePhases, &s.byPhase)
}

// compare adds the loads to some sums, and makes the changes that would even them out.
func (b *balancer) compare(changes *changes, sums ...*unevenness) {
	var total time.Duration
	b.sorted = b.sorted[:0]
	for i := range b.loads {
		total += b.loads[i].work
		b.sorted = append(b.sorted, b.loads[i].work)
	}
	slices.Sort(b.sorted)
	median, mean := b.sorted[(len(b.loads)-1)/2], total/time.Duration(len(b.loads))
	for _, u := range sums {
		u.most += b.sorted[len(b.loads)-1]
		u.median += median
		u.mean += mean
	}
	for i := range b.loads {
		l := &b.loads[i]
		for _, u := range sums {
			u.totals[l.thread] += l.work
			u.excess[b.Threads[l.thread].Rank] += max(0, l.work-mean)
		}
		b.adjust(changes, l, change{spread: mean - l.work, drop: min(l.work, median, mean) - l.work})
	}
}

// adjust changes a load, each of its parts in proportion. A thread that hardly works gets its new work where it waited.
func (b *balancer) adjust(changes *changes, l *load, by change) {
	const mostGrowth = 10
	add := func(c Call, work time.Duration, by change) {
		if c != b.Threads[l.thread].First { // that has no work
			changes.add(l.thread, c, work, by)
		}
	}
	switch {
	case by == change{}:
	case by.spread <= 0 || by.spread/mostGrowth < l.work:
		b.each(&l.parts, func(c Call, work, part time.Duration) {
			add(c, work, change{scale(by.spread, part, l.work), scale(by.drop, part, l.work)})
		})
	default:
		var waited time.Duration
		b.each(&l.parts, func(c Call, _, _ time.Duration) { waited += b.At(c).Wait })
		b.each(&l.parts, func(c Call, work, part time.Duration) {
			spread := scale(by.spread, b.At(c).Wait, waited)
			if waited == 0 && c == l.end-1 {
				spread = by.spread
			}
			add(c, work, change{spread, scale(by.drop, part, l.work)})
		})
	}
}

// scale returns d times a fraction.
func scale(d, part, whole time.Duration) time.Duration {
	return time.Duration(float64(d) * float64(part) / float64(max(whole, 1)))
}
