// Package column stores rows of integers in pointer-free packed blocks.
//
// Within a block, each field keeps its smallest value once and every row's
// distance from it in as few whole bytes as the largest needs. A field that
// does not vary takes no space, and reading a value takes no branch.
package column

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// Fields is the number of values in a row.
const Fields = 16

const (
	blockShift = 8
	blockRows  = 1 << blockShift
	// The blocks of a group share a page, field by field, so that a pass over one field reads long stretches.
	groupShift  = 11
	groupBlocks = GroupRows / blockRows
	// GroupRows share a page.
	GroupRows = 1 << groupShift
	wordBytes = 8
	// padding follows the last value, since values are loaded and stored as whole words or vectors.
	padding = 16
)

// Row is one value for each field.
type Row [Fields]int64

type field struct {
	base   int64
	offset uint32
	width  uint8
}

// block says where each field of some rows lies. A page begins with those of its rows.
type block [Fields]field

// Table is a sequence of rows. Rows can be read once the table is sealed.
type Table struct {
	pages []*spool.Page
	rows  int
	// used has a bit for each field with a value other than zero, and lengths the bits that its highest value takes.
	used    uint16
	lengths [Fields]uint8
	cache   *spool.Cache

	// The rest is the rows that are not yet in a page. The blocks' offsets are into loose.
	blocks []block
	loose  []byte
	staged []Row
}

// SpoolTo gives an empty table's pages to a cache.
func (t *Table) SpoolTo(cache *spool.Cache) { t.cache = cache }

// Cache returns the one that SpoolTo gave.
func (t *Table) Cache() *spool.Cache { return t.cache }

// These save each of many short tables from growing its own.
var (
	spareRows  = sync.Pool{New: func() any { return new(make([]Row, 1)) }}
	spareBytes = sync.Pool{New: func() any { return new([]byte) }}
)

// Len returns the number of rows.
func (t *Table) Len() int { return t.rows }

// Used reports whether any row has a value other than zero in the field.
func (t *Table) Used(field int) bool { return t.used&(1<<field) != 0 }

// Exceeds reports whether any row has a value in the field that takes more than so many bits.
func (t *Table) Exceeds(field, bits int) bool { return int(t.lengths[field]) > bits }

// Add appends a row and returns it. The caller must set every field.
func (t *Table) Add() *Row {
	if len(t.staged) == cap(t.staged) {
		t.makeStagingRoom()
	}
	t.rows++
	t.staged = t.staged[:len(t.staged)+1]
	return &t.staged[len(t.staged)-1]
}

// makeStagingRoom packs the staged rows, or lets them grow up to a block.
func (t *Table) makeStagingRoom() {
	switch n := len(t.staged); n {
	case blockRows:
		t.pack()
	case 0:
		t.staged = (*spareRows.Get().(*[]Row))[:0]
	default:
		t.staged = append(make([]Row, 0, 2*n), t.staged...)
	}
}

// Columns has some values for each field. One without values is zero.
type Columns [Fields][]int64

// AddColumns appends the rows of some columns from first up to but without end.
func (t *Table) AddColumns(columns *Columns, first, end int) {
	for first < end {
		rows := min(end-first, blockRows-t.rows%blockRows)
		if rows == blockRows {
			t.packColumns(columns, first)
		} else {
			t.stageColumns(columns, first, first+rows)
		}
		first += rows
	}
}

// stageColumns takes rows that lie in one block.
func (t *Table) stageColumns(columns *Columns, first, end int) {
	for range end - first {
		*t.Add() = Row{}
	}
	rows := t.staged[len(t.staged)-(end-first):]
	for f, values := range columns {
		for i := 0; values != nil && i < len(rows); i++ {
			rows[i][f] = values[first+i]
		}
	}
}

// packColumns takes a whole block.
func (t *Table) packColumns(columns *Columns, first int) {
	if len(t.staged) > 0 {
		t.pack()
	}
	var lows, highs Row
	for f, values := range columns {
		if values != nil {
			lows[f], highs[f] = boundsOf((*Run)(values[first:]))
		}
	}
	t.rows += blockRows
	b, data := t.makeRoom(blockRows, &lows, &highs)
	for f, packed := range b {
		if packed.width > 0 {
			narrow(data[packed.offset:], (*Run)(columns[f][first:]), packed.base, int(packed.width))
		}
	}
	t.addBlock(&b)
}

// Seal packs the last rows. No row may be added afterwards.
func (t *Table) Seal() {
	if len(t.staged) > 0 {
		t.pack()
	}
	if t.staged != nil {
		spareRows.Put(new(t.staged))
	}
	if t.loose != nil {
		t.group()
		spareBytes.Put(new(t.loose))
	}
	t.blocks, t.staged, t.loose = nil, nil, nil
}

// Run has room for what one Read returns.
type Run [blockRows]int64

func (t *Table) pack() {
	rows := t.staged
	lows, highs := rows[0], rows[0]
	widen(rows, &lows, &highs)
	b, data := t.makeRoom(len(rows), &lows, &highs)
	for f, packed := range b {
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
		b[f] = field{base: low, offset: uint32(size), width: uint8(width)}
		size += width * rows
		if low|high != 0 {
			t.used |= 1 << f
		}
		t.lengths[f] = max(t.lengths[f], uint8(bits.Len64(uint64(max(high, 0)))))
	}
	if size+padding > cap(t.loose) { // growing by more than append does leaves less garbage
		t.loose = slices.Grow(t.loose, size+padding+len(t.loose))
	}
	t.loose = t.loose[:size]
	return b, t.loose[:size+padding]
}

func (t *Table) addBlock(b *block) {
	t.blocks = append(t.blocks, *b)
	if len(t.blocks) == groupBlocks {
		t.group()
	}
}

// group makes a page of the loose blocks.
func (t *Table) group() {
	if len(t.blocks) == 0 {
		return
	}
	rows, head := t.rows-len(t.pages)*GroupRows, len(t.blocks)*int(unsafe.Sizeof(block{}))
	page := make([]byte, head+len(t.loose)+padding)
	blocks, end := unsafe.Slice((*block)(unsafe.Pointer(&page[0])), len(t.blocks)), head
	for f := range Fields {
		for i := range blocks {
			packed := t.blocks[i][f]
			blocks[i][f].base, blocks[i][f].offset, blocks[i][f].width = packed.base, uint32(end), packed.width
			end += copy(page[end:], t.loose[packed.offset:][:min(blockRows, rows-i*blockRows)*int(packed.width)])
		}
	}
	t.pages = append(t.pages, t.cache.Keep(page))
	t.blocks, t.loose = t.blocks[:0], t.loose[:0]
}
