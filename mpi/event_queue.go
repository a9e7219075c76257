package mpi

import (
	"math/bits"
	"time"
)

// queuedEvent is a message's arrival at a rank or, if it has no message, the rank's turn to run.
type queuedEvent struct {
	at      time.Duration
	order   uint64 // settles ties, first come first served
	rank    int
	message *envelope
}

// before returns 1 if a is due before b, and else 0. It avoids a branch, which the processor could not predict.
func (a *queuedEvent) before(b *queuedEvent) int {
	_, borrow := bits.Sub64(a.order, b.order, 0)
	_, borrow = bits.Sub64(uint64(a.at), uint64(b.at), borrow)
	return int(borrow)
}

// eventQueue is a binary heap of events, the earliest first. It is the simulation's hot path,
// where container/heap would allocate for each event.
type eventQueue struct {
	entries []queuedEvent
	pushed  uint64
}

func (a *eventQueue) push(at time.Duration, rank int, message *envelope) {
	a.pushed++
	a.entries = append(a.entries, queuedEvent{})
	a.siftUp(len(a.entries)-1, queuedEvent{at, a.pushed, rank, message})
}

// siftUp puts an event into an empty slot of the heap, or as far above it as its time demands.
func (a *eventQueue) siftUp(hole int, item queuedEvent) {
	for hole > 0 && item.before(&a.entries[(hole-1)/2]) == 1 {
		a.entries[hole] = a.entries[(hole-1)/2]
		hole = (hole - 1) / 2
	}
	a.entries[hole] = item
}

func (a *eventQueue) pop() queuedEvent {
	entries, n := a.entries, len(a.entries)-1
	first, last := entries[0], entries[n]
	hole := 0
	for child := 1; child < n; child = 2*hole + 1 {
		if child+1 < n {
			child += entries[child+1].before(&entries[child])
		}
		entries[hole], hole = entries[child], child
	}
	a.siftUp(hole, last)
	a.entries = entries[:n]
	return first
}
