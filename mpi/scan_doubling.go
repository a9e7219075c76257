package mpi

// Doubling scan: after the step of distance d, a rank holds the reduction of
// the 2d ranks that end with it. Cost: ⌈log p⌉ (α + nβ + nγ), in under p ⌈log p⌉ messages.
func scanDoubling[T any](c *Comm, values []T, op Op[T]) {
	incoming := make([]T, len(values))
	for distance := 1; distance < c.Size(); distance *= 2 {
		to, from := c.rank+distance, c.rank-distance
		if to >= c.Size() {
			to = ProcNull
		}
		if from < 0 {
			from = ProcNull
		}
		swap(c, values, to, incoming, from)
		if from != ProcNull {
			op.apply(values, incoming, values)
		}
	}
}
