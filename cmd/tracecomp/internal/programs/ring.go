package programs

import "github.com/tracecomp/tracecomp/mpi"

// ring passes round a token that counts its hops.
func ring(j *job, c *mpi.Comm) error {
	previous, next := neighbours(c)
	in, out := make([]float64, j.Count), make([]float64, j.Count)
	for lap := range j.Iterations {
		hops := lap*c.Size() + c.Rank()
		if c.Rank() == 0 {
			stamp(out, hops+1)
			// Posted first, so that a ring of one can send a long token to itself.
			back := mpi.Irecv(c, in, previous, 0)
			mpi.Send(c, out, next, 0)
			c.Wait(back)
			hops += c.Size()
		} else {
			mpi.Recv(c, in, previous, 0)
			for i, value := range in {
				out[i] = value + 1
			}
			mpi.Send(c, out, next, 0)
		}
		if err := checkStamp(in, hops); err != nil {
			return err
		}
	}
	return nil
}

// deadlock is a ring in which, after the laps, every rank waits for the token.
func deadlock(j *job, c *mpi.Comm) error {
	if err := ring(j, c); err != nil {
		return err
	}
	previous, _ := neighbours(c)
	mpi.Recv(c, make([]float64, j.Count), previous, 0)
	return nil
}
