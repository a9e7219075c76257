package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/atomicfile"
)

// halo returns the synthetic halo exchange, as GraphML or CSV by its name.
func (b *bench) halo(name string, ranksIterationsNeighbours ...string) string {
	return b.input(name, func(path string) {
		b.run(append(append([]string{b.shared("tools/halo_trace")}, ranksIterationsNeighbours...), path)...)
	})
}

func benchCompress(b *bench) {
	// The first run of the baseline also compiles it.
	b.run(b.shared("baseline/op_compress"), b.halo("small.graphml", "4", "5", "2"), b.fresh("baseline.graphml"))
	own, baseline := b.againstBaseline("halo_trace 64 1300 6", b.halo("halo.graphml", "64", "1300", "6"), 35)
	b.atMost("  share of its memory", ratio(own.memory, baseline.memory), 0.125)
	b.againstBaseline("the graph of LAMMPS", b.lammpsGraph(), 20)
	own, _ = b.againstBaseline("halo_trace 64 5200 6", b.halo("halo-long.graphml", "64", "5200", "6"), 45)
	b.project(own, sizeOf(filepath.Join(b.work, "condensed.graphml")))

	b.compressBesideRelease("the halo as CSV", b.halo("halo-csv", "64", "1300", "6"), 1.5)
	b.compressBesideRelease("a halo as OTF2", b.otf2Halo(8224), 1.5)
	b.compressBesideRelease("the long halo as an archive", b.releasedHalo(), 1.5)
	b.compressBesideRelease("LAMMPS as an archive", b.shared("traces/recorded/lammps-melt-27.tcz"), 1.5)
	b.compressBesideRelease("the halo, shuffled", b.respelled("shuffled", shuffle), 1)
	b.compressBesideRelease("the halo, with opaque ids", b.respelled("opaque", hideIDs), 1)
	b.compressBesideRelease("the halo, as networkx writes it", b.respelled("networkx", spellAsNetworkx), 1)
}

// againstBaseline lets the two take turns, so that a change in the machine's load favours neither.
func (b *bench) againstBaseline(name, input string, target float64) (own, baseline cost) {
	own.wall, baseline.wall = time.Hour, time.Hour
	for range 3 {
		baseline = baseline.or(b.run(b.shared("baseline/op_compress"), input, b.fresh("baseline.graphml")))
		own = own.or(b.best(5, b.tracecomp, "compress", input, "-o", b.fresh("condensed.graphml")))
	}
	b.figure(name+": op_compress; tracecomp", fmt.Sprint(baseline, "; ", own))
	b.atLeast("  times as fast", ratio(baseline.wall, own.wall), target)
	same := b.run(b.shared("baseline/same_graph"), filepath.Join(b.work, "baseline.graphml"), filepath.Join(b.work, "condensed.graphml"))
	b.figure("  same_graph", strings.TrimSpace(same.output))
	return own, baseline
}

func (b *bench) compressBesideRelease(name, input string, target float64) {
	own, release := cost{wall: time.Hour}, cost{wall: time.Hour}
	for range 3 {
		release = release.or(b.run(b.release, "compress", input, "-o", b.fresh("condensed.graphml")))
		own = own.or(b.run(b.tracecomp, "compress", input, "-o", b.fresh("condensed.graphml")))
	}
	b.figure(name+": the release; now", fmt.Sprint(release, "; ", own))
	b.atLeast("  times as fast", ratio(release.wall, own.wall), target)
	b.fresh("condensed.graphml")
}

// project applies Amdahl's law to a run. The time for which a core was idle counts as serial.
// The file is written beside the formatting, but by one core at a time, so no number of cores makes that shorter.
func (b *bench) project(run cost, outputSize int64) {
	cores := time.Duration(runtime.GOMAXPROCS(0))
	serial := (cores*run.wall - run.busy) / max(cores-1, 1)
	writing := time.Hour
	for range 5 {
		path := b.fresh("limit")
		writing = min(writing, fastest(1, func() { writeZeros(path, outputSize) }))
	}
	b.fresh("limit")
	b.atMost("  serial share of the processor time", ratio(serial, run.busy), 0.1)
	b.figure("  share of writing the file", fmt.Sprintf("%.2f", ratio(writing, run.busy)))
	for _, more := range []time.Duration{16, 64} {
		expected := serial + writing + (run.busy-serial-writing)/more
		b.figure(fmt.Sprintf("  projection: speed-up on %d cores over one", more), fmt.Sprintf("%.1f", ratio(run.busy, expected)))
	}
}

func writeZeros(path string, size int64) {
	block := make([]byte, 256<<10)
	fill := func(w io.Writer) error {
		for ; size > 0; size -= int64(len(block)) {
			must(w.Write(block))
		}
		return nil
	}
	check(atomicfile.Write(context.Background(), path, func(f *os.File) error { return atomicfile.Stream(f, fill) }))
}

// lammpsGraph renames the two functions on which the baseline crashes.
func (b *bench) lammpsGraph() string {
	return b.input("lammps.graphml", func(path string) {
		text := b.run(b.tracecomp, "graph", b.shared("traces/recorded/lammps-melt-27.tcz")).output
		check(os.WriteFile(path, []byte(strings.NewReplacer("MPI_Sendrecv", "MPI_Send", "MPI_Scan", "MPI_Barrier").Replace(text)), 0o600))
	})
}
