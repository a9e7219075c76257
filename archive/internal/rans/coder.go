package rans

import (
	"encoding/binary"
	"slices"
)

const (
	// The state stays from lowest up to 2⁶³, by trading words of 32 bits with the stream.
	lowest   = 1 << 31
	wordBits = 32
	// pieceBits is the most bits that are coded as they are in one step. The first piece shares the token's.
	pieceBits = 31 - precision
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
	for s, low := t.spans[t.byToken[token]], precision; size > 0 || low > 0; s, low = (span{width: 1}), 0 {
		piece := min(size, pieceBits)
		size -= piece
		e.steps = append(e.steps, step{uint32(rest>>size)&(1<<piece-1)<<low | uint32(s.start), s.width, uint8(low + piece)})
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
	at      int
	damaged bool
}

// NewDecoder starts on a stream.
func NewDecoder(stream []byte) Decoder {
	if len(stream) < 8 {
		return Decoder{damaged: true}
	}
	return Decoder{state: binary.LittleEndian.Uint64(stream), stream: stream, at: 8}
}

// Get returns the next integer. The table may be nil, which damages the stream.
func (d *Decoder) Get(t *Table) int64 {
	if t == nil {
		d.damaged = true
		return 0
	}
	slot := d.state % slots
	s := t.spanOf(uint16(slot))
	token := uint64(s.token)
	size := max(token%negative/octave, 1) - 1
	piece, rest := min(size, pieceBits)%64, d.state>>precision
	magnitude := (token%negative-size*octave)<<piece | rest&(1<<piece-1)
	d.set(uint64(s.width)*(rest>>piece) + slot - uint64(s.start))
	for size -= piece; size > 0; size -= piece {
		piece = min(size, pieceBits)
		magnitude = magnitude<<piece | d.state&(1<<piece-1)
		d.set(d.state >> piece)
	}
	return int64(magnitude ^ -(token / negative))
}

// set takes a word from the stream if the state is too low. That is unpredictable, so it takes no branch.
func (d *Decoder) set(state uint64) {
	var word uint64
	if d.at+4 <= len(d.stream) {
		word = uint64(binary.LittleEndian.Uint32(d.stream[d.at:]))
	}
	low := (state - lowest) >> 63
	d.state, d.at = state<<(low*wordBits%64)|word&-low, d.at+4*int(low)
}

// Done reports whether the stream has been read exactly to its end.
func (d *Decoder) Done() bool { return !d.damaged && d.at == len(d.stream) && d.state == lowest }
