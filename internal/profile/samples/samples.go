// Package samples says which code a run's work is, by the samples that its threads took between their calls.
package samples

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Share is the time that one thread spent in one stack, in the work before the calls of one tally.
type Share struct {
	// Tally is that of the main thread's next call, or InCall if that thread was in one.
	Tally  int32
	Thread int
	Stack  string
	// Code is the frame that names the stack.
	Code  trace.Frame
	Time  time.Duration
	Count int // of samples
	// Call is the one that follows the first of them.
	Call waits.Call

	// weight is Time without the delays that cannot have arisen in the work.
	cpu, weight time.Duration
}

func (s *Share) add(other Share) {
	s.Time, s.Count, s.cpu, s.weight = s.Time+other.Time, s.Count+other.Count, s.cpu+other.cpu, s.weight+other.weight
}

// InCall is the Tally of what a rank's threads run while its main thread is in MPI.
const InCall = -1

// Rank is what one rank's samples show.
type Rank struct {
	// Shares leave out the time in which a thread idled in OpenMP.
	Shares []Share
	// Asleep has, by tally, the main thread's work that no sample stands for. Chance can make that negative.
	Asleep  map[int32]time.Duration
	Threads int
}

// Attribute returns a Rank for each of the trace's. Unless part is nil, it takes only the samples before and in some
// of the calls of each rank's main thread. It fails only if ctx ends.
func Attribute(ctx context.Context, t *trace.Trace, run *waits.Run, part func(main waits.Thread) waits.Thread) ([]Rank, error) {
	ranks := make([]Rank, len(t.Ranks()))
	return ranks, pool.Each(ctx, len(ranks), func(rank int) error {
		if t.Ranks()[rank].HasSamples() && len(run.ThreadsOf(rank)) > 0 {
			kept := run.ThreadsOf(rank)[0]
			if part != nil {
				kept = part(kept)
			}
			ranks[rank] = collect(t.Ranks()[rank], run, rank, kept)
			ranks[rank].fit(run, rank)
			ranks[rank].name(t)
		}
		return nil
	})
}

// collect adds up the samples from the return of MPI_Init to the entry of MPI_Finalize.
func collect(events *trace.Rank, run *waits.Run, rank int, kept waits.Thread) (r Rank) {
	main, threads, index := run.ThreadsOf(rank)[0], map[int]bool{0: true}, map[Share]int{}
	for s := range events.Samples() {
		threads[s.Thread] = true
		if run.Clocks.Corrections != nil {
			s.Time = run.Clocks.Corrections[rank].Apply(s.Time)
		}
		next := main.First + sort.Search(main.End-main.First, func(i int) bool { return run.At(main.First+i).Exit > s.Time })
		if s.CPU == 0 || next == main.First || next < kept.First || next >= kept.End {
			continue
		}
		key, ownDelay := Share{Tally: InCall, Thread: s.Thread, Stack: s.Stack}, s.Delay
		if call := run.At(next); s.Time < call.Entry {
			key.Tally, ownDelay = call.Tally, min(s.Delay, s.Time-run.At(next-1).Exit)
		}
		at, known := index[key]
		if !known {
			at, index[key], r.Shares = len(r.Shares), len(r.Shares), append(r.Shares, key)
			r.Shares[at].Call = next
		}
		share := &r.Shares[at]
		share.add(Share{Time: s.CPU + s.Delay, Count: 1, cpu: s.CPU, weight: s.CPU + ownDelay})
	}
	r.Threads = len(threads)
	return r
}

// fit shares out a thread's time before a tally by weight. A delay may have arisen in the call before, so the work limits it.
func (r *Rank) fit(run *waits.Run, rank int) {
	// With fewer samples, chance decides whether they stand for more than the work, and cutting them would lose time overall.
	const enough = 8
	// Work that exceeds the samples of a lone thread by no more than chance does was not spent asleep. It is the better measure.
	const deviations = 3
	totals := map[Share]Share{}
	for _, s := range r.Shares {
		key := Share{Tally: s.Tally, Thread: s.Thread}
		sum := totals[key]
		sum.add(s)
		totals[key] = sum
	}
	r.Asleep = map[int32]time.Duration{}
	for _, id := range run.TalliesOf(rank) {
		if t := &run.Tallies[id]; run.Threads[t.Thread] == run.ThreadsOf(rank)[0] {
			r.Asleep[id] = t.Work
		}
	}
	for i := range r.Shares {
		s := &r.Shares[i]
		if s.Tally == InCall {
			continue
		}
		total := totals[Share{Tally: s.Tally, Thread: s.Thread}]
		work, sum := run.Tallies[s.Tally].Work, total.Time
		switch chance := float64(sum) * deviations / math.Sqrt(float64(total.Count)); {
		case total.Count < enough:
			sum = min(sum, max(work, total.cpu))
		case sum > work, s.Thread == 0 && r.Threads == 1 && float64(work-sum) < chance:
			sum = work
		}
		s.Time = time.Duration(float64(sum) * float64(s.weight) / float64(total.weight))
		if s.Thread == 0 {
			r.Asleep[s.Tally] -= s.Time
		}
	}
}

// name gives each share its code, and drops the idle ones.
func (r *Rank) name(t *trace.Trace) {
	codes, busy := map[string]*trace.Frame{}, r.Shares[:0]
	for _, s := range r.Shares {
		code, known := codes[s.Stack]
		if !known && !isIdle(t.Frames(s.Stack)) {
			code = new(codeOf(t.Frames(s.Stack)))
		}
		if codes[s.Stack] = code; code != nil {
			s.Code = *code
			busy = append(busy, s)
		}
	}
	r.Shares = busy
}

// Lines has the time of each line of code.
type Lines map[trace.Frame]time.Duration

// Functions returns the time of each function, under its line with the most. They are ordered by time, the most first.
func (lines Lines) Functions() ([]trace.Frame, Lines) {
	byScope, functions := map[trace.Frame]trace.Frame{}, Lines{}
	for _, line := range lines.sorted() {
		if _, known := byScope[line.Scope()]; !known {
			byScope[line.Scope()] = line
		}
		functions[byScope[line.Scope()]] += lines[line]
	}
	return functions.sorted(), functions
}

// Hottest returns the line of a function that has the most time. The function must have one.
func (lines Lines) Hottest(function trace.Frame) trace.Frame {
	sorted := lines.sorted()
	return sorted[slices.IndexFunc(sorted, func(f trace.Frame) bool { return f.Scope() == function })]
}

func (lines Lines) sorted() []trace.Frame {
	return slices.SortedFunc(maps.Keys(lines), func(a, b trace.Frame) int {
		return cmp.Or(cmp.Compare(lines[b], lines[a]), cmp.Compare(a.Function, b.Function), cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Module, b.Module))
	})
}
