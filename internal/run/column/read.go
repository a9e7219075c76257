package column

import (
	"encoding/binary"
	"unsafe"
)

// masks has the low bytes of a word, by their number.
var masks = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// blockOf returns a row's page, and its block there.
func (t *Table) blockOf(row int) (unsafe.Pointer, *block) {
	if uint(row) >= uint(t.rows) {
		panic("column: row out of range")
	}
	page := t.pages[row>>groupShift].Start()
	return page, (*block)(unsafe.Add(page, row&(GroupRows-1)>>blockShift*int(unsafe.Sizeof(block{}))))
}

func (f *field) load(page unsafe.Pointer, row int) int64 {
	word := (*[loadBytes]byte)(unsafe.Add(page, int(f.offset)+row&(blockRows-1)*int(f.width)))
	return f.base + int64(binary.LittleEndian.Uint64(word[:])&masks[f.width&15])
}

// At returns one value.
func (t *Table) At(row, field int) int64 {
	if uint(row) >= uint(t.rows) {
		panic("column: row out of range")
	}
	// This is blockOf, which is too large to be inlined.
	page := t.pages[row>>groupShift].Start()
	b := (*block)(unsafe.Add(page, row&(GroupRows-1)>>blockShift*int(unsafe.Sizeof(block{}))))
	return b[field].load(page, row)
}

// Load copies a whole row.
func (t *Table) Load(row int, into *Row) {
	page, b := t.blockOf(row)
	for f := range b {
		into[f] = b[f].load(page, row)
	}
}

// Read returns one field of the rows from first on. It stops before end, or earlier if the room is full.
// For each value it is several times faster than At.
func (t *Table) Read(field, first, end int, room *Run) []int64 {
	values := room[:min(min(end, t.rows)-first, len(room))]
	for row, rest := first, values; len(rest) > 0; {
		n := min(len(rest), blockRows-row&(blockRows-1))
		page, b := t.blockOf(row)
		b[field].read(page, row&(blockRows-1), rest[:n])
		rest, row = rest[n:], row+n
	}
	return values
}

func (f *field) read(page unsafe.Pointer, row int, values []int64) {
	base, width := f.base, int(f.width)
	data := unsafe.Slice((*byte)(unsafe.Add(page, int(f.offset)+row*width)), len(values)*width+loadBytes)
	switch width {
	case 0:
		for i := range values {
			values[i] = base
		}
	case 1:
		for i, value := range data[:len(values)] {
			values[i] = base + int64(value)
		}
	default:
		mask, start := masks[width&15], unsafe.Pointer(&data[0])
		for i := range values {
			values[i] = base + int64(binary.LittleEndian.Uint64((*[loadBytes]byte)(unsafe.Add(start, i*width))[:])&mask)
		}
	}
}
