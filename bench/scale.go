package main

import (
	"fmt"
	"strconv"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
)

func benchScale(b *bench) {
	for _, c := range []struct {
		name  string
		input func(size int) string
		size  int
	}{
		{"halo.c, recorded on 2 ranks: iterations", b.recorded, 10_000},
		{"one rank with most of the events: tasks", b.master, 100_000},
		{"few events on each rank: ranks", func(ranks int) string { return b.stencil(ranks, 2) }, 10_000},
		{"requests outstanding", b.outstanding, 10_000},
	} {
		small := b.best(3, b.tracecomp, "compress", c.input(c.size), "-o", b.fresh("scale.graphml"))
		large := b.best(3, b.tracecomp, "compress", c.input(10*c.size), "-o", b.fresh("scale.graphml"))
		b.figure(fmt.Sprintf("%s %d, %d", c.name, c.size, 10*c.size), fmt.Sprint(small, "; ", large))
		b.atMost("  times as long", ratio(large.wall, small.wall), 12)
		b.atMost("  times the memory", ratio(large.memory, small.memory), 12)
	}
}

func (b *bench) recorded(iterations int) string {
	return b.input(fmt.Sprint("recorded-", iterations), func(path string) {
		program := b.fresh("halo.out")
		b.run(mpitest.OpenMPI.Tool("mpicc"), "-O2", mpitest.Source("halo.c"), "-o", program)
		b.run(append([]string{b.tracecomp, "record", "-o", path, "--"}, mpitest.OpenMPI.Launch(2, program, strconv.Itoa(iterations))...)...)
	})
}
