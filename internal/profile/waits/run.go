// Package waits measures where the ranks of a run wait for each other, what causes that, and what it costs.
//
// Measure turns a graph into a Run in four steps:
//
//  1. Each thread's events become calls, with an entry and a return.
//  2. The table of package causal says which entries each return needs.
//  3. If a return seems to precede an entry that it needs, the ranks' clocks are corrected.
//  4. A call has waited until the last entry that it needs. That call is the cause of its wait.
//
// The critical path, blame and replays are then worked out on request. Survey takes the same steps, but keeps only totals.
//
// A meeting is a collective that no rank leaves before all have entered it, and a phase lasts from one to the next.
// Neither the critical path nor blame carries anything across a meeting.
package waits

import (
	"math"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Call numbers the calls of a run, by rank, then by thread, and then in program order.
// A thread has room for as many as it has events, so there are gaps between the threads.
type Call = int

// None is no call.
const None Call = -1

// TinyBytes is the size up to which a message or a collective costs only its latency. Such a message is eager in any library.
const TinyBytes = 256

// never is before every time, and forever after.
const never, forever = time.Duration(math.MinInt64), time.Duration(math.MaxInt64)

// Run is the calls of a run on one clock. It is immutable and safe for concurrent use.
type Run struct {
	// Places are in the order of their first calls.
	Places  []Place
	Threads []Thread
	Tallies []Tally
	Clocks  Clocks
	// LargestEager is the size of the largest send that ended before its receive was posted, or negative.
	LargestEager int64

	graph *graphdata.Graph
	ranks []rank
	calls *spool.Column[Record]
	// callOf has each event's call, counted from the first of its rank.
	callOf *spool.Column[int32]
	// lastToMeet has the member that is entered last, for each of the meetings.
	lastToMeet *spool.Column[Call]
	meetings   int
	needs      storedNeeds
	// forModel means that the needs of messages and collectives are not stored.
	forModel bool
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
	before                 int // the events of the lower ranks
	tallies                []int32
	waits                  [Kinds]time.Duration
}

// Tally is the totals of one thread's calls at one place.
type Tally struct {
	// Thread and Place are indexes into those of the run.
	Thread, Place int32
	Calls         int
	// Bytes is what the calls sent, received, read, wrote or gave to collectives.
	Bytes int64
	// Work is the time before the calls, and Longest that of the longest call.
	Time, Work, Longest time.Duration
}

// Record is what a Run has of a call.
type Record struct {
	// MPI_Init is an instant at its return, and MPI_Finalize one at its entry.
	Entry, Exit time.Duration
	// Wait is how long the call waited, from its entry on.
	Wait time.Duration
	// Tally is an index into Tallies, and Event that of the call's first event on its rank.
	Tally, Event int32
	// bits has the marks, then the kind of wait, and then the cause plus one.
	bits uint64
}

// The marks of a call.
const (
	isFirst   = 1 << iota // of its thread
	isMeeting             // it is the thread's part in one
	isFailed              // it is a poll that failed
	isActive              // it shows that the thread was not just waiting for its polls to succeed
	isJoin                // it needs another rank, or is in a collective with one
	isCollective
	hasNeeds

	kindShift, causeShift = 8, 16
)

func (x *Record) is(mark uint64) bool { return x.bits&mark != 0 }

// Cause returns the call that was waited for, or None.
func (x *Record) Cause() Call { return Call(x.bits>>causeShift) - 1 }

// Kind returns the kind of wait.
func (x *Record) Kind() Kind { return Kind(x.bits >> kindShift) }

// setCause replaces the cause and the kind of wait, and keeps the marks.
func (x *Record) setCause(cause Call, kind Kind) {
	x.bits = x.bits&(1<<kindShift-1) | uint64(kind)<<kindShift | uint64(cause+1)<<causeShift
}

func (x *Record) waitEnd() time.Duration { return x.Entry + x.Wait }

// HasClocks reports whether Measure can work on a trace. A graph file has only one time for each call.
func HasClocks(t *trace.Trace) bool { return t.HasTimes() && !t.IsGraph() }

// At returns a call's record. Do not modify it.
func (r *Run) At(c Call) *Record { return r.calls.At(c) }

// CallOf returns the call of an event of the rank with an index.
func (r *Run) CallOf(rank, event int) Call {
	before := r.ranks[rank].before
	return before + int(*r.callOf.At(before + event))
}

// ThreadsOf returns the threads of the rank with an index, its main thread first.
func (r *Run) ThreadsOf(rank int) []Thread {
	return r.Threads[r.ranks[rank].firstThread:r.ranks[rank].endThread]
}

// TalliesOf returns the indexes of a rank's Tallies, in the order of their first calls.
func (r *Run) TalliesOf(rank int) []int32 { return r.ranks[rank].tallies }

// WaitsOf returns how long the rank with an index waited, by kind.
func (r *Run) WaitsOf(rank int) [Kinds]time.Duration { return r.ranks[rank].waits }

// Phases returns the number of phases.
func (r *Run) Phases() int { return r.meetings + 1 }

// threadOf finds a call's thread without loading its page.
func (r *Run) threadOf(c Call) int {
	thread := 0
	for n := len(r.Threads); n > 1; n -= n / 2 {
		if r.Threads[thread+n/2].First <= c {
			thread += n / 2
		}
	}
	return thread
}

// Work returns the time between the thread's previous call and this one.
func (r *Run) Work(c Call) time.Duration {
	x := r.calls.At(c)
	if x.is(isFirst) {
		return 0
	}
	return x.Entry - r.calls.At(c-1).Exit
}

// Span returns when the first rank began and the last one ended.
func (r *Run) Span() (start, end time.Duration) { return r.spanOf(r.Threads) }

// RankSpan returns when the rank with an index began and ended.
func (r *Run) RankSpan(rank int) (start, end time.Duration) { return r.spanOf(r.ThreadsOf(rank)) }

func (r *Run) spanOf(threads []Thread) (start, end time.Duration) {
	if len(threads) == 0 {
		return 0, 0
	}
	start, end = forever, never
	for _, t := range threads {
		start, end = min(start, r.At(t.First).Entry), max(end, r.At(t.End-1).Exit)
	}
	return start, end
}

// indexOf returns an event's index in a column by event.
func indexOf(events *trace.Rank, event int) int { return store.Of(events).Before + event }
