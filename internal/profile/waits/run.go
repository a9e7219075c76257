// Package waits measures where the ranks of a run wait for each other, what causes that, and what it costs.
//
// Measure turns a graph into a Run in four steps:
//
//  1. Each thread's events become calls, with an entry and a return.
//  2. The table of package causal says which entries each return needs.
//  3. If a return seems to precede an entry that it needs, the ranks' clocks are corrected.
//  4. A call has waited until the last entry that it needs. That call is the cause of its wait.
//
// The critical path, blame and replays are then worked out on request.
//
// A meeting is a collective that no rank leaves before all have entered it. Neither the critical path
// nor blame carries anything across one.
package waits

import (
	"context"
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/skew"
	"github.com/tracecomp/tracecomp/trace"
)

// Call numbers the calls of a run, by rank, then by thread, and then in program order.
type Call = int32

// None is no call.
const None Call = -1

// Run is the calls of a run on one clock. It is immutable and safe for concurrent use.
type Run struct {
	// Places are in the order of their first calls.
	Places  []Place
	Threads []Thread
	Clocks  Clocks

	graph *graphdata.Graph
	ranks []rank
	basis *Basis

	// These have a value for each call.
	entry, exit []time.Duration
	place       []int32
	thread      []int32
	cause       []Call
	kind        []Kind
	isMeeting   []bool
	firstNeed   []int32 // with one more at the end

	needs    []need // one for each event, in the order of the calls
	groups   groups
	meetings []int32 // their groups, in the order of the run
	order    func(context.Context) (schedule, error)
	blame    func(context.Context) (*Blame, error)
}

// Thread is the calls from First up to but without End.
type Thread struct {
	// Rank is an index into the trace's Ranks.
	Rank       int
	First, End Call
}

type rank struct {
	// firstThread is that of the rank's first event, which counts as its main thread.
	firstThread, endThread int
	callOf                 []Call        // by event
	threadIndex            map[int64]int // by the trace's number, while the calls are read
}

// HasClocks reports whether Measure can work on a trace. A graph file has only one time for each call.
func HasClocks(t *trace.Trace) bool { return t.HasTimes() && !t.IsGraph() }

// Measure finds every call's wait. It fails only if ctx ends.
// While someone holds the result, later calls share it. The graph alone does not keep it in memory.
func Measure(ctx context.Context, g *graphdata.Graph) (*Run, error) {
	earlier, _ := g.Measured().Load().(weak.Pointer[Run])
	if r := earlier.Value(); r != nil {
		return r, ctx.Err()
	}
	r, err := read(ctx, g)
	if err != nil {
		return nil, err
	}
	if err := r.measureWhole(ctx); err != nil {
		return nil, err
	}
	g.Measured().Store(weak.Make(r))
	return r, nil
}

// read takes steps 1 and 2.
func read(ctx context.Context, g *graphdata.Graph) (*Run, error) {
	r := &Run{graph: g}
	if err := r.readCalls(ctx); err != nil {
		return nil, err
	}
	return r, r.findNeeds(ctx)
}

// measureWhole takes the other steps, for a run that is one segment.
func (r *Run) measureWhole(ctx context.Context) error {
	survey, entry, exit := newSurvey(len(r.ranks), r.graph.Trace().Len()), r.entry, r.exit
	if err := survey.add(ctx, r); err != nil {
		return err
	}
	basis, err := survey.settle(ctx, func(corrections []skew.Correction) (evidence, error) {
		r.entry, r.exit = slices.Clone(entry), slices.Clone(exit)
		return r.examineWith(ctx, corrections)
	})
	if err != nil {
		return err
	}
	if basis.Clocks.Corrections == nil {
		r.entry, r.exit = entry, exit
		r.findLatest()
	}
	return r.finish(ctx, basis)
}

// finish takes step 4, once the clocks are as the basis has them.
func (r *Run) finish(ctx context.Context, basis *Basis) error {
	r.basis, r.Clocks = basis, basis.Clocks
	if err := r.findWaits(ctx); err != nil {
		return err
	}
	r.findMeetings()
	r.order, r.blame = untilSuccess(r.findSchedule), untilSuccess(r.findBlame)
	return nil
}

func (r *Run) findWaits(ctx context.Context) error {
	if err := r.settleUncertainNeeds(ctx); err != nil {
		return err
	}
	return r.findCauses(ctx)
}

// untilSuccess is sync.OnceValues, but tries again after a context has ended.
func untilSuccess[T any](compute func(context.Context) (T, error)) func(context.Context) (T, error) {
	var (
		mu     sync.Mutex
		result T
		done   bool
	)
	return func(ctx context.Context) (_ T, err error) {
		mu.Lock()
		defer mu.Unlock()
		if !done {
			result, err = compute(ctx)
			done = err == nil
		}
		return result, err
	}
}

func (r *Run) eachThread(ctx context.Context, task func(Thread)) error {
	return pool.Each(ctx, len(r.Threads), func(i int) error {
		task(r.Threads[i])
		return nil
	})
}

// Calls returns the number of calls.
func (r *Run) Calls() int { return len(r.entry) }

// CallOf returns the call of an event of the rank with an index.
func (r *Run) CallOf(rank, event int) Call { return r.ranks[rank].callOf[event] }

// ThreadsOf returns the threads of the rank with an index, its main thread first.
func (r *Run) ThreadsOf(rank int) []Thread {
	return r.Threads[r.ranks[rank].firstThread:r.ranks[rank].endThread]
}

// RankOf returns the index of a call's rank.
func (r *Run) RankOf(c Call) int { return r.Threads[r.thread[c]].Rank }

// PlaceOf returns a call's index into Places.
func (r *Run) PlaceOf(c Call) int { return int(r.place[c]) }

// Times returns a call's entry and return. MPI_Init is an instant at its return, and MPI_Finalize one at its entry.
func (r *Run) Times(c Call) (entry, exit time.Duration) { return r.entry[c], r.exit[c] }

// Work returns the time between the thread's previous call and this one.
func (r *Run) Work(c Call) time.Duration {
	if c == 0 || r.thread[c-1] != r.thread[c] {
		return 0
	}
	return r.entry[c] - r.exit[c-1]
}

// Cause returns the call that a call waited for and the kind of wait, or else None.
func (r *Run) Cause(c Call) (Call, Kind) { return r.cause[c], r.kind[c] }

// Waited returns how long a call waited, from its entry on.
func (r *Run) Waited(c Call) time.Duration { return r.waitEnd(c) - r.entry[c] }

func (r *Run) waitEnd(c Call) time.Duration {
	if r.cause[c] == None {
		return r.entry[c]
	}
	return min(r.entry[r.cause[c]], r.exit[c])
}

// Span returns when the first rank began and the last one ended.
func (r *Run) Span() (start, end time.Duration) { return r.spanOf(r.Threads) }

// RankSpan returns when the rank with an index began and ended.
func (r *Run) RankSpan(rank int) (start, end time.Duration) { return r.spanOf(r.ThreadsOf(rank)) }

func (r *Run) spanOf(threads []Thread) (start, end time.Duration) {
	if len(threads) == 0 {
		return 0, 0
	}
	start, end = r.entry[threads[0].First], r.exit[threads[0].First]
	for _, t := range threads {
		start, end = min(start, r.entry[t.First]), max(end, r.exit[t.End-1])
	}
	return start, end
}
