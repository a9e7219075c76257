package mpi

// Linear gather and scatter: the root talks to each rank itself.
// Cost: α + nβ for n bytes in all, in p-1 messages.

func gatherLinear[T any](c *Comm, data, result []T, b blocks, root int) {
	if c.rank != root {
		put(c, data, root)
		return
	}
	copy(block(result, b, root), data)
	for from := range c.Size() {
		if from != root {
			get(c, block(result, b, from), from)
		}
	}
}

func scatterLinear[T any](c *Comm, data, result []T, b blocks, root int) {
	if c.rank != root {
		get(c, result, root)
		return
	}
	for to := range c.Size() {
		if to != root {
			put(c, block(data, b, to), to)
		}
	}
	copy(result, block(data, b, root))
}
