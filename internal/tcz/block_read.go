package tcz

import (
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// maxNesting is more than a block has room for, as each loop has two passes at least.
const maxNesting = 32

// unfolder turns a block's structure back into events. One goroutine keeps it from block to block.
type unfolder struct {
	shapes    []shapeState
	rows      []rowState
	seen      int     // the rows that the loops have named so far
	order     []int32 // each event's row
	structure []byte

	requests recentRequests
	times    timeReader

	// Sizes and times are read for a batch of events ahead, while the tables of times are in the cache.
	ahead [aheadEvents]eventAhead
	// taken counts the block's events that next has given.
	taken int
}

const aheadEvents = 4096

type eventAhead struct {
	bytes      int64
	start, end time.Duration
}

// shapeState is a shape with the one value that stands for all its events.
type shapeState struct {
	event trace.Event
	form  trace.Form
	flags int
	// verified is the key of an event of the trace that has been found to have this shape.
	verified shapeKey
}

type rowState struct {
	row
	passes  int32 // how many events it stands for
	columns []columnState
	sizes   columnState // it is not among the columns
}

// columnState is how far a column has been read. Its values stay in the structure until their events are due.
type columnState struct {
	number  *int64 // the row's, which has the last value
	at, end int32
	stored  int64
	keep    int64 // a mask for the last value: all ones if the column holds differences
}

// decode reads the structure of a block with a number of events, and reports whether it makes sense.
func (u *unfolder) decode(x *index, data []byte, rank, events int) bool {
	c := &cursor{data: data}
	u.shapes, u.rows, u.seen, u.order = u.shapes[:0], u.rows[:0], 0, slices.Grow(u.order[:0], events)
	u.structure = data
	for n := c.atMost(events); n > 0 && !c.damaged; n-- {
		s := x.decodeShape(c, rank)
		u.shapes = append(u.shapes, shapeState{event: s.event(), flags: s.flags})
	}
	for n := c.atMost(events); n > 0 && !c.damaged; n-- {
		r := row{shape: int32(c.atMost(len(u.shapes) - 1)), varying: uint8(c.atMost(1<<x.numberCount() - 1))}
		for n := range x.numberCount() {
			if r.varying>>n&1 == 0 {
				r.constant[n] = c.signed()
			}
		}
		u.rows = append(u.rows, rowState{row: r})
	}
	if u.decodeLoops(c, events, 0); c.damaged || len(u.order) != events {
		return false
	}
	u.findColumns(c)
	return c.done()
}

func (u *unfolder) decodeLoops(c *cursor, events, depth int) {
	for n := c.length(); n > 0 && !c.damaged; n-- {
		switch code := c.atMost(nodeOldRow + u.seen - 1); {
		case c.damaged || len(u.order) == events || depth > maxNesting || code == nodeNewRow && u.seen == len(u.rows):
			c.fail()
		case code == nodeNewRow:
			u.order = append(u.order, int32(u.seen))
			u.seen++
		case code >= nodeOldRow:
			u.order = append(u.order, int32(code-nodeOldRow))
		default:
			passes, start := c.atMost(events), len(u.order)
			u.decodeLoops(c, events, depth+1)
			end := start + passes*(len(u.order)-start)
			if end <= len(u.order) || end > events {
				c.fail()
				return
			}
			for len(u.order) < end {
				u.order = append(u.order, u.order[start:min(len(u.order), start+end-len(u.order))]...)
			}
		}
	}
}

func (u *unfolder) findColumns(c *cursor) {
	for _, number := range u.order {
		u.rows[number].passes++
	}
	for n := range len(numbers{}) {
		for i := range u.rows {
			r := &u.rows[i]
			if r.varying>>n&1 == 0 {
				continue
			}
			length := c.atMost(int(r.passes)-1) + 1
			at := len(u.structure) - len(c.data)
			c.skip(length)
			end := len(u.structure) - len(c.data)
			column := columnState{number: &r.constant[n], at: int32(at), end: int32(end), keep: -int64(bit(isDifference(n)))}
			if n == numberBytes {
				r.sizes = column
			} else {
				r.columns = append(r.columns, column)
			}
		}
	}
}

// begin prepares for the events of the decoded block. Without a clock, their times are zero.
func (u *unfolder) begin(clock *clock, times []byte) {
	u.times.reset(clock, times)
	u.requests, u.taken = recentRequests{}, 0
}

func (u *unfolder) readAhead() {
	for i, row := range u.order[u.taken:min(u.taken+aheadEvents, len(u.order))] {
		r, e := &u.rows[row], &u.ahead[i]
		if c := &r.sizes; c.at < c.end {
			var size int
			r.constant[numberBytes], size = varint(u.structure[c.at:])
			c.at += int32(size)
		}
		e.bytes = r.constant[numberBytes]
		if key := keyOf(r.shape, u.shapes[r.shape].flags, e.bytes); u.times.clock != nil && key != sameTimes {
			u.times.read(key)
		}
		e.start, e.end = u.times.start, u.times.end
	}
}

// next returns the block's next event in its shape, where it stays until the next. Its row is the next in the order.
func (u *unfolder) next(row int32) *shapeState {
	if u.taken%aheadEvents == 0 {
		u.readAhead()
	}
	r, ahead := &u.rows[row], &u.ahead[uint(u.taken)%aheadEvents]
	u.taken++
	for i := range r.columns {
		c := &r.columns[i]
		if c.at < c.end {
			var size int
			c.stored, size = varint(u.structure[c.at:])
			c.at += int32(size)
		}
		*c.number = *c.number&c.keep + c.stored
	}
	s, n := &u.shapes[r.shape], &r.constant
	e := &s.event
	e.Tag, e.Bytes, e.Repeat = int(n[numberTag]), ahead.bytes, int(n[numberRepeat])+1
	e.Capacity, e.Offset = n[numberCapacity], n[numberOffset]
	if e.Capacity == fullCapacity {
		e.Capacity = e.Bytes
	}
	if s.flags&flagRequest != 0 {
		e.Request = u.requests.decode(n[numberPlace], n[numberDistance])
	}
	e.Start, e.End = ahead.start, ahead.end
	return s
}
