package archive

import (
	"math/bits"
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// maxNesting is more than a block has room for, as each loop has two passes at least.
const maxNesting = 32

// unfolder turns a block's structure back into events. One goroutine keeps it from block to block.
type unfolder struct {
	shapes []shape
	events []trace.Event // one for each shape
	rows   []rowState
	seen   int     // the rows that the loops have named so far
	order  []int32 // each event's row
	values []int64 // all columns

	requests recentRequests
	times    timeReader
	batch    [32]trace.Event
}

type rowState struct {
	row
	passes int32
	next   [len(numbers{})]int32 // the place in values of each column
}

// decode reads the structure of a block with a number of events, and reports whether it makes sense.
func (u *unfolder) decode(x *index, data []byte, rank, events int) bool {
	c := &cursor{data: data}
	u.shapes, u.events, u.rows, u.seen, u.order, u.values = u.shapes[:0], u.events[:0], u.rows[:0], 0, u.order[:0], u.values[:0]
	for n := c.atMost(events); n > 0 && !c.damaged; n-- {
		s := x.decodeShape(c, rank)
		u.shapes, u.events = append(u.shapes, s), append(u.events, s.event())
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
	u.decodeColumns(c)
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

func (u *unfolder) decodeColumns(c *cursor) {
	for _, number := range u.order {
		u.rows[number].passes++
	}
	for n := range len(numbers{}) {
		for i := range u.rows {
			r := &u.rows[i]
			if r.varying>>n&1 == 0 {
				continue
			}
			r.next[n] = int32(len(u.values))
			var stored, value int64
			last := c.atMost(int(r.passes) - 1)
			for pass := range int(r.passes) {
				if pass <= last {
					stored = c.signed()
				}
				value = value*int64(bit(isDifference(n))) + stored
				u.values = append(u.values, value)
			}
		}
	}
}

// unfold visits the events of the decoded block. Without a clock, their times are zero.
func (u *unfolder) unfold(clock *clock, times []byte, visit func(*trace.Event) error) error {
	if clock != nil {
		u.times.reset(clock, times)
	}
	u.requests = recentRequests{}
	// Copying an event just after it was written would stall the processor, so a batch is written first.
	for rows := range slices.Chunk(u.order, len(u.batch)) {
		for i, number := range rows {
			u.fill(&u.batch[i], &u.rows[number], clock != nil)
		}
		for i := range rows {
			if err := visit(&u.batch[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *unfolder) fill(e *trace.Event, r *rowState, timed bool) {
	for varying := r.varying; varying != 0; varying &= varying - 1 {
		n := bits.TrailingZeros8(varying)
		r.constant[n] = u.values[r.next[n]]
		r.next[n]++
	}
	*e = u.events[r.shape]
	e.Tag, e.Bytes, e.Repeat = int(r.constant[numberTag]), r.constant[numberBytes], int(r.constant[numberRepeat])+1
	e.Capacity, e.Offset = r.constant[numberCapacity], r.constant[numberOffset]
	if e.Capacity == fullCapacity {
		e.Capacity = e.Bytes
	}
	flags := u.shapes[r.shape].flags
	if flags&flagRequest != 0 {
		e.Request = u.requests.decode(r.constant[numberPlace], r.constant[numberDistance])
	}
	if timed {
		e.Start, e.End = u.times.next(keyOf(r.shape, flags, e.Bytes))
	}
}
