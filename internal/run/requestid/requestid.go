// Package requestid gives small numbers to the requests of one rank.
//
// A request takes the lowest number that is free. Every pass of a program's loop
// thus uses the same numbers, which keeps a trace small and lets it pack well.
package requestid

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
