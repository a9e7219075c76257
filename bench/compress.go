package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// halo returns the synthetic halo exchange, as GraphML or CSV by its name.
func (b *bench) halo(name string, ranksIterationsNeighbours ...string) string {
	return b.input(name, func(path string) {
		b.run(append(append([]string{b.shared("tools/halo_trace")}, ranksIterationsNeighbours...), path)...)
	})
}

func benchCompress(b *bench) {
	graphML, csv := b.halo("halo.graphml", "64", "1300", "6"), b.halo("halo-csv", "64", "1300", "6")
	theirs, ours := b.fresh("baseline.graphml"), b.fresh("condensed.graphml")
	// The first run of the baseline also compiles it.
	b.run(b.shared("baseline/op_compress"), b.halo("small.graphml", "4", "5", "2"), theirs)
	lammps := b.shared("traces/recorded/lammps-melt-27.tcz")
	baseline := cost{wall: time.Hour}
	fromCSV, fromGraph, fromArchive := newContest(csv), newContest(graphML), newContest(lammps)
	for range 5 { // in turns, so that a change in the machine's load favours none
		baseline = baseline.or(b.run(b.shared("baseline/op_compress"), graphML, b.fresh("baseline.graphml")))
		for range 3 {
			fromArchive.round(b)
			fromCSV.round(b)
			fromGraph.round(b)
		}
	}
	limit := time.Hour
	for range 7 {
		output := b.fresh("limit")
		limit = min(limit, fastest(1, func() { b.readAndWrite(graphML, output, sizeOf(ours)) }))
	}

	b.figure("op_compress, halo_trace 64 1300 6 as GraphML", baseline)
	b.figure("tracecomp, the same file", fromGraph.current)
	b.figure("tracecomp, the same run as CSV", fromCSV.current)
	b.figure("reading the input and writing the output, no more", limit.Round(time.Millisecond))
	b.figure("same_graph", strings.TrimSpace(b.run(b.shared("baseline/same_graph"), theirs, ours).output))
	b.atLeast("times as fast as op_compress", ratio(baseline.wall, fromGraph.current.wall), 35)
	b.atMost("share of its memory", ratio(fromGraph.current.memory, baseline.memory), 0.125)
	b.atMost("time from CSV over time from GraphML", ratio(fromCSV.current.wall, fromGraph.current.wall), 1)
	b.figure("time over that of reading and writing", fmt.Sprintf("%.1f", ratio(fromGraph.current.wall, limit)))
	fromGraph.judge(b, "the halo as GraphML")
	fromCSV.judge(b, "the halo as CSV")
	fromArchive.judge(b, "LAMMPS on 27 ranks, as an archive")
	b.compareOnLAMMPS(lammps)
}

// compareOnLAMMPS renames the two functions on which the baseline crashes.
func (b *bench) compareOnLAMMPS(archive string) {
	input := b.input("lammps.graphml", func(path string) {
		text := b.run(b.tracecomp, "graph", archive).output
		check(os.WriteFile(path, []byte(strings.NewReplacer("MPI_Sendrecv", "MPI_Send", "MPI_Scan", "MPI_Barrier").Replace(text)), 0o600))
	})
	baseline, own := cost{wall: time.Hour}, cost{wall: time.Hour}
	for range 3 {
		baseline = baseline.or(b.run(b.shared("baseline/op_compress"), input, b.fresh("baseline.graphml")))
		for range 3 {
			own = own.or(b.run(b.tracecomp, "compress", input, "-o", b.fresh("condensed.graphml")))
		}
	}
	b.figure("the graph of LAMMPS: op_compress; tracecomp", fmt.Sprint(baseline, "; ", own))
	b.atLeast("  times as fast", ratio(baseline.wall, own.wall), 20)
}

// contest is the cost of compress on one input, for this build and for the release.
type contest struct {
	input            string
	current, release cost
}

func newContest(input string) *contest {
	return &contest{input: input, current: cost{wall: time.Hour}, release: cost{wall: time.Hour}}
}

// round runs each build once, and leaves this build's output in condensed.graphml.
func (c *contest) round(b *bench) {
	c.release = c.release.or(b.run(b.release, "compress", c.input, "-o", b.fresh("condensed.graphml")))
	c.current = c.current.or(b.run(b.tracecomp, "compress", c.input, "-o", b.fresh("condensed.graphml")))
}

func (c *contest) judge(b *bench, name string) {
	b.figure(name+": the release; now", fmt.Sprint(c.release, "; ", c.current))
	b.atMost("  time over the release's", ratio(c.current.wall, c.release.wall), 1)
	b.atMost("  memory over the release's", ratio(c.current.memory, c.release.memory), 1)
}

// readAndWrite is the limit of any compressor: it reads the input in two halves at once, and writes as much as the output has.
func (b *bench) readAndWrite(input, output string, outputSize int64) {
	const blockSize = 256 << 10
	in, half := must(os.Open(input)), sizeOf(input)/2+1
	defer in.Close()
	var readers sync.WaitGroup
	for i := range int64(2) {
		readers.Go(func() {
			must(io.CopyBuffer(struct{ io.Writer }{io.Discard}, io.NewSectionReader(in, i*half, half), make([]byte, blockSize)))
		})
	}
	readers.Wait()
	out, block := must(os.Create(output)), make([]byte, blockSize)
	for written := int64(0); written < outputSize; written += blockSize {
		must(out.Write(block))
	}
	check(out.Close())
}
