package programs

import (
	"fmt"

	"github.com/tracecomp/tracecomp/mpi"
)

// race leaves the order of each iteration's messages to the network.
func race(j *job, c *mpi.Comm) error {
	buffer := make([]float64, j.Count)
	for i := range j.Iterations {
		if c.Rank() != j.Root {
			stamp(buffer, c.Rank()+i)
			mpi.Send(c, buffer, j.Root, 0)
		} else if err := collect(c, buffer, i); err != nil {
			return err
		}
		c.Barrier()
	}
	return nil
}

func collect(c *mpi.Comm, buffer []float64, iteration int) error {
	heard := make([]bool, c.Size())
	for range c.Size() - 1 {
		source := mpi.Recv(c, buffer, mpi.AnySource, 0).Source
		if heard[source] {
			return fmt.Errorf("wrong result: two messages came from rank %d", source)
		}
		heard[source] = true
		if err := checkStamp(buffer, source+iteration); err != nil {
			return err
		}
	}
	return nil
}
