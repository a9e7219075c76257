package graphdata

import (
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// Threads is a cursor on each thread of each rank, for causal.Replay.
type Threads struct {
	graph   *Graph
	waitOf  func(causal.Call) causal.Wait
	cursors []causal.Call // by thread: its next event
	ranks   []rankThreads
}

type rankThreads struct {
	first int // the index of its first thread
	// The rest is nil if the rank has one thread.
	index map[int]int // by the thread's number in the trace
	next  []int32     // for each event, the same thread's next one
}

// Threads returns cursors at the start of the run. waitOf says what each event's return waits for.
func (g *Graph) Threads(waitOf func(causal.Call) causal.Wait) *Threads {
	t := &Threads{graph: g, waitOf: waitOf, ranks: make([]rankThreads, len(g.ranks))}
	for rank, events := range g.trace.Ranks() {
		t.ranks[rank].first = len(t.cursors)
		if events.Threaded() {
			t.splitByThread(rank, events)
		} else {
			t.cursors = append(t.cursors, causal.Call{Rank: rank})
		}
	}
	return t
}

func (t *Threads) splitByThread(rank int, events *trace.Rank) {
	r := &t.ranks[rank]
	r.index, r.next = map[int]int{}, make([]int32, events.Len())
	for i := events.Len() - 1; i >= 0; i-- {
		thread, known := r.index[events.Thread(i)]
		if !known {
			thread = len(t.cursors)
			r.index[events.Thread(i)] = thread
			t.cursors = append(t.cursors, causal.Call{Rank: rank, Event: events.Len()})
		}
		r.next[i] = int32(t.cursors[thread].Event)
		t.cursors[thread].Event = i
	}
}

// Threads returns the number of threads on all ranks.
func (t *Threads) Threads() int { return len(t.cursors) }

// ThreadOf returns the thread that makes a call.
func (t *Threads) ThreadOf(call causal.Call) int {
	r := &t.ranks[call.Rank]
	if r.index == nil {
		return r.first
	}
	return r.index[t.graph.ranks[call.Rank].events.Thread(call.Event)]
}

// Member returns the call of the member at a place of a group.
func (t *Threads) Member(group, place int) causal.Call { return t.graph.Member(group, place) }

// NextCall appends a step for each event of a thread's next call.
func (t *Threads) NextCall(thread int, steps []causal.Step) []causal.Step {
	cursor := &t.cursors[thread]
	events, next := t.graph.ranks[cursor.Rank].events, t.ranks[cursor.Rank].next
	for first := cursor.Event; cursor.Event < events.Len() && (cursor.Event == first || events.Continues(cursor.Event)); {
		// Filling a step in place is much faster than copying a fresh one.
		steps = append(steps, causal.Step{})
		step := &steps[len(steps)-1]
		step.Call, step.Wait = *cursor, t.waitOf(*cursor)
		if next == nil {
			cursor.Event++
		} else {
			cursor.Event = int(next[cursor.Event])
		}
	}
	return steps
}
