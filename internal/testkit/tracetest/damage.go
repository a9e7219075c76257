package tracetest

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/trace"
)

// Damaged draws a run that has met crashes, forgetful tracers and faulty programs.
func Damaged(t *rapid.T) *trace.Trace {
	run := Random(t)
	ranks := run.Events
	for range rapid.IntRange(0, 4).Draw(t, "faults") {
		rank := rapid.IntRange(0, len(ranks)-1).Draw(t, "rank")
		events := ranks[rank]
		at := rapid.IntRange(1, len(events)).Draw(t, "place")
		switch rapid.SampledFrom([]string{"crash", "no sources", "alone", "lost send", "cycle", "mismatch"}).Draw(t, "fault") {
		case "crash":
			ranks[rank] = events[:at]
		case "no sources":
			for i := range events {
				if events[i].Wildcard != trace.NoWildcard {
					events[i].Peer = trace.AnyPeer
				}
			}
		case "alone":
			ranks[rank] = slices.Insert(events, at, trace.Event{Function: "allreduce", Comm: trace.Self, Site: "alone"})
		case "lost send":
			send := trace.Event{Function: "isend", Peer: at % 7, Request: 999}
			ranks[rank] = slices.Insert(events, at, send, trace.Event{Function: "wait", Request: 999, Status: trace.Status(at % 2 * 2)})
		case "cycle":
			for other := range ranks {
				ranks[other] = slices.Insert(ranks[other], 0, trace.Event{Function: "recv", Peer: (other + 1) % len(ranks), Tag: 5})
				ranks[other] = append(ranks[other], trace.Event{Function: "send", Peer: (other + len(ranks) - 1) % len(ranks), Tag: 5})
			}
		case "mismatch":
			comm := rapid.SampledFrom([]string{"", "x"}).Draw(t, "comm")
			ranks[rank] = slices.Insert(events, at, trace.Event{Function: "gather", Peer: rank, Comm: comm})
		}
	}
	return Must(Build(trace.Selection{}, ranks, run.Comms...))
}
