// Package calls presents a rank's events as the calls of each thread, one after the other in time.
package calls

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// Call is one call of a function.
type Call struct {
	// Events are indexes in the rank.
	Events     []int
	Start, End time.Duration
}

// Thread is one thread of a rank.
type Thread struct {
	Rank   *trace.Rank
	Number int
	// events is nil if the thread has all of the rank's.
	events []int32
}

// Threads returns a rank's threads, ordered by number.
func Threads(r *trace.Rank) []Thread {
	if !r.Threaded() {
		return []Thread{{Rank: r}}
	}
	events := map[int][]int32{}
	for i := range r.Len() {
		events[r.Thread(i)] = append(events[r.Thread(i)], int32(i))
	}
	var threads []Thread
	for _, number := range slices.Sorted(maps.Keys(events)) {
		threads = append(threads, Thread{Rank: r, Number: number, events: events[number]})
	}
	return threads
}

// Calls yields the thread's calls, and reuses the value. A call that seems to start before the last one ended
// starts at that end. If the trace has no clocks, a step of logical time counts as a microsecond.
func (t *Thread) Calls(g *graph.Graph) iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		c, begun, timed := new(Call), false, g.Trace().HasTimes()
		finish := func() bool {
			start, end := t.Rank.Times(c.Events[0])
			if !timed {
				start, end = t.logicalTimes(g, c)
			}
			if begun {
				start = max(start, c.End)
			}
			c.Start, c.End = start, max(start, end)
			begun = true
			return yield(c)
		}
		for event := range t.each {
			if len(c.Events) > 0 && !t.Rank.Continues(event) {
				if !finish() {
					return
				}
				c.Events = c.Events[:0]
			}
			c.Events = append(c.Events, event)
		}
		if len(c.Events) > 0 {
			finish()
		}
	}
}

func (t *Thread) each(yield func(event int) bool) {
	if t.events == nil {
		for event := 0; event < t.Rank.Len() && yield(event); event++ {
		}
		return
	}
	for _, event := range t.events {
		if !yield(int(event)) {
			return
		}
	}
}

// logicalTimes finds c.End still at the end of the call before.
func (t *Thread) logicalTimes(g *graph.Graph, c *Call) (start, end time.Duration) {
	const local, communicating = 10 * time.Nanosecond, time.Microsecond / 2
	start, end = c.End, c.End+local
	first := true
	for _, event := range c.Events {
		vertex, is := g.VertexAt(t.Rank.Number(), event)
		if !is {
			continue
		}
		at := time.Duration(g.LogicalTime(vertex)) * time.Microsecond
		if first && g.Kind(vertex) != trace.Recv {
			start = at
		}
		end, first = max(end, at+communicating), false
	}
	return start, end
}
