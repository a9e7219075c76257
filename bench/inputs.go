package main

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/text/decimal"
)

// rows makes one rank's events, with a clock that moves on unevenly.
type rows struct {
	write func(row)
	rank  int
	clock time.Duration
	noise *rand.Rand
}

type row struct {
	function                  string
	peer, tag, bytes, request int
	start, end                time.Duration
}

const none = -1

func play(rank int, program func(*rows), write func(row)) {
	r := &rows{write: write, rank: rank, noise: rand.New(rand.NewPCG(uint64(rank), 0))}
	r.add("MPI_Init", none, none, none)
	program(r)
	r.add("MPI_Finalize", none, none, none)
}

func (r *rows) add(function string, peer, tag, request int) {
	start := r.clock + time.Duration(r.noise.IntN(2000))
	r.clock = start + time.Duration(r.noise.IntN(2000))
	r.write(row{function, peer, tag, 8 * (tag + 1), request, start, r.clock})
}

func (e row) appendCSV(line []byte) []byte {
	line = append(line, e.function...)
	for _, n := range []int{e.peer, e.tag, e.bytes, e.request} {
		line = append(line, ',')
		if n != none {
			line = decimal.AppendInt(line, int64(n))
		}
	}
	line = decimal.AppendSeconds(append(line, ','), e.start)
	return append(decimal.AppendSeconds(append(line, ','), e.end), '\n')
}

// generated returns a CSV trace in which each rank follows a program.
func (b *bench) generated(name string, ranks int, program func(*rows)) string {
	return b.input(name, func(folder string) {
		check(os.Mkdir(folder, 0o777))
		check(pool.Each(context.Background(), ranks, func(rank int) error {
			f := must(os.Create(filepath.Join(folder, fmt.Sprintf("rank-%d.csv", rank))))
			w := bufio.NewWriterSize(f, 32<<10)
			must(w.WriteString("function,peer,tag,bytes,request,start,end\n"))
			play(rank, program, func(e row) { must(w.Write(e.appendCSV(w.AvailableBuffer()))) })
			check(w.Flush())
			return f.Close()
		}))
	})
}

// stencil has 25 events a step on each rank.
func (b *bench) stencil(ranks, steps int) string {
	return b.generated(fmt.Sprintf("stencil-%d-%d", ranks, steps), ranks, stencilSteps(ranks, steps))
}

func stencilSteps(ranks, steps int) func(*rows) {
	distances := []int{1, ranks - 1, 8, ranks - 8, 64 % ranks, ranks - 64%ranks}
	return func(r *rows) {
		for range steps {
			for i, d := range distances {
				r.add("MPI_Irecv", (r.rank+ranks-d)%ranks, i, i)
			}
			for i, d := range distances {
				r.add("MPI_Isend", (r.rank+d)%ranks, i, len(distances)+i)
			}
			for i := range 2 * len(distances) {
				r.add("MPI_Waitall", none, none, i)
			}
			r.add("MPI_Allreduce", none, none, none)
		}
	}
}

// shuffle has two vertices a step on each rank, which nothing can fold: each step has its own distance and functions.
func (b *bench) shuffle(ranks, steps int, seed uint64) string {
	return b.generated(fmt.Sprintf("shuffle-%d-%d-%d", ranks, steps, seed), ranks, func(r *rows) {
		plan := rand.New(rand.NewPCG(seed, 1))
		for range steps {
			d := 1 + plan.IntN(ranks-1)
			r.add([]string{"MPI_Send", "MPI_Bsend"}[plan.IntN(2)], (r.rank+d)%ranks, 0, none)
			r.add("MPI_Recv", (r.rank+ranks-d)%ranks, 0, none)
		}
	})
}

// master has one rank that hands out tasks and makes local calls, and so has five sixths of the events.
func (b *bench) master(tasks int) string {
	const ranks = 64
	return b.generated(fmt.Sprint("master-", tasks), ranks, func(r *rows) {
		plan := rand.New(rand.NewPCG(1, 1))
		for task := range tasks {
			switch worker := 1 + plan.IntN(ranks-1); r.rank {
			case 0:
				r.add("MPI_Send", worker, task, none)
				for range 4 {
					r.add("MPI_Wtime", none, none, none)
				}
			case worker:
				r.add("MPI_Recv", 0, task, none)
			}
		}
	})
}

// outstanding has two ranks that start all their requests, and then complete them in a random order.
func (b *bench) outstanding(requests int) string {
	return b.generated(fmt.Sprint("outstanding-", requests), 2, func(r *rows) {
		for range 5 {
			for i := range requests {
				r.add([]string{"MPI_Isend", "MPI_Irecv"}[r.rank], 1-r.rank, i, i)
			}
			for _, i := range r.noise.Perm(requests) {
				r.add("MPI_Waitany", none, none, i)
			}
		}
	})
}

// pipeline has three events a step on each inner rank. It has no collective, and a receive is always open.
func (b *bench) pipeline(ranks, steps int) string {
	return b.generated(fmt.Sprintf("pipeline-%d-%d", ranks, steps), ranks, func(r *rows) {
		receives, sends := r.rank > 0, r.rank < ranks-1
		if receives {
			r.add("MPI_Irecv", r.rank-1, 0, 0)
		}
		for step := range steps {
			if receives && step+1 < steps {
				r.add("MPI_Irecv", r.rank-1, 0, (step+1)%2)
			}
			if receives {
				r.add("MPI_Wait", none, none, step%2)
			}
			if sends {
				r.add("MPI_Send", r.rank+1, 0, none)
			}
		}
	})
}
