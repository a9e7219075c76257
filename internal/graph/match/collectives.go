package match

import "github.com/tracecomp/tracecomp/internal/run/stream"

// Tally counts a rank's collectives on one communicator: before the selection, in it, and after it.
type Tally struct{ Before, Stored, After int }

// Total returns the count for the whole run.
func (t Tally) Total() int { return t.Before + t.Stored + t.After }

// countCollectives counts those that a rank has just read, and notes the communicators that it uses.
func (m *matcher) countCollectives(rank int) {
	r := &m.ranks[rank]
	if r.tallies == nil {
		r.tallies = map[int32]Tally{}
	}
	for i := range r.ops.Collectives {
		op := &r.ops.Collectives[i]
		t := r.tallies[op.Comm]
		switch {
		case op.State == stream.Stored:
			m.sink.Join(rank, op, t.Stored)
			t.Stored++
		case t.Stored == 0:
			t.Before += op.Count
		default:
			t.After += op.Count
		}
		r.tallies[op.Comm] = t
	}
	// Every rank is a member of the world, which has the number 0, whether or not it uses that.
	last := int32(0)
	for _, ops := range [][]stream.Op{r.ops.Sends, r.ops.Receives} {
		for i := range ops {
			op := &ops[i]
			if op.Comm == last || op.State > stream.Cancelled {
				continue
			}
			last = op.Comm
			if _, known := r.tallies[last]; !known {
				r.tallies[last] = Tally{}
			}
		}
	}
}

// Numbering gives each collective of the whole run its ID: by communicator, and then in
// order. MPI matches the n-th collective call of each member, so those share an ID.
type Numbering struct {
	Comms  []CommRange
	self   int32
	selfID []int // by rank, where the range of its own MPI_COMM_SELF begins
}

// CommRange is the IDs of one communicator's collectives.
type CommRange struct {
	Users   []int // the ranks that use it
	FirstID int
	Count   int // the most collectives that a member made
}

// NumberCollectives numbers the collectives on some communicators. self is MPI_COMM_SELF among them, or negative.
func NumberCollectives(tallies []map[int32]Tally, comms, self int) *Numbering {
	n := &Numbering{Comms: make([]CommRange, comms), self: int32(self), selfID: make([]int, len(tallies))}
	for rank := range tallies {
		for comm, t := range tallies[rank] {
			c := &n.Comms[comm]
			c.Users = append(c.Users, rank)
			c.Count = max(c.Count, t.Total())
		}
	}
	next := 0
	for comm := range n.Comms {
		c := &n.Comms[comm]
		c.FirstID = next
		if comm != self {
			next += c.Count
			continue
		}
		for _, rank := range c.Users {
			n.selfID[rank] = next
			next += tallies[rank][n.self].Total()
		}
	}
	return n
}

// FirstID returns the ID of a rank's first collective on a communicator.
func (n *Numbering) FirstID(rank int, comm int32) int {
	if comm == n.self {
		return n.selfID[rank]
	}
	return n.Comms[comm].FirstID
}
