package mpi

import (
	"math"
	"time"
)

// transport is what one rank needs from the network. Everything else in this
// package is built on it. If await or poll returns false, the run has failed.
type transport interface {
	// send and receive start a request, and later set its doneAt.
	send(r *Request, to int, mode sendMode)
	receive(r *Request)
	// await returns once one of the requests is done.
	await(requests []*Request) bool
	// poll delivers everything that is due by now.
	poll() bool
	// probe describes the first unreceived message that fits, and may wait for one.
	probe(want address, wait bool) (status Status, found bool)
	now() time.Duration
	compute(d time.Duration)
}

type sendMode uint8

const (
	eager      sendMode = iota // the data goes with the envelope
	rendezvous                 // the data goes once the receive is posted
	signal                     // wakes a rank of the same process; it has no data and counts as no message
)

// never is the doneAt of a request whose end is not known.
const never = time.Duration(math.MaxInt64)
