package tcz

import (
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/outline/loops"
	"github.com/tracecomp/tracecomp/internal/run/column"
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
	numbers column.Table
	// nodes are the loops of the symbols in folded.
	nodes  []loops.Node
	folded []int32
	// leafAt has, for each event, the position at which its leaf first occurs. The three after it are by that position.
	leafAt  []int32
	first   []int64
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
	a.findLoops()
	a.findVarying()
	a.rows, a.known, a.tree = a.rows[:0], map[row]int32{}, a.tree[:0]
	a.encodeLoops(a.nodes)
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
	a.encodeColumns(&body)
	b.body = file.Put(body)
	return nil
}

// zeros returns a list of some length, in the memory of an old one.
func zeros[T any](old []T, length int) []T { return append(old[:0], make([]T, length)...) }

// numbersOf yields one of the numbers of each event, with the event's position.
func (a *analyser) numbersOf(number int) iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		var room column.Run
		for first := 0; first < a.numbers.Len() && a.numbers.Used(number); first += len(room) {
			for i, value := range a.numbers.Read(number, first, a.numbers.Len(), &room) {
				if !yield(first+i, value) {
					return
				}
			}
		}
	}
}

// findLoops keeps the loops of the last block if they fit, as ranks often make the same calls.
func (a *analyser) findLoops() {
	if slices.Equal(a.symbols, a.folded) {
		return
	}
	a.nodes, a.folded, a.leafAt = a.finder.Find(a.symbols), append(a.folded[:0], a.symbols...), slices.Grow(a.leafAt[:0], len(a.symbols))
	for leaf := range loops.Expand(a.nodes) {
		a.leafAt = append(a.leafAt, int32(leaf.At))
	}
}

// findVarying finds the numbers of each leaf that are not the same in all its passes.
func (a *analyser) findVarying() {
	events := len(a.symbols)
	a.first, a.varying, a.rowAt = zeros(a.first, events), zeros(a.varying, events), zeros(a.rowAt, events)
	for n := range len(numbers{}) {
		for i, value := range a.numbersOf(n) {
			if at := a.leafAt[i]; int(at) == i {
				a.first[at] = value
			} else if value != a.first[at] {
				a.varying[at] |= 1 << n
			}
		}
	}
}

// classify splits the events into their shapes and their numbers.
func (a *analyser) classify(b *block, timed bool) (shapes []shape, keys []byte) {
	events := b.end() - b.from
	a.symbols, a.numbers = zeros(a.symbols, events), column.Table{}
	keys = make([]byte, 0, 2*events*bit(timed))
	symbols, i := map[shape]int32{}, 0
	var start, end time.Duration
	var requests recentRequests
	_ = a.events.each(b.rank, b.from, b.end(), func(s *eventSort) error { // only this function could fail
		e, n := &s.event, a.numbers.Add()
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
		*n = column.Row{}
		n[numberTag], n[numberBytes], n[numberRepeat] = int64(e.Tag), e.Bytes, int64(e.Repeat-1)
		n[numberCapacity], n[numberOffset] = e.Capacity, e.Offset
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
	a.numbers.Seal()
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
		r := row{shape: a.symbols[node.At], varying: a.varying[node.At]}
		for n := range r.constant {
			if r.varying>>n&1 == 0 && a.numbers.Used(n) {
				r.constant[n] = a.numbers.At(node.At, n)
			}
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
func (a *analyser) encodeColumns(w *writer) {
	var byRow []columnWriter
	for n := range len(numbers{}) {
		if !slices.ContainsFunc(a.rows, func(r row) bool { return r.varying>>n&1 != 0 }) {
			continue
		}
		byRow = zeros(byRow, len(a.rows))
		for i, value := range a.numbersOf(n) {
			if at := a.leafAt[i]; a.varying[at]>>n&1 != 0 {
				byRow[a.rowAt[at]].add(value, isDifference(n))
			}
		}
		for _, c := range byRow {
			if c.length > 0 {
				w.counts(c.length - 1)
				*w = append(*w, c.data...)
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
