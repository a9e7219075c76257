package mpi

// Bruck's allgather. Cost: ⌈log p⌉ α + nβ for n bytes in all, in p ⌈log p⌉ messages.
//
// A rank collects the blocks from its own onwards, doubling their number in
// each step, and turns them into rank order at the end.
func allgatherBruck[T any](c *Comm, data, result []T, b blocks) {
	total, own := len(result), b[c.rank]
	// lengthOf counts the elements in some blocks, from the rank's own round the communicator.
	lengthOf := func(count int) int {
		if end := c.rank + count; end > c.Size() {
			return total - own + b[end-c.Size()]
		}
		return b[c.rank+count] - own
	}
	turned := make([]T, total)
	copy(turned, data)
	for held := 1; held < c.Size(); held *= 2 {
		moved := min(held, c.Size()-held)
		swap(c, turned[:lengthOf(moved)], c.shifted(-held), turned[lengthOf(held):lengthOf(held+moved)], c.shifted(held))
	}
	copy(result[own:], turned)
	copy(result, turned[total-own:])
}
