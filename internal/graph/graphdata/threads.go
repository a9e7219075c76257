package graphdata

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Threads is a cursor on each thread of each rank, for causal.Replay.
type Threads struct {
	graph   *Graph
	waitOf  func(causal.Call) causal.Wait
	cursors []causal.Call // by thread: its next event
	ranks   []rankThreads
	// skips means that calls without a wait are left out.
	skips bool
	// A replay is serial, so the steps are worked out ahead of it, in parallel. hungry lists the threads that have used some.
	queues []stepQueue
	hungry []int
}

type stepQueue struct {
	steps    []causal.Step
	lengths  []int32 // of the calls
	isHungry bool
	// step and call are the next.
	step, call int
}

type rankThreads struct {
	first int // the index of its first thread
	// The rest is nil if the rank has one thread.
	index map[int]int // by the thread's number in the trace
	next  []int32     // for each event, the same thread's next one
}

// Threads returns cursors at the start of the run. waitOf says what each event's return waits for, on any goroutine.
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
	t.queues = make([]stepQueue, len(t.cursors))
	for thread := range t.queues {
		t.queues[thread].isHungry, t.hungry = true, append(t.hungry, thread)
	}
	return t
}

// WaitingCalls is Threads for a replay that only looks for cycles. It leaves out most events that wait for nothing.
func (g *Graph) WaitingCalls(waitOf func(causal.Call) causal.Wait) *Threads {
	t := g.Threads(waitOf)
	t.skips = true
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
func (t *Threads) NextCall(ctx context.Context, thread int, steps []causal.Step) ([]causal.Step, error) {
	q, cursor := &t.queues[thread], &t.cursors[thread]
	for q.call == len(q.lengths) {
		if cursor.Event == t.graph.ranks[cursor.Rank].events.Len() {
			return steps, nil
		}
		t.markHungry(thread)
		if err := pool.Each(ctx, len(t.hungry), t.feed); err != nil {
			return steps, err
		}
		t.hungry = t.hungry[:0]
	}
	t.markHungry(thread)
	for range q.lengths[q.call] {
		steps = append(steps, q.steps[q.step])
		q.step++
	}
	q.call++
	return steps, nil
}

func (t *Threads) markHungry(thread int) {
	if q := &t.queues[thread]; !q.isHungry {
		q.isHungry, t.hungry = true, append(t.hungry, thread)
	}
}

// feed fills the queue of the i-th hungry thread.
func (t *Threads) feed(i int) error {
	const stepsInAll, fewestSteps = 1 << 15, 8
	q, cursor := t.queues[t.hungry[i]], t.cursors[t.hungry[i]]
	q = stepQueue{steps: slices.Delete(q.steps, 0, q.step), lengths: slices.Delete(q.lengths, 0, q.call)}
	events, next := t.graph.ranks[cursor.Rank].events, t.ranks[cursor.Rank].next
	var flags []int64
	var room column.Run
	offset, enough := 0, max(fewestSteps, min(causal.Turn, stepsInAll/len(t.queues)))
	for first := len(q.steps); cursor.Event < events.Len() && (len(q.steps) < enough || len(q.steps) > first); {
		call, wait := cursor, t.waitOf(cursor)
		if cursor.Event++; next != nil {
			cursor.Event = int(next[call.Event])
		}
		isLast := cursor.Event == events.Len()
		if !isLast && cursor.Event >= offset+len(flags) {
			offset, flags = cursor.Event, store.Of(events).Events.Read(store.FieldFlags, cursor.Event, events.Len(), &room)
		}
		endsCall := isLast || flags[cursor.Event-offset]&store.ContinuesFlag == 0
		// A call's last event stays, since entering the call passes that.
		if wait.Calls > 0 || !t.skips || isLast || endsCall && len(q.steps) > first {
			// Filling a step in place is much faster than copying a fresh one.
			q.steps = append(q.steps, causal.Step{})
			step := &q.steps[len(q.steps)-1]
			step.Call, step.Wait = call, wait
		}
		if endsCall && len(q.steps) > first {
			q.lengths, first = append(q.lengths, int32(len(q.steps)-first)), len(q.steps)
		}
	}
	t.queues[t.hungry[i]], t.cursors[t.hungry[i]] = q, cursor
	return nil
}
