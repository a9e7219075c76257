package column

import (
	"encoding/binary"
	"unsafe"
)

// masks has the low bytes of a word, by their number.
var masks = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// Place is where a row lies. It gives several fields for little more than At takes for one.
type Place struct {
	page  unsafe.Pointer
	block *block
	row   int // in the block
}

// Find returns a row's place.
func (t *Table) Find(row int) Place {
	if uint(row) >= uint(t.rows) {
		panic("column: row out of range")
	}
	page := t.pages[row>>groupShift].Start()
	return Place{page, (*block)(unsafe.Add(page, row&(GroupRows-1)>>blockShift*int(unsafe.Sizeof(block{})))), row & (blockRows - 1)}
}

// At returns one value.
func (p Place) At(field int) int64 { return p.block[field].load(p.page, p.row) }

func (f *field) load(page unsafe.Pointer, row int) int64 {
	word := (*[wordBytes]byte)(unsafe.Add(page, int(f.offset)+row*int(f.width)))
	return f.base + int64(binary.LittleEndian.Uint64(word[:])&masks[f.width&15])
}

// At returns one value.
func (t *Table) At(row, field int) int64 {
	if uint(row) >= uint(t.rows) {
		panic("column: row out of range")
	}
	// This is Find, which is too large to be inlined.
	page := t.pages[row>>groupShift].Start()
	b := (*block)(unsafe.Add(page, row&(GroupRows-1)>>blockShift*int(unsafe.Sizeof(block{}))))
	return b[field].load(page, row&(blockRows-1))
}

// Load copies a whole row.
func (t *Table) Load(row int, into *Row) {
	p := t.Find(row)
	for f := range into {
		into[f] = p.At(f)
	}
}

// Read returns one field of the rows from first on. It stops before end, or earlier if the room is full.
// For each value it is several times faster than At.
func (t *Table) Read(field, first, end int, room *Run) []int64 {
	values := room[:min(min(end, t.rows)-first, len(room))]
	for row, rest := first, values; len(rest) > 0; {
		n := min(len(rest), blockRows-row&(blockRows-1))
		p := t.Find(row)
		p.block[field].read(p.page, p.row, rest[:n])
		rest, row = rest[n:], row+n
	}
	return values
}

func (f *field) read(page unsafe.Pointer, row int, values []int64) {
	width := int(f.width)
	unpack(values, unsafe.Slice((*byte)(unsafe.Add(page, int(f.offset)+row*width)), len(values)*width+padding), f.base, width)
}
