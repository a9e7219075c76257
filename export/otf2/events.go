package otf2

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/export/internal/calls"
	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/trace"
)

// rankWriter writes the threads of one rank. A request's id is the index of the event that starts it.
type rankWriter struct {
	*archive
	chunkedFile
	rank *trace.Rank
	body fields
	lost losses
	// start and end are the timestamps of the call at hand, and last is the latest of any.
	start, end, last uint64
	// regions are those of that call, the innermost last. If it is blocked, they are never left.
	regions []uint32
	blocked bool
	// started has requests in the order of their starts. Some of them may have ended.
	started []int
}

// writeRank writes a rank's threads. Room is memory for the chunks.
func (a *archive) writeRank(ctx context.Context, rank int, room *[]byte) error {
	w := &a.ranks[rank]
	w.archive, w.rank, w.body = a, a.run.Rank(rank), make(fields, 0, 128)
	var threads []calls.Thread
	if w.rank != nil {
		threads = calls.Threads(w.rank)
	}
	// A rank without events needs a location all the same.
	for i := range max(1, len(threads)) {
		l := location{id: uint64(i)<<32 | uint64(rank)}
		stem := filepath.Join(w.folder, archiveName, fmt.Sprint(l.id))
		w.create(stem+".def", leastChunk)
		if err := w.close(); err != nil {
			return err
		}
		w.create(stem+".evt", eventChunk)
		w.pending, w.regions, w.blocked = (*room)[:0], nil, false
		if i < len(threads) {
			w.writeThread(ctx, &threads[i])
			l.thread = threads[i].Number
		}
		// A tracer shows a call that never returned by a region that is never left.
		if !w.blocked {
			w.leave()
		}
		l.events = w.events
		a.locations[rank] = append(a.locations[rank], l)
		if err := w.close(); err != nil {
			return err
		}
		*room, w.pending, w.started = w.pending, nil, nil
	}
	return ctx.Err()
}

func (w *rankWriter) timestamp(t time.Duration) uint64 { return uint64(t - w.zero) }

func (w *rankWriter) enter(region uint32, at uint64) {
	w.regions = append(w.regions, region)
	w.event(otf2spec.Enter, at, w.body[:0].c32(region))
}

func (w *rankWriter) leave() {
	for _, region := range slices.Backward(w.regions) {
		w.event(otf2spec.Leave, w.end, w.body[:0].c32(region))
	}
	w.regions = w.regions[:0]
}

func (w *rankWriter) writeThread(ctx context.Context, thread *calls.Thread) {
	w.started = w.started[:0]
	for c := range thread.Calls(w.g) {
		if w.err != nil || ctx.Err() != nil {
			return
		}
		w.leave()
		idle := w.end
		w.start, w.end = w.timestamp(c.Start), w.timestamp(c.End)
		w.last = max(w.last, w.end)
		if w.events == 0 {
			idle = w.start
		}
		if site := w.rank.Site(c.Events[0]); site != "" {
			w.enter(w.siteRegion(site), idle)
		}
		w.enter(w.functionRegion[w.rank.Function(c.Events[0])], w.start)
		w.blocked = w.writeRecords(c)
	}
}

// writeRecords puts what a call starts at its entry, and what it ends at its return.
func (w *rankWriter) writeRecords(c *calls.Call) (blocked bool) {
	for _, i := range c.Events {
		e := w.rank.Event(i)
		w.lost |= lossesOf(&e, w.rank.Function(i))
		blocked = blocked || e.Status == trace.Blocked
		w.writeStart(i, &e)
	}
	for _, i := range c.Events {
		w.writeEnd(i)
	}
	return blocked
}

func (w *rankWriter) writeStart(i int, e *trace.Event) {
	if !w.hasRecords(i) {
		return
	}
	if w.isRequest(i) {
		if len(w.started) == cap(w.started) {
			w.started = slices.DeleteFunc(w.started, func(request int) bool { return !w.isOpenAt(request, i) })
			w.started = slices.Grow(w.started, len(w.started))
		}
		w.started = append(w.started, i)
	}
	switch {
	case e.Kind == trace.Send && w.isRequest(i):
		w.event(otf2spec.Isend, w.start, w.envelope(i).c64(uint64(i)))
	case e.Kind == trace.Send:
		w.event(otf2spec.Send, w.start, w.envelope(i))
	case e.Kind == trace.Post:
		w.event(otf2spec.IrecvRequest, w.start, w.body[:0].c64(uint64(i)))
	case e.Kind == trace.Collective && w.isRequest(i):
		w.event(otf2spec.CollectiveRequest, w.start, w.body[:0].c64(uint64(i)))
	case w.isCollective(i):
		w.event(otf2spec.CollectiveBegin, w.start, nil)
	}
}

func (w *rankWriter) writeEnd(i int) {
	r, origin := w.rank, w.rank.Origin(i)
	completes := origin != i && origin >= 0 && w.isRequest(origin) && w.hasRecords(origin)
	request := w.body[:0].c64(uint64(origin))
	switch kind, status := r.Kind(i), r.Status(i); {
	case status == trace.Blocked:
	case status == trace.Failed:
		w.writeFailedTest(i)
	case completes && status == trace.Cancelled:
		w.event(otf2spec.RequestCancelled, w.end, request)
	case completes && r.Kind(origin) == trace.Send:
		w.event(otf2spec.IsendComplete, w.end, request)
	case completes && r.Kind(origin) == trace.Collective:
		w.event(otf2spec.CollectiveComplete, w.end, w.collective(origin).c64(uint64(origin)))
	case !w.hasRecords(i):
	case kind == trace.Recv && completes:
		w.event(otf2spec.Irecv, w.end, w.envelope(i).c64(uint64(origin)))
	case kind == trace.Recv:
		w.event(otf2spec.Recv, w.end, w.envelope(i))
	case w.isCollective(i) && !w.isRequest(i):
		w.event(otf2spec.CollectiveEnd, w.end, w.collective(i))
	}
}

// writeFailedTest names the latest request that is still open, since a trace need not say which were tested.
func (w *rankWriter) writeFailedTest(i int) {
	if w.rank.Function(i).Class == trace.ClassProbe {
		return
	}
	for ; len(w.started) > 0; w.started = w.started[:len(w.started)-1] {
		request := w.started[len(w.started)-1]
		if w.isOpenAt(request, i) {
			w.event(otf2spec.RequestTest, w.end, w.body[:0].c64(uint64(request)))
			return
		}
	}
}

func (w *rankWriter) isOpenAt(request, event int) bool {
	completion, ends := w.rank.Completion(request)
	return !ends || completion > event
}
