package mpi

// Pairwise alltoall: in step k a rank sends to the one k ahead. Cost: (p-1) α + nβ, in p (p-1) messages.
func alltoallPairwise[T any](c *Comm, data []T, out blocks, result []T, back blocks) {
	copy(block(result, back, c.rank), block(data, out, c.rank))
	for step := 1; step < c.Size(); step++ {
		to, from := c.shifted(step), c.shifted(-step)
		swap(c, block(data, out, to), to, block(result, back, from), from)
	}
}
