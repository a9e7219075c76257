package programs

import "github.com/tracecomp/tracecomp/mpi"

func operation[T float32 | float64](name string) mpi.Op[T] {
	switch name {
	case "min":
		return mpi.Min[T]()
	case "max":
		return mpi.Max[T]()
	}
	return mpi.Sum[T]()
}

// operand returns a rank's data. Across the ranks, element i takes each whole
// number from i to i+ranks-1 once, so that the result has a closed form.
func (j *job) operand(c *mpi.Comm) []float64 {
	data := make([]float64, j.Count)
	for i := range data {
		data[i] = float64(i + (i+c.Rank())%c.Size())
	}
	return data
}

// checkReduced checks the part of a result that starts at an element, and clears it for the next iteration.
func (j *job) checkReduced(c *mpi.Comm, result []float64, first int) error {
	defer clear(result)
	return checkValues(result, func(i int) float64 {
		lowest, highest := first+i, first+i+c.Size()-1
		switch j.Op {
		case "min":
			return float64(lowest)
		case "max":
			return float64(highest)
		}
		return float64((lowest + highest) * c.Size() / 2)
	})
}

func (j *job) repeat(step func() error) error {
	for range j.Iterations {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func reduce(j *job, c *mpi.Comm) error {
	data := j.operand(c)
	var result []float64
	if c.Rank() == j.Root {
		result = make([]float64, j.Count)
	}
	return j.repeat(func() error {
		mpi.Reduce(c, data, result, operation[float64](j.Op), j.Root)
		return j.checkReduced(c, result, 0)
	})
}

func allreduce(j *job, c *mpi.Comm) error {
	if j.Algorithm == "hybrid" {
		return hybrid(j, c)
	}
	data, result := j.operand(c), make([]float64, j.Count)
	return j.repeat(func() error {
		mpi.Allreduce(c, data, result, operation[float64](j.Op))
		return j.checkReduced(c, result, 0)
	})
}

func reduceScatter(j *job, c *mpi.Comm) error {
	start := func(rank int) int { return j.Count * rank / c.Size() }
	counts := make([]int, c.Size())
	for rank := range counts {
		counts[rank] = start(rank+1) - start(rank)
	}
	data, result := j.operand(c), make([]float64, counts[c.Rank()])
	return j.repeat(func() error {
		mpi.ReduceScatter(c, data, result, counts, operation[float64](j.Op))
		return j.checkReduced(c, result, start(c.Rank()))
	})
}
