package waits

import (
	"context"
	"slices"
	"time"
)

// Imbalance compares the work of all ranks around the calls at some places.
type Imbalance struct {
	// Exclusive means that the median rank has next to none of the work.
	Exclusive bool
	// Moves means that the ranks take turns at having the most.
	Moves bool
	// Wall is how long the run would take with the remedy.
	Wall time.Duration
	// These are by rank. Blame is that of the work which was compared, and Excess is the work beyond the mean.
	Blame  []float64
	Excess []time.Duration
}

// Remedy is what a replay does about uneven work.
type Remedy uint8

// The remedies.
const (
	Spread Remedy = iota // gives each rank the mean, and so keeps the sum
	Drop                 // cuts each rank's work to the median or the mean, whichever is less
)

// Suspect is some work that may be uneven.
type Suspect struct {
	// Places marks those at which it ends.
	Places []bool
	// IsWhole reports whether a phase is compared by all its work, whatever its places. In the others, the suspect is compared pass by pass.
	IsWhole func(phase int) bool
}

// load is one thread's work in one comparison.
type load struct {
	thread int
	calls  []Call
	// parts has, for each call, how much of the work before it counts. Their sum is work.
	parts []time.Duration
	work  time.Duration
}

func (l *load) add(c Call, part time.Duration) {
	l.calls, l.parts = append(l.calls, c), append(l.parts, part)
	l.work += part
}

func (l *load) reset() { l.calls, l.parts, l.work = l.calls[:0], l.parts[:0], 0 }

// shrinkTo counts only some of the work, of each part in proportion.
func (l *load) shrinkTo(work time.Duration) {
	all := l.work
	l.work = 0
	for i := range l.parts {
		l.parts[i] = scale(l.parts[i], work, all)
		l.work += l.parts[i]
	}
}

// comparison adds up an Imbalance.
type comparison struct {
	*Run
	Imbalance
	remedy Remedy
	shifts *Shifts
	blamed *Blame
	// These are sums over the comparisons: of the most, the median and the mean work, and by thread of its own.
	most, median, mean time.Duration
	totals             []time.Duration

	// joins marks the calls in which a thread has to do with another rank.
	joins  []bool
	loads  []load
	sorted []time.Duration
}

// Balance compares the ranks' work in each phase that has some of a suspect, and replays the run with a remedy. It fails only if ctx ends.
func (p *Replay) Balance(ctx context.Context, shifts *Shifts, s Suspect, remedy Remedy) (Imbalance, error) {
	r := p.run
	blame, err := r.Blame(ctx)
	if err != nil {
		return Imbalance{}, err
	}
	shifts.reset(r)
	c := &comparison{Run: r, remedy: remedy, shifts: shifts, blamed: blame, totals: make([]time.Duration, len(r.Threads)), joins: p.joins()}
	c.Imbalance = Imbalance{Blame: make([]float64, len(r.ranks)), Excess: make([]time.Duration, len(r.ranks))}
	ends := r.counterpartsOf(c.joinAfter(s.Places))
	for phase, threads := range r.phases {
		visits := r.findVisits(threads, s.Places, ends)
		if !slices.ContainsFunc(visits, visit.works) {
			continue
		}
		c.makeLoads(visits)
		if s.IsWhole(phase) {
			c.compareWhole(threads)
		} else {
			c.comparePasses(threads, visits)
		}
	}
	const nextToNone = 0.1
	c.Moves = c.most-c.mean > 2*(slices.Max(c.totals)-c.mean)
	c.Exclusive = !c.Moves && c.median.Seconds() < nextToNone*c.most.Seconds()
	c.Wall, err = p.play(ctx, shifts, nil)
	return c.Imbalance, err
}

func (c *comparison) addBlame(calls []Call) {
	for _, call := range calls {
		c.Imbalance.Blame[c.RankOf(call)] += c.blamed.Before[call]
	}
}

// makeLoads reuses the memory of the phase before.
func (c *comparison) makeLoads(threads []visit) {
	c.loads = slices.Grow(c.loads[:0], len(threads))[:len(threads)]
	for i := range threads {
		c.loads[i].thread = threads[i].thread
	}
}

func (c *comparison) compareWhole(threads []Thread) {
	for i := range c.loads {
		own := &c.loads[i]
		own.reset()
		for call := threads[own.thread].First; call < threads[own.thread].End; call++ {
			own.add(call, c.Work(call))
		}
		c.addBlame(own.calls)
	}
	c.compare()
}

func (c *comparison) compare() {
	loads := c.loads
	var total time.Duration
	c.sorted = c.sorted[:0]
	for _, own := range loads {
		total += own.work
		c.totals[own.thread] += own.work
		c.sorted = append(c.sorted, own.work)
	}
	slices.Sort(c.sorted)
	median, mean := c.sorted[(len(loads)-1)/2], total/time.Duration(len(loads))
	c.most += c.sorted[len(loads)-1]
	c.median += median
	c.mean += mean
	for i, own := range loads {
		c.Excess[c.Threads[own.thread].Rank] += max(0, own.work-mean)
		if c.remedy == Spread {
			c.adjust(&loads[i], mean-own.work)
		} else {
			c.adjust(&loads[i], min(own.work, median, mean)-own.work)
		}
	}
}

// adjust changes a load, each of its parts in proportion. A thread that hardly works gets its new work where it waited.
func (c *comparison) adjust(own *load, by time.Duration) {
	const mostGrowth = 10
	if by == 0 {
		return
	}
	weight, total := func(i int) time.Duration { return own.parts[i] }, own.work
	if by/mostGrowth >= total {
		weight, total = func(i int) time.Duration { return c.Waited(own.calls[i]) }, 0
		for i := range own.calls {
			total += weight(i)
		}
	}
	if total == 0 {
		c.shifts.addWork(c.Run, own.calls[len(own.calls)-1], by)
		return
	}
	for i, call := range own.calls {
		c.shifts.addWork(c.Run, call, scale(by, weight(i), total))
	}
}

// scale returns d times a fraction.
func scale(d, part, whole time.Duration) time.Duration {
	return time.Duration(float64(d) * float64(part) / float64(max(whole, 1)))
}
