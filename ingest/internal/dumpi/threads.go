package dumpi

import (
	"container/heap"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/trace"
)

// moment returns the time by which a call takes its place among those of other threads.
func moment(r *record) time.Duration {
	return source.Moment(&trace.Event{Start: r.start, End: r.end}, &r.Function)
}

// threadSurvey measures how far a file's order, that of the calls' returns, is from their moments'.
type threadSurvey struct {
	several, started bool
	first            int
	latest, lag      time.Duration
}

func (t *threadSurvey) observe(r *record) {
	if !t.started {
		t.started, t.first = true, r.thread
	}
	t.several = t.several || r.thread != t.first
	if r.timed {
		t.lag = max(t.lag, t.latest-moment(r))
		t.latest = max(t.latest, r.end)
	}
}

// merger puts calls in the order of their moments, and holds only those that a later one may precede.
type merger struct {
	lag, latest time.Duration
	last        map[int]time.Duration // by thread
	arrived     int
	held        heldCalls
}

type heldCall struct {
	call
	moment  time.Duration
	arrival int
}

type heldCalls []*heldCall

func (h heldCalls) Len() int      { return len(h) }
func (h heldCalls) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *heldCalls) Push(x any)   { *h = append(*h, x.(*heldCall)) }

func (h heldCalls) Less(i, j int) bool {
	return h[i].moment < h[j].moment || h[i].moment == h[j].moment && h[i].arrival < h[j].arrival
}

func (h *heldCalls) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// add takes a copy of a call, and emits those whose place is now certain.
func (m *merger) add(c *call, emit func(*call) error) error {
	r := *c.record
	r.detach()
	held := &heldCall{call: *c, moment: m.latest, arrival: m.arrived}
	if held.record = &r; r.timed {
		held.moment = moment(&r)
	}
	held.moment = max(held.moment, m.last[r.thread])
	m.last[r.thread], m.latest = held.moment, max(m.latest, r.end)
	m.arrived++
	heap.Push(&m.held, held)
	return m.release(m.latest-m.lag, emit)
}

func (m *merger) release(until time.Duration, emit func(*call) error) error {
	for len(m.held) > 0 && m.held[0].moment <= until {
		if err := emit(&heap.Pop(&m.held).(*heldCall).call); err != nil {
			return err
		}
	}
	return nil
}
