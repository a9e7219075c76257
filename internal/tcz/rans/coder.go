package rans

import (
	"encoding/binary"
	"math/bits"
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

// Expect makes room for so many integers.
func (e *Encoder) Expect(count int) { e.steps = slices.Grow(e.steps, count+count/16) }

// Put adds an integer that the table's counts included.
func (e *Encoder) Put(t *Table, value int64) {
	s := &t.spans[t.byToken[tokenOf(value)]]
	rest, size := uint64(value^int64(s.sign))^uint64(s.lead)<<((s.first+s.further)%64), s.further%64
	e.steps = append(e.steps, step{uint32(rest>>size)<<precision | uint32(s.start), s.width, precision + s.first})
	for size > 0 {
		piece := min(size, pieceBits)
		size -= piece
		e.steps = append(e.steps, step{uint32(rest>>size) & (1<<piece - 1), 1, piece})
	}
}

// Finish returns the stream, and empties the Encoder. It works backwards, so that a Decoder works forwards.
func (e *Encoder) Finish() []byte {
	var stream []byte
	state := uint64(lowest)
	for _, s := range slices.Backward(e.steps) {
		width := uint64(s.width)
		if state >= width<<((63-s.bits)%64) {
			stream = binary.BigEndian.AppendUint32(stream, uint32(state))
			state >>= wordBits
		}
		state = state/width<<(s.bits%64) + state%width + uint64(s.start)
	}
	stream, e.steps = binary.BigEndian.AppendUint64(stream, state), e.steps[:0]
	slices.Reverse(stream)
	return stream
}

// Decoder reads a stream. A damaged one gives meaningless integers, and is then not Done.
// Its state is not part of it, but passed along, so that it stays in a register.
type Decoder struct {
	stream  []byte
	at      int
	damaged bool
}

// State is what a Decoder has taken from its stream and not yet decoded.
type State uint64

// NewDecoder starts on a stream.
func NewDecoder(stream []byte) (Decoder, State) {
	if len(stream) < 8 {
		return Decoder{damaged: true}, 0
	}
	return Decoder{stream: stream, at: 8}, State(binary.LittleEndian.Uint64(stream))
}

// Get returns the next integer. The table may be nil, which damages the stream.
func (d *Decoder) Get(t *Table, state State) (int64, State) {
	if t == nil {
		d.damaged = true
		return 0, state
	}
	slot, above := state%slots, state>>precision
	s := &t.spans[int(t.last[slot/64])-bits.OnesCount64(t.ends[slot/64]>>(slot%64))]
	left := above >> (s.first % 64)
	rest := above + (State(s.lead)-left)<<(s.first%64)
	state = d.refill(State(s.width)*left + (slot - State(s.start)))
	for size := s.further; size > 0; {
		piece := min(size, pieceBits) % 64
		rest, size = rest<<piece|state&(1<<piece-1), size-piece
		state = d.refill(state >> piece)
	}
	return int64(s.sign) ^ int64(rest), state
}

// refill takes a word from the stream if the state is too low.
func (d *Decoder) refill(state State) State {
	if state < lowest {
		state <<= wordBits
		if d.at += 4; d.at <= len(d.stream) {
			state |= State(binary.LittleEndian.Uint32(d.stream[d.at-4:]))
		}
	}
	return state
}

// Done reports whether the stream has been read exactly to its end.
func (d *Decoder) Done(state State) bool {
	return !d.damaged && d.at == len(d.stream) && state == lowest
}
