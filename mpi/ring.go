package mpi

// Ring is a ReduceScatter that passes one block at a time to the next rank,
// and an Allreduce that then passes the reduced blocks round. It suits long buffers.
//
// Cost: (p-1) (α + nβ/p + nγ/p), in p (p-1) messages. The Allreduce sends as much again.
type Ring struct{}

func (Ring) validate() error { return nil }

// reduceScatterRing leaves each rank's block of the result in its place in values.
func reduceScatterRing[T any](c *Comm, values []T, b blocks, op Op[T]) {
	var incoming []T
	for step := 1; step < c.Size(); step++ {
		partial := block(values, b, c.shifted(-step-1))
		incoming = append(incoming[:0], partial...)
		swap(c, block(values, b, c.shifted(-step)), c.shifted(1), incoming, c.shifted(-1))
		op.apply(partial, incoming, partial)
	}
}

func allreduceRing[T any](c *Comm, values []T, op Op[T]) {
	b := spreadBlocks(c.Size(), len(values))
	reduceScatterRing(c, values, b, op)
	for step := range c.Size() - 1 {
		swap(c, block(values, b, c.shifted(-step)), c.shifted(1), block(values, b, c.shifted(-step-1)), c.shifted(-1))
	}
}
