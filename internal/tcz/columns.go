package tcz

import (
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// batchEvents are read from a trace together.
const batchEvents = len(column.Run{})

// columns has some consecutive events of a rank, field by field. That is several times faster to read than their Events.
type columns struct {
	rank   *trace.Rank
	first  int
	fields [column.Fields]column.Run
}

// load takes up a batch of events from first on, but none from end on, and returns their number.
func (c *columns) load(rank *trace.Rank, first, end int) int {
	table := &store.Of(rank).Events
	c.rank, c.first = rank, first
	for field := range c.fields {
		table.Read(field, first, end, &c.fields[field])
	}
	return min(end-first, batchEvents)
}

func (c *columns) at(field, i int) int64 { return c.fields[field][i&(batchEvents-1)] }

func (c *columns) times(i int) (start, end time.Duration) {
	start = time.Duration(c.at(store.FieldStart, i))
	return start, start + time.Duration(c.at(store.FieldDuration, i))
}

// shapeKey is the fields that make an event's shape, as the trace numbers them.
type shapeKey struct{ flags, function, peer, comm, site, thread, arguments int64 }

func (c *columns) keyOf(i int) shapeKey {
	return shapeKey{
		c.at(store.FieldFlags, i), c.at(store.FieldFunction, i), c.at(store.FieldPeer, i), c.at(store.FieldComm, i),
		c.at(store.FieldSite, i), c.at(store.FieldThread, i), c.at(store.FieldArguments, i),
	}
}

// hasKey is keyOf(i) == *k, without the copy.
func (c *columns) hasKey(i int, k *shapeKey) bool {
	return k.function == c.at(store.FieldFunction, i) && k.peer == c.at(store.FieldPeer, i) && k.flags == c.at(store.FieldFlags, i) &&
		k.site == c.at(store.FieldSite, i) && k.comm == c.at(store.FieldComm, i) && k.thread == c.at(store.FieldThread, i) &&
		k.arguments == c.at(store.FieldArguments, i)
}

// eventSort is the events of a rank that have one shapeKey.
type eventSort struct {
	key   shapeKey
	event trace.Event
	form  trace.Form
	// symbols are those of its shapes plus one, or zero, by whether an event has a request and whether it has the same times.
	symbols [2][2]int32
	// next is the sort that last followed it. In a loop that follows again, which saves hashing.
	next *eventSort
}

// eventReader reads a rank's events from its columns, and looks up the names of each sort once.
type eventReader struct {
	columns
	sorts map[shapeKey]*eventSort
	last  *eventSort
}

// each visits a rank's events from first up to but without end. Each is in its sort, until the next of that sort.
func (r *eventReader) each(rank *trace.Rank, first, end int, visit func(*eventSort) error) error {
	r.sorts, r.last = map[shapeKey]*eventSort{}, new(eventSort)
	for ; first < end; first += batchEvents {
		for i := range r.load(rank, first, end) {
			s := r.last.next
			if s == nil || !r.hasKey(i, &s.key) {
				s = r.find(i)
			}
			r.last = s
			e := &s.event
			e.Tag, e.Bytes, e.Request = int(r.at(store.FieldTag, i)), r.at(store.FieldBytes, i), trace.Request(r.at(store.FieldRequest, i))
			e.Repeat, e.Capacity, e.Offset = int(r.at(store.FieldRepeat, i))+1, r.at(store.FieldCapacity, i), r.at(store.FieldOffset, i)
			e.Start, e.End = r.times(i)
			if err := visit(s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *eventReader) find(i int) *eventSort {
	// A rank with ever new peers or arguments would have ever more sorts.
	const mostSorts = 1 << 13
	key := r.keyOf(i)
	s := r.sorts[key]
	if s == nil {
		if len(r.sorts) == mostSorts {
			clear(r.sorts)
		}
		s = &eventSort{key: key, event: r.rank.Event(r.first + i)}
		r.sorts[key] = s
	}
	r.last.next = s
	return s
}
