package skew

import (
	"math/bits"
	"time"
)

// Arrival is something that a call could not return without. Sent is on the source's clock.
type Arrival struct {
	// Call is the same for the arrivals of one call, which come together.
	Call, Source            int
	Sent, Entered, Returned time.Duration
}

// Rank keeps what an estimate needs of the arrivals on one rank. That grows with its sources, and hardly with the length of the run.
type Rank struct {
	// Start is when the rank began. MPI_Init returns on all ranks at about the same time.
	Start  time.Duration
	sample []Arrival
	// quickest has, by source, the messages that are the quickest under some drift.
	quickest map[int]*hull
}

// Add takes the rank's next arrival.
func (r *Rank) Add(a Arrival, sampled bool) {
	if sampled {
		r.sample = append(r.sample, a)
	}
	r.hullOf(a.Source).extend(message{a.Sent, a.Returned})
}

// Append takes all arrivals of a later thread.
func (r *Rank) Append(later *Rank) {
	r.Start = min(r.Start, later.Start)
	r.sample = append(r.sample, later.sample...)
	for source, messages := range later.quickest {
		for _, m := range *messages {
			r.hullOf(source).extend(m)
		}
	}
}

func (r *Rank) hullOf(source int) *hull {
	h := r.quickest[source]
	if h == nil {
		if r.quickest == nil {
			r.quickest = map[int]*hull{}
		}
		h = new(hull)
		r.quickest[source] = h
	}
	return h
}

type message struct{ Sent, Returned time.Duration }

// hull is the lower convex hull of a pair's delays over time.
type hull []message

// extend is a step of Andrew's monotone chain. A message of another thread that is out of order starts a new chain.
func (h *hull) extend(m message) {
	chain := *h
	for len(chain) >= 2 {
		a, b := chain[len(chain)-2], chain[len(chain)-1]
		inOrder := a.Returned <= b.Returned && b.Returned <= m.Returned
		// The later a message was sent for its return, the quicker it is.
		if !inOrder || isLarger(b.Sent-a.Sent, m.Returned-a.Returned, m.Sent-a.Sent, b.Returned-a.Returned) ||
			a.Returned == m.Returned && b.Sent > max(a.Sent, m.Sent) {
			break
		}
		chain = chain[:len(chain)-1]
	}
	chain = append(chain, m)
	*h = chain
}

// isLarger reports whether a·x > b·y, where x and y are not negative.
// It does not round, since the times have more digits than a float.
func isLarger(a, x, b, y time.Duration) bool {
	product := func(signed, factor time.Duration) (high int64, low uint64) {
		unsigned, low := bits.Mul64(uint64(signed), uint64(factor))
		return int64(unsigned) - int64(signed>>63&factor), low
	}
	leftHigh, leftLow := product(a, x)
	rightHigh, rightLow := product(b, y)
	return leftHigh > rightHigh || leftHigh == rightHigh && leftLow > rightLow
}

// Sample is the share of the calls to look at, as a fraction of 2³².
type Sample uint64

// SampleOf returns a sample that is large enough for an estimate, however long the run is.
func SampleOf(ranks, events int) Sample {
	const everyCall, leastEvents, eventsOnRank Sample = 1 << 32, 1 << 19, 1 << 9
	return min(everyCall, everyCall*min(max(leastEvents, eventsOnRank*Sample(ranks)), everyCall-1)/Sample(events+1))
}

// Keeps reports whether a call is in the sample. Fibonacci hashing keeps the choice out of step with any loop.
func (s Sample) Keeps(rank, call int) bool { return Sample(uint32(rank<<12+call)*2654435769) < s }
