package programs

import (
	"cmp"

	"github.com/tracecomp/tracecomp/mpi"
)

// halo makes ten calls an iteration, on the squarest grid that the ranks fill.
func halo(j *job, c *mpi.Comm) error {
	const sides = 4
	c = c.Using(mpi.Binomial{}) // two messages a rank, however many ranks there are
	width := 1
	for w := 1; w*w <= c.Size(); w++ {
		if c.Size()%w == 0 {
			width = w
		}
	}
	height, x, y := c.Size()/width, c.Rank()%width, c.Rank()/width
	peers := [sides]int{
		y*width + (x+1)%width, y*width + (x+width-1)%width,
		(y+1)%height*width + x, (y+height-1)%height*width + x,
	}
	var in, out [sides][]float64
	for side := range sides {
		in[side], out[side] = make([]float64, j.Count), make([]float64, j.Count)
	}
	marked := max(0, j.Count-2) // the last cells are enough to tell the messages apart
	requests, total := make([]*mpi.Request, 2*sides), make([]float64, 1)
	for i := range j.Iterations {
		for side, peer := range peers {
			requests[side] = mpi.Irecv(c, in[side], peer, side^1)
		}
		for side, peer := range peers {
			stamp(out[side][marked:], sides*c.Rank()+side+i)
			requests[sides+side] = mpi.Isend(c, out[side], peer, side)
		}
		c.Waitall(requests...)
		total[0] = float64(c.Rank() + i)
		mpi.Allreduce(c, total, total, mpi.Sum[float64]())

		err := checkStamp(total, c.Size()*(c.Size()-1)/2+c.Size()*i)
		for side, peer := range peers {
			err = cmp.Or(err, checkStamp(in[side][marked:], sides*peer+(side^1)+i))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
