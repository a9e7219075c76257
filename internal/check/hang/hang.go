// Package hang says who waits for whom at the end of a run that never finished, and why.
package hang

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Call is a call that never returned, at its first event.
type Call struct {
	diagnose.Call
	// Deadlocked means that no rank which can still go on could release it.
	Deadlocked bool
	// InCycle means that it is in one of the cycles that are reported.
	InCycle bool

	events []int
	// chooses means that any one of the events would let the thread go on. So it is in MPI_Waitany, and in a loop of several polls.
	chooses bool
	waits   []wait // of the events that wait for some rank
	// hasMet means that the other end of one of its events is there.
	hasMet bool
	unmet  int // how many more of its waits must be met to release it
}

// wait is an operation that a call waits for, at its start, and the ranks that this needs.
type wait struct {
	start diagnose.Call
	event int // of the blocked call
	*need
}

// Pair is a send and the receive that it met, which never completed.
type Pair struct{ Send, Receive diagnose.Call }

// Hang is the end of a run.
type Hang struct {
	// Calls are ordered by rank and event.
	Calls []*Call
	// Pairs are the messages that were under way.
	Pairs []Pair

	graph *graphdata.Graph
	trace *trace.Trace
	ranks map[int]*rank // those that have blocked calls

	met map[diagnose.Call]bool // the starts of the operations in Pairs
	// probed has the matched probe of each send whose receive has not begun.
	probed map[diagnose.Call]diagnose.Call
	held   map[*epoch.Queue][]diagnose.Call
	loose  looseEnds
	shared map[needKey]*need
	// jointOf has the groups of the blocked calls that are collective without a vertex.
	jointOf map[diagnose.Call]*joint.Group
	// unstarted has the persistent requests that were never started, once one is looked for.
	unstarted map[envelope]diagnose.Call
}

// rank is one that has blocked calls.
type rank struct {
	calls []*Call
	// allBlocked means that it has no other thread.
	allBlocked bool
}

// Examine finds the blocked calls and what they wait for. It fails only if ctx ends.
func Examine(ctx context.Context, g *graphdata.Graph) (*Hang, error) {
	h := &Hang{graph: g, trace: g.Trace(), ranks: map[int]*rank{}, shared: map[needKey]*need{}, held: map[*epoch.Queue][]diagnose.Call{}}
	ranks := make([]*rank, len(h.trace.Ranks()))
	err := pool.Each(ctx, len(ranks), func(i int) error {
		r := h.trace.Ranks()[i]
		ranks[i] = findBlockedCalls(r, diagnose.NotesOf(h.trace, r.Number(), trace.NoteThreads))
		return nil
	})
	for i, r := range ranks {
		if r != nil {
			h.ranks[h.trace.Ranks()[i].Number()] = r
			h.Calls = append(h.Calls, r.calls...)
		}
	}
	if err != nil || len(h.Calls) == 0 {
		return h, err
	}
	h.matchOpenEnds()
	h.findJointGroups()
	for _, c := range h.Calls {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		h.findWaits(c)
	}
	h.markDeadlocked()
	return h, nil
}

// findBlockedCalls takes the notes that count the rank's threads, of which some may have no events.
func findBlockedCalls(r *trace.Rank, threads []trace.Note) *rank {
	if !r.HasStatus(trace.Blocked) {
		return nil
	}
	var calls []*Call
	callOf := map[int]*Call{} // by thread, and nil for one that is not blocked
	for i := range r.Len() {
		isBlocked := r.Status(i) == trace.Blocked
		if !isBlocked && !r.Threaded() {
			continue
		}
		// A thread hangs in one call, however many rows that has.
		c := callOf[r.Thread(i)]
		if isBlocked && c == nil {
			c = &Call{Call: diagnose.Call{Rank: r, Event: i}}
			calls = append(calls, c)
		}
		if isBlocked {
			c.events = append(c.events, i)
			isOtherPoll := r.Function(i).NonBlocking && (r.Function(i) != c.Function() || r.Site(i) != r.Site(c.Event) || r.Function(i).Class == trace.ClassProbe)
			c.chooses = c.chooses || r.Function(i).Chooses || i != c.Event && isOtherPoll
		}
		callOf[r.Thread(i)] = c
	}
	if calls == nil {
		return nil
	}
	hasUnseenThread := slices.ContainsFunc(threads, func(n trace.Note) bool { return n.Count > len(calls) })
	return &rank{calls, len(calls) == len(callOf) && !hasUnseenThread}
}

// Waiting reports whether the run stands still: some calls wait for other ranks, and none is about to return.
func (h *Hang) Waiting() bool {
	someWait := false
	for _, c := range h.Calls {
		if c.canReturn() {
			return false
		}
		someWait = someWait || len(c.waits) > 0
	}
	return someWait
}

// canReturn reports whether all that a call needs has begun.
func (c *Call) canReturn() bool { return c.hasMet && (len(c.waits) == 0 || c.chooses) }

// endIsUnknown reports whether a rank may have done more than the trace shows.
func endIsUnknown(r *trace.Rank) bool {
	if r == nil || r.Len() == 0 {
		return true
	}
	omitted := store.Of(r).Omitted
	return omitted != nil && omitted.After.Events > 0
}

func (h *Hang) hasFinished(number int) bool {
	r := h.trace.Rank(number)
	return !endIsUnknown(r) && diagnose.HasFinished(r)
}
