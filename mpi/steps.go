package mpi

// The steps of the algorithms. Their messages carry the tag of the current
// collective, so ranks that call different ones do not take each other's data,
// and each must fill its buffer, so ranks that disagree on a count are told.

func put[T any](c *Comm, data []T, to int) { Send(c, data, to, c.self.tag) }

func get[T any](c *Comm, buffer []T, from int) {
	checkFilled(c, buffer, Recv(c, buffer, from, c.self.tag))
}

func swap[T any](c *Comm, data []T, to int, buffer []T, from int) {
	checkFilled(c, buffer, Sendrecv(c, data, to, c.self.tag, buffer, from, c.self.tag))
}

func checkFilled[T any](c *Comm, buffer []T, s Status) {
	if want := len(buffer) * sizeOf[T](); s.Bytes != want && s.Source != ProcNull {
		c.self.misuse(c.self.latest, "rank %d sent %d bytes where %d were expected: the ranks' counts differ",
			c.group.worldRank(s.Source), s.Bytes, want)
	}
}

// shifted returns the rank at a distance from the caller, round the communicator.
func (c *Comm) shifted(distance int) int { return (c.rank + distance%c.Size() + c.Size()) % c.Size() }
