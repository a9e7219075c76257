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

	gap int // how many numbers below its first call are no calls
}

// Hold keeps every call if the run has at most room events. Otherwise it keeps about that many in stretches around
// the anchors. It also keeps the anchors and the pins, and whatever a kept call waited for or exchanged a message with.
func (r *Run) Hold(room int, anchors, pins []graph.Call) *Held {
	h := &Held{Run: r, Stretches: r.stretchesAround(anchors, room), Rows: []Row{}}
	var chosen []waits.Call
	for _, row := range r.rows {
		for _, s := range h.Stretches {
			for calls := r.during(row, s); calls.First < calls.End; calls.First++ {
				chosen = append(chosen, calls.First)
			}
		}
	}
	for _, pin := range slices.Concat(anchors, pins) {
		chosen = append(chosen, r.callOf(pin))
	}
	h.collect(r.withPartners(chosen))
	return h
}

// withPartners returns each call once, in order.
func (r *Run) withPartners(chosen []waits.Call) []waits.Call {
	slices.Sort(chosen)
	chosen = slices.Compact(chosen)
	var partners []waits.Call
	add := func(c waits.Call) {
		if _, known := slices.BinarySearch(chosen, c); !known && c != waits.None {
			partners = append(partners, c)
		}
	}
	if len(chosen) == callsIn(r.rows) {
		return chosen
	}
	for _, c := range chosen {
		add(r.At(c).Cause())
		rank := r.rows[r.rowOf(c)].Rank
		for event := range r.eventsOf(rank, c) {
			if partner, found := r.partnerOf(r.ranks[rank], event); found {
				add(r.callOf(partner))
			}
		}
	}
	chosen = append(chosen, partners...)
	slices.Sort(chosen)
	return slices.Compact(chosen)
}

func (h *Held) collect(chosen []waits.Call) {
	h.Events = make([]Event, 0, len(chosen))
	before := 0 // the calls of the earlier rows
	for _, row := range h.rows {
		rank, first := h.ranks[row.Rank], len(h.Events)
		for ; len(chosen) > 0 && chosen[0] < row.End; chosen = chosen[1:] {
			for event := range h.eventsOf(row.Rank, chosen[0]) {
				h.Events = append(h.Events, Event{rank, event, chosen[0]})
			}
		}
		h.Rows = append(h.Rows, Row{
			Rank: rank.Number(), Thread: rank.Thread(int(h.At(row.First).Event)), First: first, End: len(h.Events),
			From: h.entry(row.First) - h.Start, Until: h.exit(row.End-1) - h.Start, gap: row.First - before,
		})
		before += row.End - row.First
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
