// Package tickets numbers the requests of a format that has no small numbers for them.
//
// Each takes the lowest number that is free, so every pass of a program's loop
// uses the same ones, and a trace stays small and packs well.
package tickets

import (
	"math/bits"

	"github.com/tracecomp/tracecomp/trace"
)

// Pool knows which numbers are in use. The zero value has none in use.
type Pool struct {
	taken []uint64
	full  int // the words before this one have no free number
}

// Take returns the lowest free number.
func (p *Pool) Take() trace.Request {
	for p.full < len(p.taken) && p.taken[p.full] == ^uint64(0) {
		p.full++
	}
	if p.full == len(p.taken) {
		p.taken = append(p.taken, 0)
	}
	bit := bits.TrailingZeros64(^p.taken[p.full])
	p.taken[p.full] |= 1 << bit
	return trace.Request(64*p.full + bit + 1)
}

// Release frees a number that Take returned.
func (p *Pool) Release(r trace.Request) {
	word := int((r - 1) / 64)
	p.taken[word] &^= 1 << ((r - 1) % 64)
	p.full = min(p.full, word)
}
