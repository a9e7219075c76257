package script

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// span is the events of one call.
type span struct {
	first, end int
	// Overlaps means that another thread was in a call meanwhile. At is the moment by which such calls are ordered.
	overlaps bool
	at       time.Duration
}

func (w *writer) calls(yield func(span) bool) {
	first := 0
	for end := 1; end <= w.events.Len(); end++ {
		if end < w.events.Len() && w.events.Continues(end) {
			continue
		}
		if !yield(span{first: first, end: end}) {
			return
		}
		first = end
	}
}

// inOneOrder returns the rank's calls in an order in which one thread can make them.
// A send counts from its entry, a receive from its return, and a collective from the entry of its last member.
func (w *writer) inOneOrder() (iter.Seq[span], error) {
	if !w.events.Threaded() {
		return w.calls, nil
	}
	all := slices.Collect(w.calls)
	for i := range all {
		all[i].at, _ = w.events.Times(all[i].first)
	}
	byMoment := func(a, b span) int { return cmp.Compare(a.at, b.at) }
	slices.SortStableFunc(all, byMoment)
	var lastReturn, lastMeeting time.Duration
	for i := range all {
		s := &all[i]
		start, end := w.events.Times(s.first)
		s.overlaps, lastReturn = i > 0 && start < lastReturn || i+1 < len(all) && all[i+1].at < end, max(lastReturn, end)
		if !s.overlaps {
			continue
		}
		w.Remark("Calls that threads made at the same time are made one after another.")
		if last, meets := w.lastEntry(s.first); meets {
			if last > end && start < lastMeeting {
				return nil, fmt.Errorf("threads of rank %d are in collectives at the same time, and the trace shows no order that all ranks share", w.events.Number())
			}
			s.at, lastMeeting = min(last, end), max(lastMeeting, end)
		} else if w.events.Function(s.first).Class != trace.ClassSend && w.events.Kind(s.first) != trace.Post {
			s.at = end
		}
	}
	slices.SortStableFunc(all, byMoment)
	return slices.Values(all), nil
}

// lastEntry returns that of the members, if an event is a blocking collective or makes a communicator.
func (w *writer) lastEntry(event int) (last time.Duration, meets bool) {
	group, size := w.Graph.JointOf(causal.Call{Rank: w.rank, Event: event})
	if v, isVertex := w.Graph.VertexFrom(w.rank, event); isVertex && !w.events.Function(event).NonBlocking {
		if m, isMember := w.Graph.MembershipOf(v); isMember {
			group, size = m.Index, m.Size
		}
	}
	for place := range size {
		member := w.Graph.Member(group, place)
		if start, _ := w.Graph.Trace().Ranks()[member.Rank].Times(member.Event); place == 0 || start > last {
			last = start
		}
	}
	return last, size > 0
}
