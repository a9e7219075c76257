package paraver

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/requestid"
	"github.com/tracecomp/tracecomp/trace"
)

// translator turns one rank's calls into events.
type translator struct {
	*run
	number int
	out    *trace.RankBuilder
	log    *remarks.Log
	held   *source.Merger // if several threads call MPI

	requests requestid.Pool
	posted   map[uint64]trace.Request // by message
	row      source.Row
	err      error
}

func (r *run) translate(ctx context.Context, own *rank, log *remarks.Log) error {
	t := &translator{run: r, number: own.number, out: r.builder.Rank(own.number), log: log, posted: map[uint64]trace.Request{}}
	defer t.out.Close()
	numbers := slices.Sorted(maps.Keys(own.threads))
	if slices.ContainsFunc(numbers, func(n int) bool { return n > 0 && own.threads[n].calls.Len() > 0 }) {
		t.held = source.NewMerger(r.builder)
	}
	for _, number := range numbers {
		t.row.Thread = number
		t.translateThread(ctx, own.threads[number])
	}
	own.threads = nil
	if t.held != nil && t.err == nil {
		t.err = t.held.Release(t.append)
	}
	return cmp.Or(ctx.Err(), t.err)
}

// queue is the sends, posts or receives of a thread that no call has taken yet, in order of time.
type queue []end

func (t *translator) translateThread(ctx context.Context, th *thread) {
	var queues [trace.Post + 1]queue
	var row column.Row
	for i := range th.ends.Len() {
		th.ends.Load(i, &row)
		e := endOf(&row)
		queues[e.kind] = append(queues[e.kind], e)
	}
	for _, q := range queues {
		slices.SortStableFunc(q, func(a, b end) int { return cmp.Compare(a.time, b.time) })
	}
	for i := 0; i < th.calls.Len() && t.err == nil && (i%(1<<16) > 0 || ctx.Err() == nil); i++ {
		th.calls.Load(i, &row)
		t.translateCall(&row, &queues[trace.Send], &queues[trace.Post], &queues[trace.Recv])
	}
	if !t.isUnfinished {
		t.noteStrays(queues[trace.Send])
		t.noteStrays(queues[trace.Recv])
	}
}

func (t *translator) noteStrays(ends []end) {
	for _, e := range ends {
		switch {
		case e.kind == int64(trace.Post):
		case e.peer != int64(t.number):
			t.log.Add(trace.NoteOmitted, t.number, 0, "an end of a message lies in no MPI call that could make it, and is left out")
		case e.kind == int64(trace.Send):
			t.log.Add(trace.NoteSkipped, t.number, 0, "skipped a transfer between a rank's threads or devices")
		}
	}
}

// take returns up to so many of a queue's ends that lie within the current call.
func (t *translator) take(q *queue, most int) []end {
	start, end := int64(t.row.Start), int64(t.row.End)
	strays := 0
	for strays < len(*q) && (*q)[strays].time < start {
		strays++
	}
	t.noteStrays((*q)[:strays])
	rest, n := (*q)[strays:], 0
	if most == 1 && len(rest) > 0 && rest[0].kind == int64(trace.Send) {
		end = max(start, end-1) // a send has the time of its call's entry, which may be that of the previous call's return
	}
	for n < min(most, len(rest)) && (rest[n].time <= end || t.row.Status == trace.Blocked) {
		n++
	}
	*q = rest[n:]
	return rest[:n]
}

func (t *translator) translateCall(call *column.Row, sends, posts, receives *queue) {
	const all = 1 << 30
	f, r := &t.functions[call[callFunction]], &t.row
	r.Called, r.Place = f, call[callLine]
	r.Function, r.Site, r.Continues, r.Status = f.Name, t.sites[call[callSite]], false, trace.Returned
	r.Start, r.End = time.Duration(call[callStart]), time.Duration(call[callStart]+max(call[callDuration], 0))
	if call[callDuration] == blocked {
		r.Status = trace.Blocked
	}
	switch {
	case f.Class == trace.ClassCollective:
		t.addCollective(call)
	case f.Class == trace.ClassSend:
		t.addOne(trace.Send, t.take(sends, 1))
	case f.Class == trace.ClassSendrecv:
		t.addOne(trace.Send, t.take(sends, 1))
		fallthrough
	case f.Class == trace.ClassRecv && !f.NonBlocking, f.Name == "MPI_Mrecv":
		received := t.take(receives, 1)
		t.take(posts, len(received))
		t.addOne(trace.Recv, received)
	case f.Class == trace.ClassRecv, f.Name == "MPI_Imrecv":
		t.addAll(t.take(posts, 1))
	case f.Class == trace.ClassStart:
		t.addAll(t.take(posts, all))
		t.addAll(t.take(sends, all))
	case f.Class == trace.ClassComplete:
		t.addAll(t.take(receives, all))
	}
	if !r.Continues {
		kind := trace.Local
		if f.Class == trace.ClassUnknown {
			kind = trace.Other
		}
		t.add(kind, "", end{peer: trace.NoPeer, bytes: call[callBytes]})
	}
}

// addOne adds the send or receive that a call must have. Extrae writes no record for one with MPI_PROC_NULL, or that found no partner.
func (t *translator) addOne(kind trace.Kind, ends []end) {
	switch {
	case len(ends) > 0:
		t.addAll(ends)
	case t.row.Status != trace.Blocked:
		t.add(kind, "", end{peer: trace.NullPeer})
	case kind == trace.Recv:
		t.add(kind, "", end{peer: trace.AnyPeer, tag: trace.AnyTag})
	}
}

func (t *translator) addAll(ends []end) {
	for _, e := range ends {
		t.add(trace.Kind(e.kind), "", e)
	}
}

func (t *translator) addCollective(call *column.Row) {
	c := t.comms[call[callComm]]
	if c == nil || !c.isUsed {
		t.log.Add(trace.NoteOmitted, t.number, 0, "a collective names no communicator of the header, so it is kept as a local call")
		return
	}
	share := end{peer: trace.NoPeer, bytes: call[callBytes]}
	if t.row.Called.Rooted() && call[callRooted] < int64(len(c.roots)) {
		share.peer = int64(c.roots[call[callRooted]].rank)
	}
	t.add(trace.Collective, c.Name, share)
}

func (t *translator) add(kind trace.Kind, comm string, e end) {
	r, marks := &t.row, source.Marks{uint64(e.message)}
	r.Kind, r.Comm, r.Peer, r.Tag, r.Bytes = kind, comm, int(e.peer), int(e.tag), e.bytes
	if t.held != nil {
		t.held.Hold(r, marks, source.MergeTime(&r.Event, r.Called))
	} else if t.err == nil {
		t.err = t.append(r, marks)
	}
	r.Continues = true
}

// append gives a receive the request of its post. The trace does not say when a send or a collective completes, so those have none.
func (t *translator) append(r *source.Row, marks source.Marks) error {
	message := marks[0]
	r.Request = trace.NoRequest
	if r.Kind == trace.Post {
		r.Request, r.Bytes = t.requests.Take(), 0
		t.posted[message] = r.Request
	} else if request, isPosted := t.posted[message]; isPosted && r.Kind == trace.Recv {
		r.Request = request
		t.requests.Release(request)
		delete(t.posted, message)
	}
	if err := t.out.Add(&r.Event); err != nil {
		return inputerr.InFile(t.path, inputerr.AtLine(int(r.Place), err))
	}
	return nil
}
