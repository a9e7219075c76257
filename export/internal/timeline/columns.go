package timeline

import (
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Column is one value of each held event.
type Column struct {
	Name string `json:"name"`
	// InSteps means that the page gets the steps from each value to the next, which are small and repeat.
	InSteps bool `json:"inSteps"`
	// Wide means that a value may need more than 32 bits.
	Wide bool `json:"wide"`
	// Of gives the value of the event with an index.
	Of func(i int) int64 `json:"-"`
}

// Columns returns what the page knows of each held event. Values are mostly relative to something near.
func (h *Held) Columns() []Column {
	return []Column{
		{Name: "position", InSteps: true, Wide: true, Of: func(i int) int64 { return int64(h.Events[i].Rank.Offset() + h.Events[i].Index) }},
		{Name: "call", InSteps: true, Of: func(i int) int64 { return int64(h.Events[i].call - h.Rows[h.rowOf(h.Events[i].call)].gap) }},
		{Name: "kind", Of: func(i int) int64 { return int64(h.Events[i].Rank.Kind(h.Events[i].Index)) }},
		{Name: "status", Of: func(i int) int64 { return int64(h.Events[i].Rank.Status(h.Events[i].Index)) }},
		{Name: "repeat", Of: func(i int) int64 { return int64(h.Events[i].Rank.Repeat(h.Events[i].Index)) }},
		{Name: "comm", Of: func(i int) int64 { return int64(h.Events[i].Rank.Comm(h.Events[i].Index)) }},
		{Name: "tag", Of: func(i int) int64 { return int64(h.Events[i].Rank.Tag(h.Events[i].Index)) }},
		{Name: "peer", Of: h.peer},
		{Name: "bytes", Wide: true, Of: h.bytes},
		{Name: "partner", Of: h.partner},
		{Name: "gap", Wide: true, Of: h.ofCall(h.gap)},
		{Name: "duration", Wide: true, Of: h.ofCall(func(i int) int64 { return int64(h.exit(h.Events[i].call) - h.entry(h.Events[i].call)) })},
		{Name: "offAxis", Wide: true, Of: h.ofCall(h.offAxis)},
		{Name: "wait", Wide: true, Of: h.ofCall(func(i int) int64 { return int64(h.At(h.Events[i].call).Wait) })},
		{Name: "waitKind", Of: h.ofCall(func(i int) int64 { return int64(h.At(h.Events[i].call).Kind()) })},
		{Name: "cause", Of: h.ofCall(h.cause)},
		{Name: "ownClock", InSteps: true, Wide: true, Of: h.ownClock},
	}
}

// offAxis is the time of a call that is an instant on the axis, as MPI_Init is.
func (h *Held) offAxis(i int) int64 {
	e := h.Events[i]
	if h.exit(e.call) > h.entry(e.call) {
		return 0
	}
	start, end := e.Rank.Times(e.Index)
	return int64(end - start)
}

// ofCall leaves a value out of a call's further events.
func (h *Held) ofCall(of func(i int) int64) func(i int) int64 {
	return func(i int) int64 {
		if i > 0 && h.Events[i].call == h.Events[i-1].call {
			return 0
		}
		return of(i)
	}
}

// gap is the time since the held call before, or since the start of the run.
func (h *Held) gap(i int) int64 {
	before := h.Start
	if i > 0 {
		before = h.exit(h.Events[i-1].call)
	}
	return int64(h.entry(h.Events[i].call) - before)
}

// ownClock is what to add to a call's entry to get the time that --time compares.
func (h *Held) ownClock(i int) int64 {
	if !h.graph.Trace().HasTimes() {
		return 0
	}
	e := h.Events[i]
	start, _ := e.Rank.Times(e.Index)
	return int64(start - h.entry(e.call))
}

func (h *Held) peer(i int) int64 {
	e := h.Events[i]
	if vertex, found := h.graph.VertexAt(e.Rank.Number(), e.Index); found {
		return int64(h.graph.Peer(vertex))
	}
	return int64(e.Rank.Peer(e.Index))
}

func (h *Held) bytes(i int) int64 {
	e := h.Events[i]
	if vertex, found := h.graph.VertexAt(e.Rank.Number(), e.Index); found {
		return h.graph.Bytes(vertex)
	}
	return e.Rank.Bytes(e.Index)
}

// partner is the distance from a send to its receive, and otherwise zero. The page works out the way back.
func (h *Held) partner(i int) int64 {
	e := h.Events[i]
	if e.Rank.Kind(e.Index) != trace.Send {
		return 0
	}
	other, found := h.partnerOf(e.Rank, e.Index)
	if !found || h.IndexOf(other) < 0 {
		return 0
	}
	return int64(h.IndexOf(other) - i)
}

// cause is the distance to the call that was waited for, or zero.
func (h *Held) cause(i int) int64 {
	cause := h.At(h.Events[i].call).Cause()
	if cause == waits.None {
		return 0
	}
	first, _ := h.find(cause, 0)
	if first == len(h.Events) || h.Events[first].call != cause {
		return 0
	}
	return int64(first - i)
}

// Path returns the critical path as triples of a row, a start and an end, in the order of time and counted from Start.
// Outside the stretches it keeps only what lies on the edge of one of the summary's bins.
func (h *Held) Path() []int64 {
	// The path is followed from its end, and so is written backwards.
	path, bins, row := []int64{}, h.Bins(), -1
	var from, until time.Duration
	endLeg := func() {
		if row >= 0 && (h.overlaps(from, until) || int(h.binAt(from, bins)) != int(h.binAt(until, bins))) {
			path = append(path, int64(until-h.Start), int64(from-h.Start), int64(row))
		}
	}
	for p := range h.CriticalPath {
		if next := h.rowOf(p.Call); next != row {
			endLeg()
			row, until = next, p.Start+p.Work+p.InCall
		}
		from = p.Start
	}
	endLeg()
	slices.Reverse(path)
	return path
}

func (h *Held) overlaps(from, until time.Duration) bool {
	for _, s := range h.Stretches {
		if from <= s.Until && until >= s.From {
			return true
		}
	}
	return false
}
