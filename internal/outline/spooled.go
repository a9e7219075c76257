package outline

import (
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// A rank whose events are spooled has one thread, and its labels are spooled too. They are
// read back for each pass over them, so that memory holds only the ranks that are being worked on.

// open returns the k-th thread with its labels in memory. If they cannot be read, it has none, and Find fails.
func (c *calls) open(k int) thread {
	t := c.threads[k]
	if t.spooled == nil {
		return t
	}
	labels, err := store.Of(c.trace).Spool.AppendNumbers(make([]int32, 0, t.rank.Len()), t.spooled.piece)
	if err != nil {
		c.failure.Store(&err)
	}
	t.spooled.table.renumber(labels)
	return thread{rank: t.rank, labels: labels}
}

// eventsOf returns the events of an open thread's rank in memory, as far as the thread goes. It returns nil if Find is to fail.
func (c *calls) eventsOf(t *thread) *trace.Rank {
	if store.Of(t.rank).Events.InMemory() {
		return t.rank
	}
	events, err := store.Derive(t.rank, []store.Span{{End: len(t.labels)}})
	if err != nil {
		c.failure.Store(&err)
	}
	return events
}
