package tracetest

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/trace"
)

// Rounds draws a run that repeats a random one, with a barrier after each pass. Every message is
// received in its own pass, unless the run has a flaw: a lost event, another size, or an early end.
func Rounds(t *rapid.T) *trace.Trace {
	r := Random(t)
	original := slices.Clone(r.Events)
	pass := make([][]trace.Event, len(r.Events))
	for rank, events := range original {
		pass[rank] = slices.Clone(events[1 : len(events)-1])
	}
	for _, send := range slices.Concat(r.Vertices...) {
		if send.Kind == trace.Send && send.Partner == nil {
			receive := trace.Event{Function: "MPI_Recv", Peer: send.Rank, Tag: send.Tag, Comm: send.Comm, Bytes: send.Bytes}
			pass[send.Peer] = append(pass[send.Peer], r.event(send.Peer, receive))
		}
	}
	ranks, passes := make([][]trace.Event, len(pass)), rapid.IntRange(3, 9).Draw(t, "passes")
	for rank, events := range original {
		pass[rank] = append(pass[rank], r.event(rank, trace.Event{Function: "MPI_Barrier", Peer: trace.NoPeer}))
		ranks[rank] = slices.Concat(events[:1], slices.Repeat(pass[rank], passes), events[len(events)-1:])
	}
	for rank, events := range ranks {
		for i := 1; i < len(events); i++ {
			shift := r.clock * time.Duration((i-1)/len(pass[rank]))
			events[i].Start, events[i].End = events[i].Start+shift, events[i].End+shift
		}
	}
	for range rapid.IntRange(0, 2).Draw(t, "flaws") {
		rank := r.below(len(ranks))
		ranks[rank] = r.spoil(ranks[rank])
	}
	return Must(Build(trace.Selection{}, ranks, r.Comms...))
}

func (r *Run) spoil(events []trace.Event) []trace.Event {
	i := r.below(len(events))
	switch r.below(4) {
	case 0:
		return events[:i+1]
	case 1:
		events[i].Status = trace.Blocked
		return events[:i+1]
	case 2:
		events[i].Bytes += 1000
		return events
	}
	if i == 0 {
		return events
	}
	return slices.Delete(events, i, i+1)
}
