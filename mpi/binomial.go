package mpi

// Binomial reduces or broadcasts along a binomial tree. It also covers
// Allreduce and ReduceScatter, as a Reduce to rank 0 and a Bcast or Scatterv.
//
// Cost: ⌈log p⌉ (α + nβ + nγ), in p-1 messages.
type Binomial struct{}

func (Binomial) validate() error { return nil }

// reduceBinomial leaves the result in the root's values, and overwrites those of others.
func reduceBinomial[T any](c *Comm, values []T, op Op[T], root int) {
	if op.ordered && root != 0 {
		// Only the tree at rank 0 has its subtrees in rank order.
		reduceBinomial(c, values, op, 0)
		switch c.rank {
		case 0:
			put(c, values, root)
		case root:
			get(c, values, 0)
		}
		return
	}
	var incoming []T
	relative := c.shifted(-root)
	for bit := 1; bit < c.Size(); bit *= 2 {
		if relative&bit != 0 {
			put(c, values, c.shifted(-bit))
			return
		}
		if relative+bit < c.Size() {
			if incoming == nil {
				incoming = make([]T, len(values))
			}
			get(c, incoming, c.shifted(bit))
			op.apply(values, values, incoming)
		}
	}
}

func bcastBinomial[T any](c *Comm, values []T, root int) {
	relative, bit := c.shifted(-root), 1
	for bit < c.Size() && relative&bit == 0 {
		bit *= 2
	}
	if relative != 0 {
		get(c, values, c.shifted(-bit))
	}
	for bit /= 2; bit > 0; bit /= 2 {
		if relative+bit < c.Size() {
			put(c, values, c.shifted(bit))
		}
	}
}
