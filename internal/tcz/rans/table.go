// Package rans codes integers by their measured distribution, with an asymmetric numeral system.
//
// An integer is a token, which is its sign and leading bits, and then its other bits as they are.
package rans

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// leadingBits are those of a magnitude that its token holds.
	leadingBits = 5
	octave      = 1 << (leadingBits - 1)
	// negative is added to the token of the complement of a negative integer.
	negative = 1024
	tokens   = 2 * negative

	// precision is the number of bits of a probability.
	precision = 11
	slots     = 1 << precision
)

func tokenOf(value int64) int {
	sign := value >> 63
	size := bits.Len64(uint64(value^sign)>>(leadingBits-1)|1) - 1 // of the rest
	return int(sign)&negative + size*octave + int((value^sign)>>(size%64))
}

// Counts says how often each token occurs. The zero value is empty.
type Counts []int

// Add counts an integer.
func (c *Counts) Add(value int64) {
	token := tokenOf(value)
	c.grow(token + 1)
	(*c)[token]++
}

// Merge adds other counts.
func (c *Counts) Merge(other Counts) {
	c.grow(len(other))
	for token, n := range other {
		(*c)[token] += n
	}
}

func (c *Counts) grow(length int) {
	if length > len(*c) {
		*c = append(*c, make([]int, length-len(*c))...)
	}
}

// Weights returns the form in which a distribution is stored: the square roots of its counts, scaled to fit.
func (c Counts) Weights() []byte {
	const heaviest = 64
	if len(c) == 0 {
		return nil
	}
	weights, scale := make([]byte, len(c)), min(1, heaviest*heaviest/float64(slices.Max(c)))
	for token, n := range c {
		weights[token] = byte(max(math.Round(math.Sqrt(float64(n)*scale)), float64(min(n, 1))))
	}
	return weights
}

// span is a token's share of the slots, with all that decoding it takes.
type span struct {
	start, width uint16
	// first is how many bits of the rest share the token's step, and further is how many follow.
	first, further uint8
	// The integer is lead and then the rest, XORed with sign. So a span takes 8 bytes, and more stay in the cache.
	lead uint8
	sign int8
}

// Table is a distribution, ready for coding.
type Table struct {
	spans []span // of the tokens that occur, in order
	// Each word of ends has a bit for 64 slots. last has the span of a word's last slot, and a bit marks where an earlier
	// span ends. Counting those bits finds a slot's span, and takes far less of the cache than a list would.
	ends [slots / 64]uint64
	last [slots / 64]uint16
	// byToken has the span of each token.
	byToken []uint16
}

// NewTable returns nil if the weights are those of no distribution.
func NewTable(weights []byte) *Table {
	used, total := 0, 0
	for _, w := range weights {
		used, total = used+min(int(w), 1), total+int(w)*int(w)
	}
	if used == 0 || len(weights) > tokens {
		return nil
	}
	// Each token has one slot, and its share of the others. Rounding sums, not shares, leaves none over.
	t, sum, start := &Table{spans: make([]span, 0, used), byToken: make([]uint16, len(weights))}, 0, 0
	for token, w := range weights {
		if w == 0 {
			continue
		}
		sum += int(w) * int(w)
		end := len(t.spans) + 1 + sum*(slots-used)/total
		t.byToken[token] = uint16(len(t.spans))
		if end%64 != 0 {
			t.ends[end/64] |= 1 << ((end - 1) % 64)
		}
		for word := start / 64; word < end/64; word++ {
			t.last[word] = t.byToken[token]
		}
		t.spans, start = append(t.spans, newSpan(token, start, end)), end
	}
	return t
}

func newSpan(token, start, end int) span {
	size := max(token%negative/octave, 1) - 1
	first := min(size, pieceBits)
	return span{uint16(start), uint16(end - start), uint8(first), uint8(size - first), uint8(token%negative - size*octave), -int8(token / negative)}
}
