package mpi

import "math/bits"

// RecursiveDoubling is an Allreduce in which partners at distances 1, 2, 4 and
// so on swap all that they have. It suits short buffers.
//
// Cost: log q (α + nβ + nγ), in q log q messages, for the largest power of
// two q ≤ p. Each of the other p-q ranks adds two messages, in two more steps.
type RecursiveDoubling struct{}

func (RecursiveDoubling) validate() error { return nil }

func allreduceRecursiveDoubling[T any](c *Comm, values []T, op Op[T]) {
	// With 6 ranks, 0 and 2 hand their values to 1 and 3, and 1, 3, 4, 5 play as 0, 1, 2, 3.
	players := 1 << (bits.Len(uint(c.Size())) - 1)
	extra := c.Size() - players
	paired := c.rank < 2*extra
	if paired && c.rank%2 == 0 {
		put(c, values, c.rank+1)
		get(c, values, c.rank+1)
		return
	}
	incoming := make([]T, len(values))
	player := c.rank - extra
	if paired {
		get(c, incoming, c.rank-1)
		op.apply(values, incoming, values)
		player = c.rank / 2
	}
	for bit := 1; bit < players; bit *= 2 {
		other := player ^ bit
		partner := min(2*other+1, other+extra)
		swap(c, values, partner, incoming, partner)
		if partner < c.rank {
			op.apply(values, incoming, values)
		} else {
			op.apply(values, values, incoming)
		}
	}
	if paired {
		put(c, values, c.rank-1)
	}
}
