package archive

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/outline/loops"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// row is a leaf of a block's loops: a shape, with the numbers that are the same in all its passes.
type row struct {
	shape    int32
	varying  uint8 // a bit for each number that is in a column instead
	constant numbers
}

// block is a stretch of one rank's events on its way into an archive.
type block struct {
	rank *trace.Rank
	from int

	shapes []shape
	// body is the rows, loops and columns. The shapes are encoded later, when all names are known.
	body spool.Blob
	// keys has each event's key for the clock, in two bytes.
	keys spool.Blob
}

// eventRange is some consecutive events of a rank, which it numbers from 0.
type eventRange struct {
	rank          *trace.Rank
	first, length int
}

func (r eventRange) Len() int                               { return r.length }
func (r eventRange) Event(i int) trace.Event                { return r.rank.Event(r.first + i) }
func (r eventRange) Times(i int) (start, end time.Duration) { return r.rank.Times(r.first + i) }

// events returns up to so many of a block's first events.
func (b *block) events(most int) eventRange {
	return eventRange{b.rank, b.from, min(most, b.rank.Len()-b.from)}
}

// analyser is the memory that one goroutine keeps from block to block.
type analyser struct {
	finder  loops.Finder[int32]
	symbols []int32
	numbers []numbers
	// These are by the position at which a leaf first occurs.
	varying []uint8
	rowAt   []int32

	rows  []row
	known map[row]int32
	tree  writer
}

func (a *analyser) analyse(b *block, timed bool, file *spool.File) error {
	events := b.events(blockEvents)
	var keys []byte
	b.shapes, keys = a.classify(events, timed)
	b.keys = file.Put(keys)
	nodes := a.finder.Find(a.symbols)
	a.varying = append(a.varying[:0], make([]uint8, len(a.symbols))...)
	a.rowAt = append(a.rowAt[:0], make([]int32, len(a.symbols))...)
	i := 0
	for leaf := range loops.Expand(nodes) {
		for n, value := range a.numbers[i] {
			a.varying[leaf.At] |= uint8(bit(value != a.numbers[leaf.At][n]) << n)
		}
		i++
	}
	a.rows, a.known, a.tree = a.rows[:0], map[row]int32{}, a.tree[:0]
	a.encodeLoops(nodes)
	var body writer
	body.counts(len(a.rows))
	for _, r := range a.rows {
		body.counts(int(r.shape), int(r.varying))
		for n, value := range r.constant {
			if r.varying>>n&1 == 0 {
				body.signed(value)
			}
		}
	}
	body = append(body, a.tree...)
	a.encodeColumns(&body, nodes)
	b.body = file.Put(body)
	return nil
}

// classify splits the events into their shapes and their numbers.
func (a *analyser) classify(events eventRange, timed bool) (list []shape, keys []byte) {
	a.symbols, a.numbers = slices.Grow(a.symbols[:0], events.Len()), slices.Grow(a.numbers[:0], events.Len())
	keys = make([]byte, 0, 2*events.Len()*bit(timed))
	shapes := shapeTable{known: map[shape]int32{}}
	var last trace.Event
	var requests recentRequests
	for i := range events.Len() {
		e := events.Event(i)
		s := shapeOf(&e, timed && e.Continues && e.Start == last.Start && e.End == last.End)
		symbol := shapes.symbolOf(&s)
		n := numbers{numberTag: int64(e.Tag), numberBytes: e.Bytes, numberRepeat: int64(e.Repeat - 1), numberCapacity: e.Capacity, numberOffset: e.Offset}
		if e.Capacity == e.Bytes && e.Bytes > 0 {
			n[numberCapacity] = fullCapacity
		}
		if e.Request != trace.NoRequest {
			n[numberPlace], n[numberDistance] = requests.encode(e.Request)
		}
		last.Start, last.End = e.Start, e.End
		a.symbols, a.numbers = append(a.symbols, symbol), append(a.numbers, n)
		if timed {
			keys = binary.LittleEndian.AppendUint16(keys, uint16(keyOf(symbol, s.flags, e.Bytes)))
		}
	}
	return shapes.list, keys
}

// shapeTable numbers shapes in the order in which they first occur.
type shapeTable struct {
	list  []shape
	known map[shape]int32
	// next has the symbol that last followed each. In a loop it follows again, which saves hashing its strings.
	next     []int32
	previous int32
}

func (t *shapeTable) symbolOf(s *shape) int32 {
	if len(t.list) > 0 && t.list[t.next[t.previous]] == *s {
		t.previous = t.next[t.previous]
		return t.previous
	}
	symbol, ok := t.known[*s]
	if !ok {
		symbol = int32(len(t.list))
		t.known[*s] = symbol
		t.list, t.next = append(t.list, *s), append(t.next, symbol)
	}
	t.next[t.previous], t.previous = symbol, symbol
	return symbol
}

// The codes of a node. A larger one is a row that has occurred before, plus nodeOldRow.
const (
	nodeLoop = iota
	nodeNewRow
	nodeOldRow
)

func (a *analyser) encodeLoops(nodes []loops.Node) {
	a.tree.counts(len(nodes))
	for _, node := range nodes {
		if node.Body != nil {
			a.tree.counts(nodeLoop, node.Count)
			a.encodeLoops(node.Body)
			continue
		}
		r := row{a.symbols[node.At], a.varying[node.At], a.numbers[node.At]}
		for n := range r.constant {
			r.constant[n] *= int64(^r.varying >> n & 1)
		}
		number, old := a.known[r]
		if old {
			a.tree.counts(nodeOldRow + int(number))
		} else {
			number = int32(len(a.rows))
			a.known[r], a.rows = number, append(a.rows, r)
			a.tree.counts(nodeNewRow)
		}
		a.rowAt[node.At] = number
	}
}

// encodeColumns puts each row's varying numbers together, where their patterns show.
func (a *analyser) encodeColumns(w *writer, nodes []loops.Node) {
	type columns struct {
		of   [len(numbers{})][]int64
		last numbers
	}
	all, i := make([]*columns, len(a.rows)), -1
	for leaf := range loops.Expand(nodes) {
		if i++; a.varying[leaf.At] == 0 {
			continue
		}
		if all[a.rowAt[leaf.At]] == nil {
			all[a.rowAt[leaf.At]] = new(columns)
		}
		c, values := all[a.rowAt[leaf.At]], a.numbers[i]
		for n, value := range values {
			if isDifference(n) {
				value -= c.last[n]
			}
			if a.varying[leaf.At]>>n&1 != 0 {
				c.of[n] = append(c.of[n], value)
			}
		}
		c.last = values
	}
	for n := range len(numbers{}) {
		for _, c := range all {
			if c != nil && c.of[n] != nil {
				encodeColumn(w, c.of[n])
			}
		}
	}
}

// encodeColumn stops where the values do not change any more, as often only the first pass differs.
func encodeColumn(w *writer, values []int64) {
	last := len(values) - 1
	for last > 0 && values[last-1] == values[last] {
		last--
	}
	w.counts(last)
	for _, value := range values[:last+1] {
		w.signed(value)
	}
}

// structure returns the piece that holds all of the block but its times.
func (b *block) structure(x *index, file *spool.File) (spool.Blob, error) {
	body, err := file.Get(b.body)
	var w writer
	w.counts(len(b.shapes))
	for i := range b.shapes {
		x.encodeShape(&w, &b.shapes[i], b.rank.Number())
	}
	return file.Put(append(w, body...)), err
}
