package perfetto

import (
	"time"

	"github.com/tracecomp/tracecomp/export/internal/calls"
	"github.com/tracecomp/tracecomp/trace"
)

// A viewer binds each end of a flow to the innermost slice around it, so the ends stay off the slices' edges.
// Perfetto drops a flow that ends before it starts, and draws any other from the slice that starts first.
// So if a receive starts before its send, the flow ends in a marker: a slice too short to see, which starts later.
const (
	inset        = time.Nanosecond
	markerLength = 2 * inset
)

func flowStart(c *calls.Call) time.Duration { return c.Start + min(inset, (c.End-c.Start)/2) }

// addFlows adds one end of each of a call's messages.
func (w *writer) addFlows(r *trace.Rank, c *calls.Call) {
	w.arrivals = w.arrivals[:0]
	marker, needsMarker := c.End-inset-markerLength, false
	for _, event := range c.Events {
		vertex, other, matched := w.messageOf(r, event)
		switch {
		case !matched:
		case r.Kind(event) == trace.Send:
			w.addFlow(`"s"`, w.track, vertex, flowStart(c))
		case *w.sent.At(vertex) >= marker:
			w.addEarlyArrival(other, *w.sent.At(vertex))
		default:
			w.arrivals = append(w.arrivals, other)
			needsMarker = needsMarker || *w.sent.At(vertex) > c.Start
		}
	}
	at := c.End - min(inset, (c.End-c.Start)/2)
	if needsMarker {
		at = w.addMarker(w.track, marker)
	}
	for _, send := range w.arrivals {
		w.addFlow(flowEnd, w.track, send, at)
	}
}

const flowEnd = `"f","bp":"e"`

// messageOf returns the vertex of a send or a receive, and that of the message's other end.
func (w *writer) messageOf(r *trace.Rank, event int) (vertex, other int, matched bool) {
	if kind := r.Kind(event); kind != trace.Send && kind != trace.Recv {
		return 0, 0, false
	}
	vertex, is := w.g.VertexAt(r.Number(), event)
	if !is {
		return 0, 0, false
	}
	other, matched = w.g.Partner(vertex)
	return vertex, other, matched
}

// addEarlyArrival ends a message that, by the two ranks' clocks, was received before it was sent.
// Its marker follows the send's start, on a track of its own. Markers lie on a grid, so that no two overlap in part.
func (w *writer) addEarlyArrival(send int, sent time.Duration) {
	const grid = 2 * markerLength
	track := w.earlyTrack()
	w.addFlow(flowEnd, track, send, w.addMarker(track, sent.Truncate(grid)+2*grid))
}

// addMarker returns the time in its middle.
func (w *writer) addMarker(track string, start time.Duration) time.Duration {
	w.add(",\n", `{"ph":"X","cat":"message",`, track, `,"name":"arrival"`)
	w.addTime("ts", start)
	w.addTime("dur", markerLength)
	w.add("}")
	return start + inset
}

func (w *writer) addFlow(phase, track string, send int, at time.Duration) {
	w.add(",\n", `{"ph":`, phase, `,"cat":"mpi","name":"message",`, track)
	w.addNumber("id", int64(send)+1)
	w.addTime("ts", at)
	w.add("}")
}
