package waits

import (
	"time"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// call is the one that is being read.
type call struct {
	rank   int
	events *trace.Rank
	// thread counts the rank's threads in the order of their first events.
	thread int
	// first is the index of the first of its rows.
	first    int
	rows     []row
	function *trace.Function
	failed   bool
	// The entry and the exit are tidied and corrected. The shift is what tidying added to the entry.
	entry, exit, shift time.Duration
	// needs is filled by findNeeds.
	needs []need
}

// row is one event of a call, as the columns have it.
type row struct {
	flags, function, origin int64
	start, end              time.Duration
}

func (w *row) kind() trace.Kind { return trace.Kind(w.flags & store.KindMask) }

// callReader is step 1 for one rank.
type callReader struct {
	next        int // the first event that is in no call yet
	threadIndex map[int64]int
	// lastExits has that of each thread's last call, on the rank's own clock.
	lastExits []time.Duration
}

// read visits the calls that begin in a piece. It uses c for all of them.
func (r *callReader) read(k *clock, p engine.Piece, c *call, visit func()) {
	c.rank, c.events, c.rows = p.Rank, p.Events, c.rows[:0]
	threaded, number := p.Events.Threaded(), int64(0)
	for event, e := range stream.Rows(p.Events, r.next, p.Events.Len()) {
		w := row{flags: e.Field(store.FieldFlags), function: e.Field(store.FieldFunction), origin: e.Field(store.FieldOrigin)}
		w.start, w.end = e.Times()
		if len(c.rows) > 0 {
			if w.continues(&c.rows[len(c.rows)-1]) && (!threaded || e.Field(store.FieldThread) == number) {
				c.rows = append(c.rows, w)
				continue
			}
			r.finish(k, c, visit)
		}
		if event >= p.End {
			return
		}
		if threaded {
			number = e.Field(store.FieldThread)
		}
		if threaded || event == 0 || r.next <= p.First {
			c.thread = r.threadOf(number)
		}
		c.first, c.function, c.failed = event, e.Function(), e.Status() == trace.Failed
		c.rows = append(c.rows, w)
	}
	if len(c.rows) > 0 {
		r.finish(k, c, visit)
	}
}

// continues reports whether a row belongs to the call of the one before it.
// A file without the column "call" has a row for each request of an MPI_Waitall. Those rows fill the same time, so they are one call too.
func (w *row) continues(last *row) bool {
	return w.flags&store.ContinuesFlag != 0 || w.start == last.start && w.end == last.end && w.function == last.function && w.end != w.start
}

func (r *callReader) threadOf(number int64) int {
	thread, known := r.threadIndex[number]
	if !known {
		if r.threadIndex == nil {
			r.threadIndex = map[int64]int{}
		}
		thread, r.threadIndex[number] = len(r.lastExits), len(r.lastExits)
		r.lastExits = append(r.lastExits, never)
	}
	return thread
}

// finish tidies a call's times and visits it. It cuts them to the rank's bounds, and keeps a thread's calls from overlapping.
// A call of the program's own becomes an instant at its end, so that its time counts as work.
func (r *callReader) finish(k *clock, c *call, visit func()) {
	own, entry, exit := &k.Ranks[c.rank], c.rows[0].start, c.rows[0].end
	r.next = c.first + len(c.rows)
	if c.function.Class == trace.ClassUnknown && !isMPI(c.function) {
		exit = min(exit, nextStart(c.events, r.next-1))
		entry = exit
	}
	entry = own.bound(max(entry, r.lastExits[c.thread]))
	exit = own.bound(max(exit, entry))
	r.lastExits[c.thread] = exit
	c.entry, c.exit, c.shift = entry, exit, entry-own.bound(c.rows[0].start)
	if k.Corrections != nil {
		c.entry, c.exit = k.correct(c.rank, entry), k.correct(c.rank, exit)
	}
	visit()
	c.rows = c.rows[:0]
}

// nextStart returns the start of the event that follows one on its thread.
func nextStart(events *trace.Rank, event int) time.Duration {
	for next := event + 1; next < events.Len(); next++ {
		if events.Thread(next) == events.Thread(event) {
			return startOf(events, next)
		}
	}
	return forever
}

// shiftOf returns the value of one of the call's rows in the clock's Shifts.
func (c *call) shiftOf(k *clock, i int) time.Duration {
	own := &k.Ranks[c.rank]
	return c.shift + own.bound(c.rows[0].start) - own.bound(c.rows[i].start)
}
