package mpi

// Dissemination barrier. Cost: ⌈log p⌉ α, in p ⌈log p⌉ messages.
//
// In this and the other headers, p is the number of ranks, n the bytes of a
// buffer, α the latency, β the time to send a byte and γ the time to combine one.
func barrier(c *Comm) {
	for distance := 1; distance < c.Size(); distance *= 2 {
		swap[byte](c, nil, c.shifted(distance), nil, c.shifted(-distance))
	}
}
