package mpi_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/tracecomp/tracecomp/mpi"
)

func ExampleRun() {
	result, err := mpi.Run(context.Background(), mpi.Config{Ranks: 4}, func(c *mpi.Comm) error {
		next, previous := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
		got := make([]int, 1)
		c.Waitall(mpi.Irecv(c, got, previous, 0), mpi.Isend(c, []int{10 * c.Rank()}, next, 0))
		if mpi.Allreduce(c, got, got, mpi.Sum[int]()); c.Rank() == 0 {
			fmt.Println("sum", got[0])
		}
		return nil
	})
	fmt.Println(result.Calls, "calls, error", err)
	// Output:
	// sum 60
	// 24 calls, error <nil>
}

func ExampleRun_deadlock() {
	_, err := mpi.Run(context.Background(), mpi.Config{Ranks: 2}, func(c *mpi.Comm) error {
		mpi.Ssend(c, []byte("you first"), 1-c.Rank(), 0)
		return nil
	})
	fmt.Println(errors.Is(err, mpi.ErrDeadlock))
	fmt.Println(err)
	// Output:
	// true
	// deadlock; blocked: rank 0 in MPI_Ssend to 1 (tag 0), rank 1 in MPI_Ssend to 0 (tag 0)
}

func ExampleComm_Using() {
	config := mpi.Config{Ranks: 5, Tracing: mpi.TraceInternals}
	for _, algorithm := range []mpi.Algorithm{mpi.Binomial{}, mpi.NTSL{}, mpi.Endpoints{}} {
		result, _ := mpi.Run(context.Background(), config, func(c *mpi.Comm) error {
			data := make([]float64, 5000)
			mpi.Reduce(c.Using(algorithm), data, data, mpi.Max[float64](), 0)
			return nil
		})
		fmt.Printf("%T: %d messages\n", algorithm, result.Messages)
	}
	// Output:
	// mpi.Binomial: 4 messages
	// mpi.NTSL: 20 messages
	// mpi.Endpoints: 2 messages
}

func ExampleHybrid() {
	_, _ = mpi.Run(context.Background(), mpi.Config{Ranks: 3}, func(c *mpi.Comm) error {
		data := make([]float32, 30000)
		for i := range data {
			data[i] = float32(i) / 1000
		}
		if mpi.Allreduce(c.Using(mpi.Hybrid{Bound: 1e-3}), data, data, mpi.Sum[float32]()); c.Rank() == 0 {
			fmt.Printf("%.2f\n", data[12340])
		}
		return nil
	})
	// Output: 37.02
}

func ExampleNewOp() {
	type located struct{ value, rank int }
	maxLoc := mpi.NewOp(func(a, b located) located {
		if b.value > a.value {
			return b
		}
		return a
	}, false)
	_, _ = mpi.Run(context.Background(), mpi.Config{Ranks: 5}, func(c *mpi.Comm) error {
		best := []located{{c.Rank() * 3 % 5, c.Rank()}}
		if mpi.Reduce(c, best, best, maxLoc, 0); c.Rank() == 0 {
			fmt.Printf("%+v\n", best[0])
		}
		return nil
	})
	// Output: {value:4 rank:3}
}

func ExampleSparseExchange() {
	_, _ = mpi.Run(context.Background(), mpi.Config{Ranks: 3}, func(c *mpi.Comm) error {
		table := mpi.NewSparseTable(c, []int{c.Rank() / 2})
		parcels := mpi.SparseExchange(table, [][]byte{fmt.Append(nil, "hello from ", c.Rank())}, mpi.SparseOptions{Probe: true})
		if c.Rank() == 1 {
			fmt.Printf("%s%s\n", table, parcels[0].Data)
		}
		return nil
	})
	// Output:
	// 0 -> 0
	// 1 -> 0
	// 2 -> 1
	// hello from 2
}

// Built with the tag mpi and started by mpirun, this runs one rank in each process.
func ExampleJoin() {
	job, err := mpi.Join()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer job.Close()
	_, err = job.Run(context.Background(), mpi.Config{}, func(c *mpi.Comm) error {
		ranks := make([]int, c.Size())
		mpi.Allgather(c, []int{c.Rank()}, ranks)
		return nil
	})
	if err != nil && job.Process() == 0 {
		fmt.Println(err)
	}
}
