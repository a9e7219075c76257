package script

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/requestid"
	"github.com/tracecomp/tracecomp/trace"
)

// writer follows one rank.
type writer struct {
	*Run
	rank   int
	events *trace.Rank
	visit  func(*Call) error
	err    error
	// overlaps is that of the call at hand.
	overlaps bool

	// open has the number of each request, by the event that started it.
	open    map[int]int
	numbers requestid.Pool
	// prepared has the function that made each persistent request.
	prepared map[trace.Request]*trace.Function
	// work is that since the last call of the script, up to the return of the rank's last call.
	work, returned time.Duration
	hasBegun       bool

	call           Call
	awaited, letGo []int
}

// Script visits the calls of the rank with an index, and reuses the Call. It returns the work after the last.
func (r *Run) Script(ctx context.Context, rank int, visit func(*Call) error) (time.Duration, error) {
	w := &writer{Run: r, rank: rank, events: r.Graph.Trace().Ranks()[rank], visit: visit, open: map[int]int{}, prepared: map[trace.Request]*trace.Function{}}
	calls, err := w.inOneOrder()
	if err != nil {
		return 0, err
	}
	for s := range calls {
		if w.translate(s); w.err != nil {
			return 0, w.err
		}
		if s.first%1024 == 0 && ctx.Err() != nil {
			break
		}
	}
	return w.work, ctx.Err()
}

func (w *writer) emit(f *trace.Function, event int, e Envelope, requests ...int) {
	w.call.Function, w.call.Event, w.call.Work, w.call.Envelope = f, event, w.work, e
	w.call.Requests, w.work = append(w.call.Requests[:0], requests...), 0
	if w.err == nil {
		w.err = w.visit(&w.call)
	}
}

func (w *writer) translate(s span) {
	events, f := w.events, w.events.Function(s.first)
	start, end := events.Times(s.first)
	w.overlaps = s.overlaps
	if w.hasBegun && f.Class != trace.ClassInit {
		w.work += max(0, start-w.returned)
		start = max(start, w.returned)
	} else {
		w.work, w.returned = 0, end
	}
	w.hasBegun, w.returned, w.call.Function = true, max(w.returned, end), nil

	if f.Class == trace.ClassSendrecv && !f.NonBlocking && s.end-s.first == 2 && !w.overlaps {
		w.exchange(s.first, s.first+1)
		return
	}
	w.awaited, w.letGo = w.awaited[:0], w.letGo[:0]
	for event := s.first; event < s.end; event++ {
		w.translateEvent(event, f)
	}
	w.end(Release, Release, s.first, w.letGo)
	w.end(Wait, Waitall, s.first, w.awaited)

	isWaiting := f.Class == trace.ClassInit || f.Class == trace.ClassFinalize || f.Class == trace.ClassCommunicator || waits.IsSpin(events, s.first)
	if w.call.Function == nil && !isWaiting {
		w.work += max(0, end-start)
	}
	if f.On != trace.ObjectComm {
		w.Remark("One-sided and file calls are replaced by work that takes as long as they did.")
	}
}

func (w *writer) translateEvent(event int, f *trace.Function) {
	events := w.events
	kind, status := events.Kind(event), events.Status(event)
	if number, isOpen := w.open[events.Origin(event)]; isOpen && status != trace.Failed && events.Origin(event) != event {
		delete(w.open, events.Origin(event))
		if status == trace.Freed || events.Kind(events.Origin(event)) == trace.Send && (f.NonBlocking || f.Chooses) {
			w.letGo = append(w.letGo, number)
		} else {
			w.awaited = append(w.awaited, number)
		}
		return
	}
	switch own := w.envelopeOf(event); {
	case status != trace.Returned:
	case kind == trace.Send || kind == trace.Collective:
		w.begin(event, own)
	case kind == trace.Post:
		w.post(event, own)
	case kind == trace.Recv:
		w.emit(Recv, event, w.received(event))
	case f.Class == trace.ClassProbe && own.Peer >= 0 && own.Tag >= 0:
		w.emit(Probe, event, own)
	case f.Class == trace.ClassPrepareSend:
		w.prepared[events.Event(event).Request] = f
	case f.Makes:
		if made, isNamed := w.madeBy(events, event); isNamed && w.MadeInPlace[made] {
			w.emit(Make, event, Envelope{Comm: made})
		}
	case f.Frees && f.On == trace.ObjectComm && own.Comm > 0 && w.Graph.Trace().Comms()[own.Comm].Name != trace.Self:
		w.emit(Free, event, Envelope{Comm: own.Comm})
	}
}

func (w *writer) envelopeOf(event int) Envelope {
	e := Envelope{Comm: w.events.Comm(event), Peer: w.events.Peer(event), Tag: w.events.Tag(event), Bytes: max(w.events.Bytes(event), 0)}
	if e.Peer == trace.NullPeer {
		e.Tag = 0
	}
	return e
}

// received returns the envelope of the message that an event received.
func (w *writer) received(event int) Envelope {
	e := w.envelopeOf(event)
	if e.Peer == trace.NullPeer {
		e.Bytes = 0
		return e
	}
	if v, isVertex := w.Graph.VertexFrom(w.rank, event); isVertex {
		if send, isMatched := w.Graph.Partner(v); isMatched {
			sender, at := w.Graph.Locate(send)
			return Envelope{e.Comm, sender.Number(), max(sender.Tag(at), 0), max(sender.Bytes(at), 0)}
		}
	}
	w.err = fmt.Errorf("the trace does not say which message rank %d received in its event %d", w.events.Number(), event)
	return e
}

func (w *writer) exchange(send, receive int) {
	if w.events.Kind(send) != trace.Send {
		send, receive = receive, send
	}
	w.call.Second = w.received(receive)
	w.emit(Sendrecv, send, w.envelopeOf(send))
}

// begin is for an event that starts a send or a collective.
func (w *writer) begin(event int, own Envelope) {
	f, isSend := w.events.Operation(event), w.events.Kind(event) == trace.Send
	if w.events.Function(event).Class == trace.ClassStart {
		w.Remark("Persistent requests are replaced by non-blocking calls.")
		if prepared := w.prepared[w.events.Event(event).Request]; prepared != nil && isSend {
			f = prepared
		}
	}
	last, isCompleted := w.events.Completion(event)
	switch {
	case isCompleted && w.events.Status(last) == trace.Cancelled:
	case isSend && w.hasGaps && own.Peer >= 0 && !w.isReceived(event):
		w.err = fmt.Errorf("the trace lacks the receive of what rank %d sent in its event %d", w.events.Number(), event)
	case !isSend && f.Class != trace.ClassCollective:
		w.err = fmt.Errorf("the trace does not say which collective rank %d started in its event %d", w.events.Number(), event)
	case isCompleted:
		w.emit(w.formOf(f, true), event, own, w.start(event))
	case isSend && (w.overlaps || f.Class != trace.ClassSend || f.NonBlocking):
		w.emit(w.formOf(f, true), event, own, w.start(event))
		w.letGo = append(w.letGo, w.open[event])
		delete(w.open, event)
	default:
		w.emit(w.formOf(f, false), event, own)
	}
}

func (w *writer) isReceived(send int) bool {
	v, isVertex := w.Graph.VertexFrom(w.rank, send)
	if isVertex {
		_, isVertex = w.Graph.Partner(v)
	}
	return isVertex
}

// post leaves out a receive that took no message.
func (w *writer) post(event int, own Envelope) {
	last, isCompleted := w.events.Completion(event)
	switch {
	case !isCompleted:
	case w.events.Status(last) == trace.Freed && own.Peer >= 0 && own.Tag >= 0:
		w.err = fmt.Errorf("rank %d frees a receive in its event %d, so the trace does not say what that took", w.events.Number(), last)
	case w.events.Status(last) == trace.Returned && w.events.Kind(last) == trace.Recv:
		own = w.received(last)
		if w.events.Function(event).Class == trace.ClassProbe {
			w.emit(Probe, event, own)
		}
		w.emit(Irecv, event, own, w.start(event))
	}
}

func (w *writer) start(event int) int {
	w.open[event] = int(w.numbers.Take()) - 1
	return w.open[event]
}

// end emits the call that ends one request, or several.
func (w *writer) end(one, several *trace.Function, event int, requests []int) {
	slices.Sort(requests)
	if len(requests) == 1 {
		w.emit(one, event, Envelope{}, requests...)
	} else if len(requests) > 1 {
		w.emit(several, event, Envelope{}, requests...)
	}
	for _, number := range requests {
		w.numbers.Release(trace.Request(number + 1))
	}
}
