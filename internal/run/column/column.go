// Package column stores rows of integers in pointer-free packed blocks.
//
// Within a block, each field keeps its smallest value once and every row's
// distance from it in as few whole bytes as the largest needs. A field that
// does not vary takes no space, and reading a value takes no branch.
package column

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// Fields is the number of values in a row.
const Fields = 16

const (
	blockShift = 8
	blockRows  = 1 << blockShift
	// groupBlocks share their memory, field by field, so that a pass over one field reads long stretches.
	groupBlocks = 32
	loadBytes   = 8              // values are loaded and stored as whole words
	blockBytes  = 24 + 16*Fields // the size of a block without its data
)

// Row is one value for each field.
type Row [Fields]int64

type field struct {
	base   int64
	offset uint32
	width  uint8
}

type block struct {
	data   []byte
	fields [Fields]field
}

// Table is a sequence of rows. Rows can be read once the table is sealed.
type Table struct {
	blocks []block
	staged []Row
	loose  []byte // the data of the blocks that are not yet in a group
	rows   int
	skip   int // the rows of the first block that a slice leaves out
	used   uint16

	file    *spool.File     // nil if all rows stay in memory
	spooled []spool.Piece   // the groups that follow the blocks
	held    map[int][]block // those of them that Hold has loaded
}

// These save each of many short tables from growing its own.
var (
	spareRows  = sync.Pool{New: func() any { return new([]Row) }}
	spareBytes = sync.Pool{New: func() any { return new([]byte) }}
)

// Len returns the number of rows.
func (t *Table) Len() int { return t.rows }

// Used reports whether any row has a value other than zero in the field.
func (t *Table) Used(field int) bool { return t.used&(1<<field) != 0 }

// Add appends a row and returns it. The caller must set every field.
func (t *Table) Add() *Row {
	if len(t.staged) == blockRows {
		t.pack()
	}
	if t.staged == nil {
		t.staged = (*spareRows.Get().(*[]Row))[:0]
	}
	n := len(t.staged)
	if n < cap(t.staged) {
		t.staged = t.staged[:n+1]
	} else {
		t.staged = append(t.staged, Row{})
	}
	t.rows++
	return &t.staged[n]
}

// AddColumns appends the first rows of some columns. A field without a column is zero.
// A whole block is packed as it is, if the rows so far fill whole blocks too.
func (t *Table) AddColumns(rows int, columns *[Fields]*Run) {
	if rows < blockRows || t.rows%blockRows != 0 {
		for i := range rows {
			row := t.Add()
			for f, values := range columns {
				row[f] = 0
				if values != nil {
					row[f] = values[i]
				}
			}
		}
		return
	}
	if len(t.staged) > 0 {
		t.pack()
	}
	var lows, highs Row
	for f, values := range columns {
		if values != nil {
			lows[f], highs[f] = values.bounds()
		}
	}
	t.rows += rows
	b, data := t.makeRoom(rows, &lows, &highs)
	for f, packed := range b.fields {
		if packed.width > 0 {
			columns[f].store(data[packed.offset:], packed.base, int(packed.width))
		}
	}
	t.addBlock(&b)
}

func (r *Run) bounds() (low, high int64) {
	low, high = r[0], r[0]
	for _, value := range r {
		low, high = min(low, value), max(high, value)
	}
	return low, high
}

func (r *Run) store(data []byte, base int64, width int) {
	if width == 1 {
		bytes := (*[blockRows]byte)(data)
		for i, value := range r {
			bytes[i] = byte(value - base)
		}
		return
	}
	for i, value := range r {
		binary.LittleEndian.PutUint64(data[i*width:i*width+loadBytes], uint64(value-base))
	}
}

// Seal packs the last rows. No row may be added afterwards.
func (t *Table) Seal() {
	if len(t.staged) > 0 {
		t.pack()
		spareRows.Put(new(t.staged))
	}
	if t.loose != nil {
		t.group(len(t.blocks) % groupBlocks)
		spareBytes.Put(new(t.loose))
	}
	t.staged, t.loose = nil, nil
}

// At returns one value.
func (t *Table) At(row, field int) int64 {
	row += t.skip
	b := &t.blocks[row>>blockShift]
	return b.fields[field].load(b.data, row&(blockRows-1))
}

// Run has room for what one Read returns.
type Run [blockRows]int64

// Read returns one field of the rows from first on. It stops before end, or earlier if the room is full.
// For each value it is several times faster than At.
func (t *Table) Read(field, first, end int, room *Run) []int64 {
	values := room[:min(end-first, len(room))]
	t.readInto(values, field, first)
	return values
}

func (t *Table) readInto(values []int64, field, first int) {
	for row := first + t.skip; len(values) > 0; {
		n := min(len(values), blockRows-row&(blockRows-1))
		t.blocks[row>>blockShift].read(values[:n], field, row&(blockRows-1))
		values, row = values[n:], row+n
	}
}

func (b *block) read(values []int64, field, row int) {
	f := b.fields[field]
	data := b.data[int(f.offset)+row*int(f.width):]
	switch width := int(f.width); width {
	case 0:
		for i := range values {
			values[i] = f.base
		}
	case 1:
		for i, value := range data[:len(values)] {
			values[i] = f.base + int64(value)
		}
	case 2:
		for i := range values {
			values[i] = f.base + int64(binary.LittleEndian.Uint16(data[2*i:]))
		}
	default:
		mask := masks[width&15]
		for i := range values {
			values[i] = f.base + int64(binary.LittleEndian.Uint64(data[i*width:])&mask)
		}
	}
}

// Load copies a whole row.
func (t *Table) Load(row int, into *Row) {
	row += t.skip
	b := &t.blocks[row>>blockShift]
	for f := range b.fields {
		into[f] = b.fields[f].load(b.data, row&(blockRows-1))
	}
}

// masks has the low bytes of a word, by their number.
var masks = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

func (f *field) load(data []byte, row int) int64 {
	at := int(f.offset) + row*int(f.width)
	return f.base + int64(binary.LittleEndian.Uint64(data[at:at+loadBytes])&masks[f.width&15])
}

func (t *Table) pack() {
	rows := t.staged
	lows, highs := rows[0], rows[0]
	widen(rows, t.used, &lows, &highs)
	b, data := t.makeRoom(len(rows), &lows, &highs)
	for f, packed := range b.fields {
		if packed.width > 0 {
			store(data[packed.offset:], rows, f, packed.base, int(packed.width))
		}
	}
	t.staged = rows[:0]
	t.addBlock(&b)
}

// makeRoom lays out a block whose values lie within some bounds, and returns the loose data with room for it.
func (t *Table) makeRoom(rows int, lows, highs *Row) (b block, data []byte) {
	if t.loose == nil {
		t.loose = (*spareBytes.Get().(*[]byte))[:0]
	}
	size := len(t.loose)
	for f := range Fields {
		low, high := lows[f], highs[f]
		width := (bits.Len64(uint64(high-low)) + 7) / 8
		b.fields[f] = field{base: low, offset: uint32(size), width: uint8(width)}
		size += width * rows
		if low|high != 0 {
			t.used |= 1 << f
		}
	}
	if size+loadBytes > cap(t.loose) { // growing by more than append does leaves less garbage
		t.loose = slices.Grow(t.loose, size+loadBytes+len(t.loose))
	}
	t.loose = t.loose[:size]
	return b, t.loose[:size+loadBytes]
}

func (t *Table) addBlock(b *block) {
	t.blocks = append(t.blocks, *b)
	if len(t.blocks)%groupBlocks == 0 {
		t.group(groupBlocks)
	}
}

func store(data []byte, rows []Row, field int, base int64, width int) {
	_ = rows[0][field]
	if width == 1 {
		data = data[:len(rows)]
		for i := range rows {
			data[i] = byte(rows[i][field] - base)
		}
		return
	}
	for i := range rows {
		// The next store overwrites the bytes beyond this value's width.
		binary.LittleEndian.PutUint64(data[i*width:i*width+loadBytes], uint64(rows[i][field]-base))
	}
}

// widen lowers lows and raises highs until they hold all the rows. used has a bit for each field that is seldom all zero.
func widen(rows []Row, used uint16, lows, highs *Row) {
	for f := range Fields {
		if used&(1<<f) == 0 && isZero(rows, f) {
			continue
		}
		low, high := lows[f], highs[f]
		for i := range rows {
			low, high = min(low, rows[i][f]), max(high, rows[i][f])
		}
		lows[f], highs[f] = low, high
	}
}

func isZero(rows []Row, field int) bool {
	var all int64
	for i := range rows {
		all |= rows[i][field&(Fields-1)]
	}
	return all == 0
}

// group gives the last blocks their final place.
func (t *Table) group(blocks int) {
	if blocks == 0 {
		return
	}
	size := len(t.loose) + loadBytes
	if t.file != nil && !t.file.Admit(size+blocks*blockBytes) {
		t.spoolGroup(blocks)
	} else {
		t.moveData(make([]byte, 0, size), blocks)
	}
	t.loose = t.loose[:0]
}

// moveData moves the data of the last blocks to an empty slice with enough room, field by field.
func (t *Table) moveData(data []byte, blocks int) []byte {
	rows := t.rows - len(t.spooled)*GroupRows
	all := data[:len(t.loose)+loadBytes]
	for f := range Fields {
		for i := len(t.blocks) - blocks; i < len(t.blocks); i++ {
			packed, at := &t.blocks[i].fields[f], len(data)
			data = append(data, t.loose[packed.offset:][:min(blockRows, rows-i*blockRows)*int(packed.width)]...)
			t.blocks[i].data, packed.offset = all, uint32(at)
		}
	}
	return all
}
