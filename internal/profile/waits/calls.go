package waits

import (
	"math"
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
	// sends has those of some receives, and posts those of the receives of some sends.
	sends, posts partners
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
	threaded, number := p.Events.Threaded(), int64(math.MinInt64)
	for event, e := range stream.Rows(p.Events, r.next, p.Events.Len()) {
		flags, function, thread := e.Field(store.FieldFlags), e.Field(store.FieldFunction), int64(0)
		start := time.Duration(e.Field(store.FieldStart))
		end := start + time.Duration(e.Field(store.FieldDuration))
		if threaded {
			thread = e.Field(store.FieldThread)
		}
		if n := len(c.rows); n > 0 && (thread != number || flags&store.ContinuesFlag == 0 && !c.rows[n-1].isRepeatedBy(function, start, end)) {
			r.finish(k, c, visit)
		}
		if len(c.rows) == 0 {
			if event >= p.End {
				return
			}
			if thread != number {
				c.thread, number = r.threadOf(thread), thread
			}
			c.first, c.function, c.failed = event, e.Function(), trace.Status(flags>>store.StatusShift) == trace.Failed
		}
		// Filling a row in place is much faster than copying a fresh one.
		c.rows = append(c.rows, row{})
		w := &c.rows[len(c.rows)-1]
		w.flags, w.function, w.origin, w.start, w.end = flags, function, e.Field(store.FieldOrigin), start, end
	}
	if len(c.rows) > 0 {
		r.finish(k, c, visit)
	}
}

// isRepeatedBy reports whether the next row belongs to the same call, although it does not say so.
// A file without the column "call" has a row for each request of an MPI_Waitall, and those fill the same time.
func (w *row) isRepeatedBy(function int64, start, end time.Duration) bool {
	return start == w.start && end == w.end && function == w.function && end != start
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

// isShifted reports whether tidying may have moved the entry of one of the call's events.
func (c *call) isShifted() bool {
	return c.shift != 0 || c.rows[len(c.rows)-1].start != c.rows[0].start
}
