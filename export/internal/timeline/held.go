package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/trace"
)

// Held is the part of a run that a report holds call by call.
type Held struct {
	*Run
	Stretches []Stretch
	// Events are ordered by row, and then as they happened.
	Events []Event
	Rows   []Row
}

// Event is one thing that a held call did.
type Event struct {
	Rank  *trace.Rank
	Index int
	call  waits.Call
}

// Row is one thread. Its events are those from First up to but without End.
type Row struct {
	Rank   int `json:"rank"`
	Thread int `json:"thread"`
	First  int `json:"first"`
	End    int `json:"end"`
	// From and Until bound all the thread's calls, counted from the run's Start.
	From  time.Duration `json:"from"`
	Until time.Duration `json:"until"`
}

// Hold keeps every call if the run has at most room events. Otherwise it keeps about that many in stretches around
// the anchors. It also keeps the anchors and the pins, and whatever a kept call waited for or exchanged a message with.
func (r *Run) Hold(room int, anchors, pins []graph.Call) *Held {
	h := &Held{Run: r, Stretches: r.stretchesAround(anchors, room)}
	chosen := make([]bool, r.Calls())
	for _, row := range r.rows {
		for _, s := range h.Stretches {
			for c, end := r.during(row, s); c < end; c++ {
				chosen[c] = true
			}
		}
	}
	for _, pin := range slices.Concat(anchors, pins) {
		chosen[r.callOf(pin)] = true
	}
	h.collect(r.withPartners(chosen))
	return h
}

func (r *Run) withPartners(chosen []bool) []bool {
	all := slices.Clone(chosen)
	for index, rank := range r.ranks {
		for event := range rank.Len() {
			c := r.CallOf(index, event)
			if !chosen[c] {
				continue
			}
			if cause, _ := r.Cause(c); cause != waits.None {
				all[cause] = true
			}
			if partner, found := r.partnerOf(rank, event); found {
				all[r.callOf(partner)] = true
			}
		}
	}
	return all
}

func (h *Held) collect(chosen []bool) {
	h.Rows = make([]Row, len(h.rows))
	for index, rank := range h.ranks {
		first := len(h.Events)
		for event := range rank.Len() {
			if c := h.CallOf(index, event); chosen[c] {
				h.Events = append(h.Events, Event{rank, event, c})
			}
			if rank.Threaded() {
				h.Rows[h.rowOf(h.CallOf(index, event))].Thread = rank.Thread(event)
			}
		}
		if rank.Threaded() {
			slices.SortFunc(h.Events[first:], compareEvents)
		}
	}
	for i, row := range h.rows {
		h.Rows[i].Rank = h.ranks[row.Rank].Number()
		h.Rows[i].From, h.Rows[i].Until = h.entry(row.First)-h.Start, h.exit(row.End-1)-h.Start
		h.Rows[i].First, _ = h.find(row.First, 0)
		h.Rows[i].End, _ = h.find(row.End, 0)
	}
}

func compareEvents(a, b Event) int {
	if a.call != b.call {
		return cmp.Compare(a.call, b.call)
	}
	return cmp.Compare(a.Index, b.Index)
}

// find returns the place in Events of an event of a call, or of the first that follows it.
func (h *Held) find(c waits.Call, event int) (int, bool) {
	return slices.BinarySearchFunc(h.Events, Event{Index: event, call: c}, compareEvents)
}

// IndexOf returns an event's place in Events, or -1.
func (h *Held) IndexOf(event graph.Call) int {
	if i, found := h.find(h.callOf(event), event.Event); found {
		return i
	}
	return -1
}
