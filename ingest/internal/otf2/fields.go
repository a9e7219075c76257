package otf2

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
)

// undefined is the value of a 32-bit reference that refers to nothing.
const undefined = math.MaxUint32

// fields reads the values of a record's body. Past its end they are zero, and it is damaged.
type fields struct {
	// data has a word of spare capacity, so that any integer can be loaded whole.
	data      []byte
	at        int
	bigEndian bool
	damaged   bool
}

const wordSize = 8

func (f *fields) more() bool { return f.at < len(f.data) }

// fixed reads an integer of up to eight bytes.
func (f *fields) fixed(size int) uint64 {
	at := f.at
	if f.at += size; f.at > len(f.data) {
		f.at, f.damaged = len(f.data), true
		return 0
	}
	word := binary.LittleEndian.Uint64(f.data[at : at+wordSize])
	if f.bigEndian {
		return bits.ReverseBytes64(word) >> (64 - 8*size)
	}
	return word & (1<<(8*size) - 1)
}

func (f *fields) byte() byte { return byte(f.fixed(1)) }

// c64 reads a compressed integer: its size, and then that many bytes.
func (f *fields) c64() uint64 {
	if !f.more() {
		f.damaged = true
		return 0
	}
	size := int(f.data[f.at])
	f.at++
	if size > wordSize {
		f.damaged = f.damaged || size != 0xFF
		return math.MaxUint64
	}
	return f.fixed(size)
}

func (f *fields) c32() uint32 {
	value := f.c64()
	f.damaged = f.damaged || value > undefined && value != math.MaxUint64
	return uint32(value)
}

// count reads the length of a list, each element of which takes a byte at least.
func (f *fields) count() int {
	n := f.c64()
	if n > uint64(len(f.data)-f.at) {
		f.damaged = true
		return 0
	}
	return int(n)
}

func (f *fields) text() string {
	text, _, ended := bytes.Cut(f.data[f.at:], []byte{0})
	f.at, f.damaged = min(f.at+len(text)+1, len(f.data)), f.damaged || !ended
	return string(text)
}
