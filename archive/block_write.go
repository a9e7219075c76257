package archive

import (
	"encoding/binary"
	"math/bits"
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

func (b *block) end() int { return min(b.from+blockEvents, b.rank.Len()) }

// analyser is the memory that one goroutine keeps from block to block.
type analyser struct {
	events  eventReader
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
	var keys []byte
	b.shapes, keys = a.classify(b, timed)
	b.keys = file.Put(keys)
	nodes := a.finder.Find(a.symbols)
	a.varying = append(a.varying[:0], make([]uint8, len(a.symbols))...)
	a.rowAt = append(a.rowAt[:0], make([]int32, len(a.symbols))...)
	i := 0
	for leaf := range loops.Expand(nodes) {
		if first := &a.numbers[leaf.At]; a.numbers[i] != *first {
			for n, value := range &a.numbers[i] {
				a.varying[leaf.At] |= uint8(bit(value != first[n]) << n)
			}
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
func (a *analyser) classify(b *block, timed bool) (shapes []shape, keys []byte) {
	events := b.end() - b.from
	a.symbols, a.numbers = slices.Grow(a.symbols[:0], events)[:events], slices.Grow(a.numbers[:0], events)[:events]
	keys = make([]byte, 0, 2*events*bit(timed))
	symbols, i := map[shape]int32{}, 0
	var start, end time.Duration
	var requests recentRequests
	_ = a.events.each(b.rank, b.from, b.end(), func(s *eventSort) error { // only this function could fail
		e, n := &s.event, &a.numbers[i]
		same := timed && e.Continues && e.Start == start && e.End == end
		known := &s.symbols[bit(e.Request != trace.NoRequest)][bit(same)]
		if *known == 0 {
			shape := shapeOf(e, same)
			if symbols[shape] == 0 {
				shapes = append(shapes, shape)
				symbols[shape] = int32(len(shapes))
			}
			*known = symbols[shape]
		}
		symbol := *known - 1
		n[numberTag], n[numberBytes], n[numberRepeat] = int64(e.Tag), e.Bytes, int64(e.Repeat-1)
		n[numberCapacity], n[numberOffset], n[numberPlace], n[numberDistance] = e.Capacity, e.Offset, 0, 0
		if e.Capacity == e.Bytes && e.Bytes > 0 {
			n[numberCapacity] = fullCapacity
		}
		if e.Request != trace.NoRequest {
			n[numberPlace], n[numberDistance] = requests.encode(e.Request)
		}
		if timed {
			keys = binary.LittleEndian.AppendUint16(keys, uint16(keyOf(symbol, shapes[symbol].flags, e.Bytes)))
		}
		a.symbols[i], start, end = symbol, e.Start, e.End
		i++
		return nil
	})
	return shapes, keys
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
	all, i := make([][]columnWriter, len(a.rows)), -1
	for row, r := range a.rows {
		all[row] = make([]columnWriter, bits.OnesCount8(r.varying))
	}
	for leaf := range loops.Expand(nodes) {
		i++
		for j, varying := 0, a.varying[leaf.At]; varying != 0; j, varying = j+1, varying&(varying-1) {
			n := bits.TrailingZeros8(varying)
			all[a.rowAt[leaf.At]][j].add(a.numbers[i][n], isDifference(n))
		}
	}
	for n := range len(numbers{}) {
		for row, r := range a.rows {
			if r.varying>>n&1 != 0 {
				c := &all[row][0]
				w.counts(c.length - 1)
				*w, all[row] = append(*w, c.data...), all[row][1:]
			}
		}
	}
}

// columnWriter holds a column up to where its values last changed, as often only the first pass differs.
type columnWriter struct {
	data            writer
	length, repeats int
	value, stored   int64
}

func (c *columnWriter) add(value int64, asDifference bool) {
	stored := value
	if asDifference {
		stored -= c.value
	}
	if c.value = value; c.length > 0 && stored == c.stored {
		c.repeats++
		return
	}
	for range c.repeats {
		c.data.signed(c.stored)
	}
	c.data.signed(stored)
	c.length, c.repeats, c.stored = c.length+c.repeats+1, 0, stored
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
