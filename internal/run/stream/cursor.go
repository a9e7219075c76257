// Package stream reads a rank's events in order, a batch at a time, from a trace
// in memory or from a file that is still being read.
//
// An event is named by its position: its place among the rank's events in the whole run, from 0.
package stream

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Batch is the events From up to but without To. Event i has the position Events.Offset()+i.
type Batch struct {
	Events   *trace.Rank
	From, To int
}

// Cursor is a place in the events of one rank.
type Cursor struct {
	// Rank is the rank's number in the world.
	Rank int

	omitted   *store.Omitted // nil if nothing is known to be left out
	mayCancel bool           // some request may end by being cancelled
	events    *trace.Rank    // those at hand
	next      int
	more      <-chan *trace.Rank // nil if events is all there is
}

// Over returns a cursor at the start of a rank in a trace.
func Over(r *trace.Rank) *Cursor {
	c := &Cursor{Rank: r.Number(), omitted: store.Of(r).Omitted, events: r}
	c.mayCancel = r.HasStatus(trace.Cancelled) || c.omitted != nil && slices.ContainsFunc(c.omitted.Ops, isCancelledSend)
	return c
}

func isCancelledSend(op store.OmittedOp) bool { return op.Role == store.Sends && op.Count == 0 }

// Next returns up to limit further events. It reports false at the end.
func (c *Cursor) Next(limit int) (Batch, bool) {
	for c.next == c.events.Len() {
		if c.more == nil {
			return Batch{}, false
		}
		events, open := <-c.more
		if !open {
			c.more = nil
			return Batch{}, false
		}
		c.events, c.next = events, 0
	}
	from := c.next
	c.next += min(limit, c.events.Len()-from)
	return Batch{c.events, from, c.next}, true
}

// Events yields the further events, each with its position.
func (c *Cursor) Events(yield func(int, trace.Event) bool) {
	for b, more := c.Next(1); more; b, more = c.Next(1) {
		if !yield(b.Events.Offset()+b.From, b.Events.Event(b.From)) {
			return
		}
	}
}

// Done returns how many events of a rank in a trace have been read.
func (c *Cursor) Done() int { return c.next }
