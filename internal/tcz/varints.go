package tcz

import (
	"encoding/binary"
	"math/bits"
)

// writer builds a sequence of variable-length integers and byte strings.
type writer []byte

func (w *writer) counts(values ...int) {
	for _, n := range values {
		*w = binary.AppendUvarint(*w, uint64(n))
	}
}

func (w *writer) signed(n int64) { *w = binary.AppendVarint(*w, n) }

func (w *writer) bytes(data []byte) {
	w.counts(len(data))
	*w = append(*w, data...)
}

// cursor reads what a writer built. Where that is impossible it gives zeros, and is damaged.
type cursor struct {
	data    []byte
	damaged bool
}

func (c *cursor) fail() { c.data, c.damaged = nil, true }

// done reports whether all was read, and made sense.
func (c *cursor) done() bool { return !c.damaged && len(c.data) == 0 }

func (c *cursor) unsigned() uint64 {
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.fail()
		return 0
	}
	c.data = c.data[size:]
	return n
}

func (c *cursor) signed() int64 { return unzigzag(c.unsigned()) }

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

// skip passes over some integers.
func (c *cursor) skip(count int) {
	const wordSize = 8
	for count > 0 && !c.damaged {
		// The last byte of each integer lacks the top bit, so a word's integers can be counted at once.
		var ends uint64
		if count >= wordSize && len(c.data) >= wordSize {
			ends = ^binary.LittleEndian.Uint64(c.data) & 0x8080808080808080
		}
		if ends == 0 {
			c.unsigned()
			count--
		} else {
			c.data, count = c.data[bits.Len64(ends)/8:], count-bits.OnesCount64(ends)
		}
	}
}

// varint reads a signed integer that skip has passed over, and so checks nothing.
func varint(data []byte) (value int64, size int) {
	var n uint64
	for ; data[size] >= 0x80; size++ {
		n |= uint64(data[size]&0x7F) << (7 * size & 63)
	}
	return unzigzag(n | uint64(data[size])<<(7*size&63)), size + 1
}

func (c *cursor) atMost(limit int) int {
	n := c.unsigned()
	if limit < 0 || n > uint64(limit) {
		c.fail()
		return 0
	}
	return int(n)
}

// length reads the length of a list, each element of which takes a byte at least.
func (c *cursor) length() int { return c.atMost(max(len(c.data)-1, 0)) }

func (c *cursor) bytes() []byte {
	n := c.length()
	if n > len(c.data) {
		c.fail()
		return nil
	}
	data := c.data[:n]
	c.data = c.data[n:]
	return data
}

// pick reads an index into a list, and returns that element.
func pick[T any](c *cursor, list []T) (element T) {
	if i := c.atMost(len(list) - 1); !c.damaged {
		element = list[i]
	}
	return element
}
