package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// capped returns a command line that runs with no more than some bytes of data.
func capped(bytes int64, command ...string) []string {
	return append([]string{"prlimit", fmt.Sprint("--data=", bytes)}, command...)
}

func benchHuge(b *bench) {
	const megabyte = 1e6
	input, output := b.stencil(512, 7813), b.fresh("huge.graphml")
	whole := b.run(b.tracecomp, "compress", input, "-o", output)
	b.figure(fmt.Sprintf("100 million events, %s of CSV into %s of GraphML", words.Bytes(sizeOf(input)), words.Bytes(sizeOf(output))), whole)
	b.atMost("gigabytes of memory", float64(whole.memory)/(1000*megabyte), 6)
	step := b.run(capped(500*megabyte, b.tracecomp, "compress", input, "--between", "MPI_Allreduce:4000:4001", "-o", b.fresh("huge.graphml"))...)
	b.figure("one time step of them, under a cap of 500 MB", step)
	b.atMost("megabytes of memory", float64(step.memory)/megabyte, 500)

	window := load(input, ingest.Select(trace.Selection{Between: trace.Between{Marker: "MPI_Allreduce", First: 4000, Last: 4001}}))
	inWindow := map[int]bool{}
	for v := range window.Vertices() {
		inWindow[v.Number] = true
	}
	var got, want []graph.Message
	for m := range window.Messages() {
		m.Send, m.Recv = window.Number(m.Send), window.Number(m.Recv)
		got = append(got, m)
	}
	for m := range load(input).Messages() {
		if inWindow[m.Recv] {
			want = append(want, m)
		}
	}
	if len(got) == 0 || !slices.Equal(got, want) {
		fatal(fmt.Errorf("the window has %d messages, which differ from the whole run's %d", len(got), len(want)))
	}
	b.figure("the step's messages, all equal to the whole run's", words.Number(len(got)))
	debug.FreeOSMemory()
}

func load(path string, options ...ingest.Option) *graph.Graph {
	ctx := context.Background()
	return must(graph.Build(ctx, must(ingest.Open(ctx, path, options...))))
}
