package mpi

import (
	"math/bits"
	"time"
)

// appointment is a message's arrival at a rank or, with no message, the rank's turn to run.
type appointment struct {
	at      time.Duration
	order   uint64 // settles ties, first come first served
	rank    int
	message *envelope
}

// before is 1 or 0. It has no branch, which would be a toss-up.
func (a *appointment) before(b *appointment) int {
	_, borrow := bits.Sub64(a.order, b.order, 0)
	_, borrow = bits.Sub64(uint64(a.at), uint64(b.at), borrow)
	return int(borrow)
}

// agenda is a binary heap of appointments. It is the simulation's hot path,
// where container/heap would allocate for each one.
type agenda struct {
	entries []appointment
	pushed  uint64
}

func (a *agenda) push(at time.Duration, rank int, message *envelope) {
	a.pushed++
	a.entries = append(a.entries, appointment{})
	a.raise(len(a.entries)-1, appointment{at, a.pushed, rank, message})
}

// raise puts an appointment into a hole, or above it.
func (a *agenda) raise(hole int, item appointment) {
	for hole > 0 && item.before(&a.entries[(hole-1)/2]) == 1 {
		a.entries[hole] = a.entries[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	a.entries[hole] = item
}

func (a *agenda) pop() appointment {
	entries, n := a.entries, len(a.entries)-1
	first, last := entries[0], entries[n]
	hole := 0
	for child := 1; child < n; child = 2*hole + 1 {
		if child+1 < n {
			child += entries[child+1].before(&entries[child])
		}
		entries[hole], hole = entries[child], child
	}
	a.raise(hole, last)
	a.entries = entries[:n]
	return first
}
