// Package network is the one model of what messages cost. The reference runtime and the predictions both use it.
//
// A message takes its turn on its sender's link, and arrives a latency later. Above the eager limit it is held:
// only its envelope travels at first. Once the receive is posted too, an answer goes back, and then the data passes
// through the links at both ends.
//
// No rule asks which of two ranks comes first. So a simulation, which goes by time, and a replay, which
// goes by who waits for whom, get the same result.
package network

import (
	"math/rand/v2"
	"time"
)

// Model has the fields of mpi.Network.
type Model struct {
	Latency    time.Duration `json:"latency_ns"`
	Jitter     time.Duration `json:"jitter_ns"`
	Overhead   time.Duration `json:"overhead_ns"`
	Bandwidth  float64       `json:"bandwidth"`
	EagerLimit int           `json:"eager_limit"`
}

// Simulation is what a trace of the reference runtime notes of how it was made.
type Simulation struct {
	Network         Model  `json:"network"`
	Seed            uint64 `json:"seed"`
	RanksPerProcess []int  `json:"ranks_per_process"`
	// Algorithms has, by function, the one that rank 0 chose last.
	Algorithms map[string]string `json:"algorithms,omitempty"`
}

// EndOfTime keeps clocks within what a trace can hold.
const EndOfTime = 100 * 365 * 24 * time.Hour

// Link joins a rank or a node to the network.
type Link struct {
	// A message takes its turn when it is sent. A held one needs the links again when its data moves.
	turns, out, in calendar
	// Shared means that several ranks use the link.
	Shared bool
}

// Sender is what keeps a rank's messages in order under jitter.
type Sender struct {
	random   rand.PCG
	inFlight []arrival // recent messages that a new one could overtake
}

type arrival struct {
	to int
	at time.Duration
}

// Seed picks a rank's jitter.
func (s *Sender) Seed(seed uint64, rank int) { s.random.Seed(seed, uint64(rank)) }

// Send returns when a message arrives or, if it is held, its envelope.
func (m *Model) Send(s *Sender, l *Link, now time.Duration, to int, bytes int64, held bool) time.Duration {
	transfer := m.transferTime(bytes)
	soonest := l.turns.book(now, transfer, l.Shared) + m.Latency
	if held {
		soonest -= transfer
	}
	if m.Jitter == 0 {
		return soonest
	}
	return s.delay(to, soonest, m.Jitter)
}

// delay adds jitter to an arrival, which is never before an earlier one at the same rank.
func (s *Sender) delay(to int, soonest, jitter time.Duration) time.Duration {
	at := soonest + time.Duration(s.random.Uint64()%uint64(jitter+1))
	kept := s.inFlight[:0]
	for _, earlier := range s.inFlight {
		if earlier.to == to {
			at = max(at, earlier.at)
		} else if earlier.at > soonest {
			kept = append(kept, earlier)
		}
	}
	kept = append(kept, arrival{to, at})
	s.inFlight = kept
	return at
}

// Sent returns when the send of a held message ends, given when its envelope met the posted receive.
func (m *Model) Sent(l *Link, met time.Duration, bytes int64) time.Duration {
	return l.out.book(met+m.Latency, m.transferTime(bytes), l.Shared)
}

// Received is Sent for the receive.
func (m *Model) Received(l *Link, met time.Duration, bytes int64) time.Duration {
	return l.in.book(met+m.Latency, m.transferTime(bytes), l.Shared) + m.Latency
}

func (m *Model) transferTime(bytes int64) time.Duration {
	if m.Bandwidth == 0 {
		return 0
	}
	return time.Duration(min(float64(bytes)/m.Bandwidth*float64(time.Second), float64(EndOfTime)))
}
