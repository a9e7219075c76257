package rans

import (
	"encoding/binary"
	"slices"
)

const (
	// The state stays from lowest up to 2⁶³, by trading words of 32 bits with the stream.
	lowest   = 1 << 31
	wordBits = 32
	// pieceBits is the most bits that are coded as they are in one step.
	pieceBits = 24
)

// step narrows the state to width of the 2^bits values, from start.
type step struct {
	start uint32
	width uint16
	bits  uint8
}

// Encoder collects integers. The zero value is empty.
type Encoder struct{ steps []step }

// Put adds an integer that the table's counts included.
func (e *Encoder) Put(t *Table, value int64) {
	token, rest, size := split(value)
	e.steps = append(e.steps, step{uint32(t.spans[token].start), t.spans[token].width, precision})
	for size > 0 {
		piece := min(size, pieceBits)
		size -= piece
		e.steps = append(e.steps, step{uint32(rest>>size) & (1<<piece - 1), 1, uint8(piece)})
	}
}

// Finish returns the stream, and empties the Encoder. It works backwards, so that a Decoder works forwards.
func (e *Encoder) Finish() []byte {
	var stream []byte
	state := uint64(lowest)
	for _, s := range slices.Backward(e.steps) {
		width := uint64(s.width)
		if state >= width<<(63-s.bits) {
			stream = binary.BigEndian.AppendUint32(stream, uint32(state))
			state >>= wordBits
		}
		state = state/width<<s.bits + state%width + uint64(s.start)
	}
	stream, e.steps = binary.BigEndian.AppendUint64(stream, state), e.steps[:0]
	slices.Reverse(stream)
	return stream
}

// Decoder reads a stream. A damaged one gives meaningless integers, and is then not Done.
type Decoder struct {
	state   uint64
	stream  []byte
	damaged bool
}

// NewDecoder starts on a stream.
func NewDecoder(stream []byte) Decoder {
	if len(stream) < 8 {
		return Decoder{damaged: true}
	}
	return Decoder{state: binary.LittleEndian.Uint64(stream), stream: stream[8:]}
}

// Get returns the next integer. The table may be nil, which damages the stream.
func (d *Decoder) Get(t *Table) int64 {
	if t == nil {
		d.damaged = true
		return 0
	}
	slot := d.state % slots
	token := t.tokens[slot] % tokens
	s := t.spans[token]
	d.set(uint64(s.width)*(d.state>>precision) + slot - uint64(s.start))
	magnitude := int64(token % negative)
	if size := magnitude/octave - 1; size > 0 {
		for magnitude = magnitude%octave + octave; size > 0; size -= pieceBits {
			piece := uint(min(size, pieceBits))
			magnitude = magnitude<<piece | int64(d.state&(1<<piece-1))
			d.set(d.state >> piece)
		}
	}
	return magnitude ^ -int64(token/negative)
}

func (d *Decoder) set(state uint64) {
	if state < lowest {
		if len(d.stream) < 4 {
			d.damaged = true
			return
		}
		state = state<<wordBits | uint64(binary.LittleEndian.Uint32(d.stream))
		d.stream = d.stream[4:]
	}
	d.state = state
}

// Done reports whether the stream has been read exactly to its end.
func (d *Decoder) Done() bool { return !d.damaged && len(d.stream) == 0 && d.state == lowest }
