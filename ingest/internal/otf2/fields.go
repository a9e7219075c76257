package otf2

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/tracecomp/tracecomp/internal/otf2spec"
)

// fields reads the values of a record's body, which is data[at:end]. Past its end they are zero, and it is damaged.
type fields struct {
	// data goes on for more than a word beyond end, so that any integer can be loaded whole.
	data      []byte
	at, end   int
	bigEndian bool
	damaged   bool
}

const wordSize = 8

func (f *fields) more() bool { return f.at < f.end }

// integerAt returns an integer of up to eight bytes.
func (f *fields) integerAt(at, size int) uint64 {
	return f.ordered(binary.LittleEndian.Uint64(f.data[at:at+wordSize]), size)
}

// ordered returns the integer in the first bytes of a word.
func (f *fields) ordered(word uint64, size int) uint64 {
	word &= lowBytes[size&15]
	if f.bigEndian {
		return bits.RotateLeft64(bits.ReverseBytes64(word), 8*size)
	}
	return word
}

// lowBytes has the masks of so many bytes.
var lowBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

// fixed reads an integer of up to eight bytes.
func (f *fields) fixed(size int) uint64 {
	f.at += size
	if f.at > f.end {
		f.at, f.damaged = f.end, true
		return 0
	}
	return f.integerAt(f.at-size, size)
}

func (f *fields) byte() byte { return byte(f.fixed(1)) }

// c64 reads a compressed integer: its size, and then that many bytes.
func (f *fields) c64() uint64 {
	at := f.at + 1
	bytes := (*[1 + wordSize]byte)(f.data[at-1 : at+wordSize])
	size := int(bytes[0])
	switch {
	case size <= wordSize && at+size <= f.end:
		f.at = at + size
		return f.ordered(binary.LittleEndian.Uint64(bytes[1:]), size)
	case size == otf2spec.AllOnes && at <= f.end:
		f.at = at
		return math.MaxUint64
	}
	f.at, f.damaged = f.end, true
	return 0
}

func (f *fields) c32() uint32 {
	value := f.c64()
	if value+1 > otf2spec.Undefined+1 { // all ones is undefined too
		f.damaged = true
	}
	return uint32(value)
}

// count reads the length of a list, each element of which takes a byte at least.
func (f *fields) count() int {
	n := f.c64()
	if n > uint64(f.end-f.at) {
		f.damaged = true
		return 0
	}
	return int(n)
}

func (f *fields) text() string {
	text, _, ended := bytes.Cut(f.data[f.at:f.end], []byte{0})
	f.at, f.damaged = min(f.at+len(text)+1, f.end), f.damaged || !ended
	return string(text)
}
