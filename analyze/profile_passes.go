package analyze

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/profile/measured"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// mostBins bounds the values that a profile has for the passes, and mostBusiest all those of Passes.Busiest.
const mostBins, mostBusiest = 10_000, 1 << 17

// Passes follows a run through its main loop, which is that of the outline.
type Passes struct {
	// Count is the number of passes, and In names the function that holds the loop, if the trace has whole stacks.
	Count int    `json:"count"`
	In    string `json:"in,omitempty"`
	// Wall is the ranks' mean time for each pass, and Wait their waiting together. Of more than 10,000 passes,
	// each value is the sum of several: value i begins with the pass after i × Count / 10,000, rounded up.
	Wall []time.Duration `json:"wall_ns"`
	Wait []time.Duration `json:"wait_ns"`
	// Spans has, for each value, when the first rank began its passes and the last one ended them. It is not in the JSON.
	Spans []Span `json:"-"`
	// Busiest has a row for each rank, or for several in a row if they are many. For each value, a row names
	// its rank with most work. It is not in the JSON.
	Busiest [][]RankWork `json:"-"`

	// imbalance is how much more work the busiest rank has than the mean.
	imbalance []time.Duration
	holder    string
}

// Span is a stretch of time on the corrected clock.
type Span struct{ Start, End time.Duration }

// RankWork is a rank's time outside MPI. Its Rank is -1 if none has any.
type RankWork struct {
	Rank int
	Work time.Duration
}

// Time returns that of all passes.
func (p *Passes) Time() (sum time.Duration) {
	for _, wall := range p.Wall {
		sum += wall
	}
	// If the ranks make different numbers of passes, one stretch of time may count in several.
	if len(p.Spans) > 0 {
		last := slices.MaxFunc(p.Spans, func(a, b Span) int { return cmp.Compare(a.End, b.End) })
		return min(sum, last.End-p.Spans[0].Start)
	}
	return sum
}

func (p *Passes) binOf(pass int) int { return min(pass-1, p.Count-1) * len(p.Wall) / p.Count }

// Before returns the number of passes that precede the value with an index.
func (p *Passes) Before(index int) int { return (index*p.Count + len(p.Wall) - 1) / len(p.Wall) }

// each returns the mean of a pass for each of some sums.
func (p *Passes) each(sums []time.Duration) []float64 {
	means := make([]float64, len(sums))
	for bin, sum := range sums {
		means[bin] = float64(sum) / float64(p.Before(bin+1)-p.Before(bin))
	}
	return means
}

// passWalk gives the calls of a run their passes.
type passWalk struct {
	*waits.Run
	ranks  []*trace.Rank
	loop   *outline.MainLoop
	labels *outline.Labels
}

// passCall is a call with the work before it. Its pass is 0 outside the main loop.
type passCall struct {
	*waits.Record
	call waits.Call
	pass int
	work time.Duration
	// setup is the work before it that precedes the main loop, and isSetup means that the call does too.
	setup   time.Duration
	isSetup bool
}

func (w *passWalk) callsOf(thread int, visit func(*passCall) bool) {
	t := w.Threads[thread]
	counter, c, exit, previous := w.loop.Counter(), passCall{isSetup: true}, w.At(t.First).Entry, 0
	for c.call = t.First; c.call < t.End; c.call++ {
		c.Record = w.At(c.call)
		c.pass = counter.Next(outline.StepOf(w.labels, w.ranks[t.Rank], int(c.Event)))
		c.work, c.setup = c.Entry-exit, 0
		// The work before a loop's first call is partly what precedes the loop. The pass gets as much as the others have.
		if tally := &w.Tallies[c.Tally]; c.pass > 0 && previous == 0 {
			c.work = min(c.work, (tally.Work-c.work)/time.Duration(max(1, tally.Calls-1)))
		}
		if c.isSetup && c.pass > 0 {
			c.setup, c.isSetup = c.Entry-exit-c.work, false
		} else if c.isSetup {
			c.setup = c.work
		}
		if exit, previous = c.Exit, c.pass; !visit(&c) {
			return
		}
	}
}

// passOf returns a call's pass, or 0.
func (w *passWalk) passOf(call waits.Call) (pass int) {
	w.callsOf(int(w.Tallies[w.At(call).Tally].Thread), func(c *passCall) bool {
		pass = c.pass
		return c.call < call
	})
	return pass
}

// binTotals is one bin of passes, on one thread or on all.
type binTotals struct {
	time, wait, work, mostWork time.Duration
	threads                    int
	Span
}

// add takes in the bin of another thread.
func (b *binTotals) add(other binTotals) {
	if other.threads == 0 {
		return
	}
	if b.threads == 0 {
		b.Span = other.Span
	}
	b.Span = Span{min(b.Start, other.Start), max(b.End, other.End)}
	b.time, b.wait, b.work = b.time+other.time, b.wait+other.wait, b.work+other.work
	b.mostWork, b.threads = max(b.mostWork, other.work), b.threads+other.threads
}

// followPasses adds up the passes of the main loop, and what precedes them.
func (p *profiler) followPasses(ctx context.Context, found *measured.Run) error {
	loop := found.MainLoop
	if loop == nil {
		return nil
	}
	p.passes = &passWalk{Run: p.run, ranks: p.trace.Ranks(), loop: loop, labels: found.Labels}
	n := min(loop.MostPasses, mostBins)
	p.Passes = &Passes{Count: loop.MostPasses, Wall: make([]time.Duration, n), Wait: make([]time.Duration, n), imbalance: make([]time.Duration, n)}
	for range min(len(p.passes.ranks), mostBusiest/max(n, 1)) {
		p.Passes.Busiest = append(p.Passes.Busiest, slices.Repeat([]RankWork{{Rank: -1}}, n))
	}
	if found.Holder != nil {
		p.Passes.In, p.Passes.holder = found.Holder[0].String(), found.Holder[0].Function
	}
	return p.addUpPasses(ctx)
}

func (p *profiler) addUpPasses(ctx context.Context) error {
	var mu sync.Mutex
	bins, start := make([]binTotals, len(p.Passes.Wall)), time.Duration(0)
	p.setup = make([]Costs, len(p.run.Tallies))
	origin, _ := p.run.Span()
	err := pool.EachWith(ctx, len(p.run.Threads), func(own *[]binTotals, thread int) error {
		*own = append((*own)[:0], make([]binTotals, len(bins))...)
		begins := p.addThread(thread, *own)
		mu.Lock()
		defer mu.Unlock()
		index := p.run.Threads[thread].Rank
		rank, busiest := p.passes.ranks[index].Number(), p.Passes.Busiest[index*len(p.Passes.Busiest)/len(p.passes.ranks)]
		for i, b := range *own {
			bins[i].add(b)
			if most := &busiest[i]; b.work > most.Work || b.work == most.Work && rank < most.Rank {
				*most = RankWork{rank, b.work}
			}
		}
		if (*own)[0].threads > 0 {
			start += begins - origin
		}
		return nil
	})
	for i, b := range bins {
		threads := time.Duration(max(1, b.threads))
		p.Passes.Wall[i], p.Passes.Wait[i], p.Passes.imbalance[i] = b.time/threads, b.wait, b.mostWork-b.work/threads
		p.Passes.Spans = append(p.Passes.Spans, b.Span)
	}
	p.Setup = start / time.Duration(max(1, bins[0].threads))
	return err
}

// addThread returns when the thread's first pass begins. One that never enters the loop has no set-up either.
func (p *profiler) addThread(thread int, bins []binTotals) (begins time.Duration) {
	var setup []int32
	pass, bin := 0, &bins[0]
	p.passes.callsOf(thread, func(c *passCall) bool {
		if own := &p.setup[c.Tally]; c.isSetup || c.setup > 0 {
			if own.Calls++; own.Calls == 1 {
				setup = append(setup, c.Tally)
			}
			if own.Work += c.setup; c.isSetup {
				own.Time += c.Exit - c.Entry
			}
		}
		if c.pass == 0 {
			return true
		}
		if pass == 0 {
			begins = c.Entry - c.work
		}
		if c.pass != pass {
			pass, bin = c.pass, &bins[p.Passes.binOf(c.pass)]
		}
		if bin.End = c.Exit; bin.threads == 0 {
			bin.Start = c.Entry - c.work
		}
		bin.time, bin.wait, bin.work, bin.threads = bin.time+c.work+c.Exit-c.Entry, bin.wait+c.Wait, bin.work+c.work, 1
		return true
	})
	for i := 0; pass == 0 && i < len(setup); i++ {
		p.setup[setup[i]] = Costs{}
	}
	return begins
}

// isInSetup reports whether most of one of a group's costs lies before the main loop.
func (p *profiler) isInSetup(g *group, cost func(*Costs) time.Duration) bool {
	if p.setup == nil || p.beginsLate() {
		return false
	}
	var sum time.Duration
	for _, id := range p.talliesAt(g) {
		sum += cost(&p.setup[id])
	}
	return 2*sum > cost(&g.Costs)
}

func (p *profiler) beginsLate() bool {
	return slices.ContainsFunc(p.trace.Ranks(), func(r *trace.Rank) bool { return r.Len() > 0 && r.Offset() > 0 })
}
