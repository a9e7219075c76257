package dumpi

import (
	"container/heap"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/trace"
)

// mergeTime returns the time by which a call is ordered among those of other threads.
func mergeTime(r *record) time.Duration {
	return source.MergeTime(&trace.Event{Start: r.start, End: r.end}, &r.Function)
}

// threadSurvey measures how late a call can stand in its file. The file is ordered by
// the calls' returns, but threads are merged by mergeTime.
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
		t.lag = max(t.lag, t.latest-mergeTime(r))
		t.latest = max(t.latest, r.end)
	}
}

// merger puts calls in the order of their merge times. It holds back only those that a later record may still precede.
type merger struct {
	lag, latest time.Duration
	last        map[int]time.Duration // by thread
	arrived     int
	held        heldCalls
}

type heldCall struct {
	call
	mergeTime time.Duration
	arrival   int
}

type heldCalls []*heldCall

func (h heldCalls) Len() int      { return len(h) }
func (h heldCalls) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *heldCalls) Push(x any)   { *h = append(*h, x.(*heldCall)) }

func (h heldCalls) Less(i, j int) bool {
	return h[i].mergeTime < h[j].mergeTime || h[i].mergeTime == h[j].mergeTime && h[i].arrival < h[j].arrival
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
	held := &heldCall{call: *c, mergeTime: m.latest, arrival: m.arrived}
	held.record = &r
	if r.timed {
		held.mergeTime = mergeTime(&r)
	}
	held.mergeTime = max(held.mergeTime, m.last[r.thread])
	m.last[r.thread], m.latest = held.mergeTime, max(m.latest, r.end)
	m.arrived++
	heap.Push(&m.held, held)
	return m.release(m.latest-m.lag, emit)
}

func (m *merger) release(until time.Duration, emit func(*call) error) error {
	for len(m.held) > 0 && m.held[0].mergeTime <= until {
		if err := emit(&heap.Pop(&m.held).(*heldCall).call); err != nil {
			return err
		}
	}
	return nil
}
