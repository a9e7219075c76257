// Package timeline puts a run's calls on one time axis, and chooses those that a report has room for.
package timeline

import (
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// clock says when each call ran, and what it waited for. Its methods are those of waits.Run.
type clock interface {
	CallOf(rank, event int) waits.Call
	At(c waits.Call) *waits.Record
	CriticalPath(yield func(waits.Piece) bool)
}

// Run is the calls of a run, with a row for each thread.
type Run struct {
	// Start and End bound the calls. Where a call never returned, End leaves room to show that.
	Start, End time.Duration
	// Skew is the most by which a rank's own clock differs from the axis.
	Skew time.Duration

	clock
	measured  *waits.Run // or nil
	graph     *graph.Graph
	ranks     []*trace.Rank
	rankIndex map[int]int // by number
	rows      []waits.Thread
}

// Of uses the clock of a measured run or, if that is nil, the trace's own times or logical time.
func Of(g *graph.Graph, measured *waits.Run) *Run {
	r := &Run{measured: measured, graph: g, ranks: g.Trace().Ranks(), rankIndex: map[int]int{}}
	for i, rank := range r.ranks {
		r.rankIndex[rank.Number()] = i
	}
	if measured == nil {
		r.clock, r.rows = orderedClock(g)
		r.measureSpan()
		return r
	}
	r.clock, r.rows = measured, measured.Threads
	r.measureSpan()
	for _, c := range measured.Clocks.Corrections {
		r.Skew = max(r.Skew, (c.Apply(r.Start) - r.Start).Abs(), (c.Apply(r.End) - r.End).Abs())
	}
	return r
}

func (r *Run) measureSpan() {
	for i, row := range r.rows {
		if i == 0 {
			r.Start, r.End = r.entry(row.First), r.exit(row.First)
		}
		r.Start, r.End = min(r.Start, r.entry(row.First)), max(r.End, r.exit(row.End-1))
	}
	r.End = max(r.End, r.Start+time.Microsecond)
	if slices.ContainsFunc(r.ranks, func(rank *trace.Rank) bool { return rank.HasStatus(trace.Blocked) }) {
		// Up to the end of the job, a hang of hours would leave nothing to see of the run.
		r.End += (r.End - r.Start) / 6
	}
}

func (r *Run) entry(c waits.Call) time.Duration { return r.At(c).Entry }
func (r *Run) exit(c waits.Call) time.Duration  { return r.At(c).Exit }

// eventsOf yields those of a call of the rank with an index.
func (r *Run) eventsOf(rank int, c waits.Call) iter.Seq[int] {
	return func(yield func(int) bool) {
		event := int(r.At(c).Event)
		for event < r.ranks[rank].Len() && r.CallOf(rank, event) == c && yield(event) {
			event++
		}
	}
}

func (r *Run) callOf(event graph.Call) waits.Call {
	return r.CallOf(r.rankIndex[event.Rank], event.Event)
}

func (r *Run) rowOf(c waits.Call) int {
	return sort.Search(len(r.rows), func(i int) bool { return r.rows[i].End > c })
}

// during returns the calls of a row that overlap a stretch.
func (r *Run) during(row waits.Thread, s Stretch) waits.Thread {
	search := func(reached func(waits.Call) bool) waits.Call {
		return row.First + sort.Search(row.End-row.First, func(i int) bool { return reached(row.First + i) })
	}
	first, end := search(func(c waits.Call) bool { return r.exit(c) >= s.From }), search(func(c waits.Call) bool { return r.entry(c) > s.Until })
	return waits.Thread{Rank: row.Rank, First: first, End: end}
}

// Entered returns the call of a function that a rank entered at a time.
func (r *Run) Entered(rank int, function string, at time.Duration) (graph.Call, bool) {
	for _, row := range r.rows {
		events := r.ranks[row.Rank]
		if events.Number() != rank {
			continue
		}
		calls := r.during(row, Stretch{at, at})
		for c := calls.First; c < calls.End; c++ {
			if x := r.At(c); x.Entry == at && events.Function(int(x.Event)).Name == function {
				return graph.Call{Rank: rank, Event: int(x.Event)}, true
			}
		}
	}
	return graph.Call{}, false
}

// Duration returns how long the call of an event took, on the rank with an index.
func (r *Run) Duration(rank, event int) time.Duration {
	x := r.At(r.CallOf(rank, event))
	return x.Exit - x.Entry
}

// partnerOf returns the other end of an event's message.
func (r *Run) partnerOf(rank *trace.Rank, event int) (graph.Call, bool) {
	if kind := rank.Kind(event); kind != trace.Send && kind != trace.Recv {
		return graph.Call{}, false
	}
	vertex, found := r.graph.VertexAt(rank.Number(), event)
	if found {
		vertex, found = r.graph.Partner(vertex)
	}
	if !found {
		return graph.Call{}, false
	}
	other, index := r.graph.Locate(vertex)
	return graph.Call{Rank: other.Number(), Event: index}, true
}
