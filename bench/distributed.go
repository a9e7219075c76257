package main

import "github.com/tracecomp/tracecomp/internal/testkit/mpitest"

func benchDistributed(b *bench) {
	program := b.fresh("tracecomp-mpi")
	b.run("go", "build", "-tags", "mpi", "-o", program, "./cmd/tracecomp")
	for _, c := range []struct{ name, input string }{
		{"a stencil, 25 million events", b.stencil(512, 1953)},
		{"random partners, 13 million events", b.shuffle(1024, 6250, 1)},
	} {
		alone, together := b.fresh("alone.graphml"), b.fresh("together.graphml")
		one := b.run(b.tracecomp, "compress", c.input, "-o", alone)
		b.figure(c.name+": one process", one)
		four := b.run(mpitest.OpenMPI.Launch(4, program, "compress", c.input, "--distributed", "-o", together)...)
		b.run("cmp", alone, together)
		b.figure("  four processes, the same bytes", four)
		b.atMost("  the largest one's share of one process's memory", ratio(four.memory, one.memory), 0.4)
	}
	b.fresh("alone.graphml")
	b.fresh("together.graphml")
}
