package otf2

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tracecomp/tracecomp/export/internal/calls"
	"github.com/tracecomp/tracecomp/internal/progress"
	"github.com/tracecomp/tracecomp/trace"
)

// The kinds of event record.
const (
	evEnter              = 12
	evLeave              = 13
	evSend               = 14
	evIsend              = 15
	evIsendComplete      = 16
	evIrecvRequest       = 17
	evRecv               = 18
	evIrecv              = 19
	evRequestTest        = 20
	evRequestCancelled   = 21
	evCollectiveBegin    = 22
	evCollectiveEnd      = 23
	evCollectiveRequest  = 85
	evCollectiveComplete = 86
)

// hasLength is false for the oldest records that have one field.
func hasLength(id byte) bool {
	switch id {
	case evEnter, evLeave, evIsendComplete, evIrecvRequest, evRequestTest, evRequestCancelled:
		return false
	}
	return true
}

// rankWriter writes the threads of one rank. A request's id is the index of the event that starts it.
type rankWriter struct {
	*archive
	*chunkedFile
	rank *trace.Rank
	body fields
	lost losses
	// start and end are the timestamps of the call at hand.
	start, end uint64
	// started has requests in the order of their starts. Those that have ended are dropped once they are the last.
	started []int
}

func (a *archive) writeRank(ctx context.Context, file *chunkedFile, rank int) error {
	w := &rankWriter{archive: a, chunkedFile: file, rank: a.g.Trace().Rank(rank)}
	var threads []calls.Thread
	if w.rank != nil {
		threads = calls.Threads(w.rank)
	}
	// A rank without events needs a location all the same.
	for i := range max(1, len(threads)) {
		l := location{id: uint64(i)<<32 | uint64(rank)}
		stem := filepath.Join(a.folder, archiveName, fmt.Sprint(l.id))
		file.create(stem+".def", leastChunk)
		if err := file.close(); err != nil {
			return err
		}
		file.create(stem+".evt", eventChunk)
		if i < len(threads) {
			w.writeThread(ctx, threads[i])
			l.thread, l.events = threads[i].Number, file.events
		}
		if err := file.close(); err != nil {
			return err
		}
		a.locations[rank] = append(a.locations[rank], l)
		a.mu.Lock()
		a.lost, a.last = a.lost|w.lost, max(a.last, w.end)
		a.mu.Unlock()
	}
	if w.rank != nil {
		progress.From(ctx).Add(int64(w.rank.Len()))
	}
	return ctx.Err()
}

func (w *rankWriter) timestamp(t time.Duration) uint64 { return uint64(t - w.zero) }

func (w *rankWriter) writeThread(ctx context.Context, thread calls.Thread) {
	w.started = w.started[:0]
	var open []uint32 // the regions of the call before, the innermost last
	leave := func() {
		for ; len(open) > 0; open = open[:len(open)-1] {
			w.event(evLeave, w.end, w.body[:0].c32(open[len(open)-1]))
		}
	}
	enter := func(region uint32, at uint64) {
		open = append(open, region)
		w.event(evEnter, at, w.body[:0].c32(region))
	}
	w.body = make(fields, 0, 128)
	blocked := false
	for c := range thread.Calls(w.g) {
		if w.err != nil || ctx.Err() != nil {
			return
		}
		leave()
		idle := w.end
		w.start, w.end = w.timestamp(c.Start), w.timestamp(c.End)
		if w.events == 0 {
			idle = w.start
		}
		if site := w.rank.Site(c.Events[0]); site != "" {
			enter(w.siteRegion(site), idle)
		}
		enter(w.functionRegion[w.rank.Function(c.Events[0])], w.start)
		blocked = w.writeRecords(c)
	}
	// A tracer shows a call that never returned by a region that is never left.
	if !blocked {
		leave()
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
		w.started = append(w.started, i)
	}
	switch {
	case e.Kind == trace.Send && w.isRequest(i):
		w.event(evIsend, w.start, w.envelope(i).c64(uint64(i)))
	case e.Kind == trace.Send:
		w.event(evSend, w.start, w.envelope(i))
	case e.Kind == trace.Post:
		w.event(evIrecvRequest, w.start, w.body[:0].c64(uint64(i)))
	case e.Kind == trace.Collective && w.isRequest(i):
		w.event(evCollectiveRequest, w.start, w.body[:0].c64(uint64(i)))
	case w.isCollective(i):
		w.event(evCollectiveBegin, w.start, nil)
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
		w.event(evRequestCancelled, w.end, request)
	case completes && r.Kind(origin) == trace.Send:
		w.event(evIsendComplete, w.end, request)
	case completes && r.Kind(origin) == trace.Collective:
		w.event(evCollectiveComplete, w.end, w.collective(origin).c64(uint64(origin)))
	case !w.hasRecords(i):
	case kind == trace.Recv && completes:
		w.event(evIrecv, w.end, w.envelope(i).c64(uint64(origin)))
	case kind == trace.Recv:
		w.event(evRecv, w.end, w.envelope(i))
	case w.isCollective(i) && !w.isRequest(i):
		w.event(evCollectiveEnd, w.end, w.collective(i))
	}
}

// writeFailedTest names the latest request that is still open, since a trace need not say which were tested.
func (w *rankWriter) writeFailedTest(i int) {
	if w.rank.Function(i).Class == trace.ClassProbe {
		return
	}
	for ; len(w.started) > 0; w.started = w.started[:len(w.started)-1] {
		request := w.started[len(w.started)-1]
		if completion, ends := w.rank.Completion(request); !ends || completion > i {
			w.event(evRequestTest, w.end, w.body[:0].c64(uint64(request)))
			return
		}
	}
}
