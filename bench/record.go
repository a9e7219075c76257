package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/tracecomp/tracecomp/internal/words"
)

// mpiProgram compiles a file of testdata/programs with the default MPI.
func (b *bench) mpiProgram(name string) string {
	program := b.fresh(name)
	b.run("mpicc", "-O2", "-o", program, filepath.Join("testdata", "programs", name+".c"), "-lm")
	return program
}

// onTwoRanks returns an Open MPI command whose ranks have a core each, and spin.
func onTwoRanks(program ...string) []string {
	return slices.Concat([]string{"mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "-n", "2"}, program)
}

func benchRecord(b *bench) {
	const iterations, callsEach, rounds = 20_000, 10, 15
	halo := []string{b.mpiProgram("halo"), fmt.Sprint(iterations)}
	must(exec.LookPath("eztrace"))
	microseconds := func(command []string) float64 {
		return numberAfter(" in", b.run(command...).output) * 1e6 / (iterations * callsEach)
	}
	var ours, theirs string
	var times [3][]float64
	for range rounds {
		ours, theirs = b.fresh("recorded"), b.fresh("eztrace")
		times[0] = append(times[0], microseconds(onTwoRanks(halo...)))
		times[1] = append(times[1], microseconds(append([]string{b.tracecomp, "record", "-o", ours, "--"}, onTwoRanks(halo...)...)))
		times[2] = append(times[2], microseconds(onTwoRanks(append([]string{"eztrace", "-t", "openmpi", "-o", theirs}, halo...)...)))
	}
	// Where the two ranks land moves a run's time by half, so the least would compare luck.
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[rounds/2] }
	plain, recorded, eztrace := median(times[0]), median(times[1]), median(times[2])
	b.figure("halo.c on 2 ranks, untraced (medians)", fmt.Sprintf("%.3f µs a call", plain))
	b.figure("under tracecomp record", fmt.Sprintf("%.3f µs a call, %s", recorded, words.Bytes(sizeOf(ours))))
	b.figure("under EZTrace", fmt.Sprintf("%.3f µs a call, %s", eztrace, words.Bytes(sizeOf(theirs))))
	b.figure("µs that EZTrace adds to a call", fmt.Sprintf("%.2f", eztrace-plain))
	b.atMost("µs that recording adds to a call", recorded-plain, 0.5)
}
