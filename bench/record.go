package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/tracecomp/tracecomp/analyze"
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

// medianSeconds runs each way in turn, for some rounds, and returns the times that the program prints.
// Where the two ranks land moves a run's time by half, so the least would compare luck.
func (b *bench) medianSeconds(rounds int, ways ...[]string) []float64 {
	times := make([][]float64, len(ways))
	for range rounds {
		for i, command := range ways {
			if at := slices.Index(command, "-o"); at >= 0 {
				check(os.RemoveAll(command[at+1]))
			}
			times[i] = append(times[i], numberAfter(" in", b.run(command...).output))
		}
	}
	medians := make([]float64, len(ways))
	for i := range times {
		medians[i] = slices.Sorted(slices.Values(times[i]))[rounds/2]
	}
	return medians
}

// recordCommand returns the command that records a program on two ranks.
func (b *bench) recordCommand(tracecomp, output string, program []string, flags ...string) []string {
	return slices.Concat([]string{tracecomp, "record", "-o", b.fresh(output)}, flags, []string{"--"}, onTwoRanks(program...))
}

func benchRecord(b *bench) {
	const iterations, callsEach, eventsEach, rounds = 20_000, 10, 17, 21
	halo := []string{b.mpiProgram("halo"), fmt.Sprint(iterations)}
	must(exec.LookPath("eztrace"))
	names := []string{"untraced", "to an archive", "with --stack-depth 1", "to CSV", "by the release, to an archive", "by EZTrace"}
	const untraced, toArchive, byRelease = 0, 1, 4
	seconds := b.medianSeconds(rounds,
		onTwoRanks(halo...),
		b.recordCommand(b.tracecomp, "recorded.tcz", halo),
		b.recordCommand(b.tracecomp, "shallow.tcz", halo, "--stack-depth", "1"),
		b.recordCommand(b.tracecomp, "recorded-csv", halo),
		b.recordCommand(b.release, "release.tcz", halo),
		onTwoRanks(slices.Concat([]string{"eztrace", "-t", "openmpi", "-o", b.fresh("eztrace")}, halo)...))
	microseconds := func(way int) float64 { return seconds[way] * 1e6 / (iterations * callsEach) }
	added := func(way int) float64 { return microseconds(way) - microseconds(untraced) }
	for way, name := range names {
		b.figure("halo.c on 2 ranks, "+name, fmt.Sprintf("%.3f µs a call, %.3f added", microseconds(way), added(way)))
	}
	b.atMost("µs that recording to an archive adds to a call", added(toArchive), 0.15)
	b.atMost("that, over what the release adds", added(toArchive)/added(byRelease), 1.3)

	// With --print-env nothing finishes the trace, so the logs stay as the ranks wrote them.
	logs := b.fresh("logs.tcz")
	const script = `eval "$("$0" record -o "$1" --print-env -- "$2")" && shift 2 && "$@"`
	b.run(slices.Concat([]string{"sh", "-c", script, b.tracecomp, logs, halo[0]}, onTwoRanks(halo...))...)
	perEvent := func(path string) float64 { return ratio(sizeOf(path), 2*iterations*eventsEach) }
	b.atMost("bytes an event while the job runs", perEvent(logs), 16)
	for _, name := range []string{"recorded.tcz", "shallow.tcz", "recorded-csv", "eztrace"} {
		b.figure("bytes an event in "+name, fmt.Sprintf("%.1f", perEvent(filepath.Join(b.work, name))))
	}

	benchDeepStacks(b)
	benchSamples(b)
	benchRepeatedCounts(b)

	waits := []string{b.mpiProgram("corners"), "wait_any", "30000"}
	seconds = b.medianSeconds(3, onTwoRanks(waits...), b.recordCommand(b.tracecomp, "waits.tcz", waits))
	b.figure("30,000 calls of MPI_Waitany on as many requests", fmt.Sprintf("%.2f s untraced, %.2f s recorded", seconds[0], seconds[1]))
	b.atMost("recorded over untraced", seconds[1]/seconds[0], 2)
}

// benchDeepStacks times barriers that take no time themselves, and sizes the stacks of a real program.
func benchDeepStacks(b *bench) {
	const calls, rounds = 200_000, 7
	measure := func(what string, program ...string) {
		program = append(program, fmt.Sprint(calls))
		seconds := b.medianSeconds(rounds, onTwoRanks(program...),
			b.recordCommand(b.tracecomp, "deep.tcz", program), b.recordCommand(b.release, "release.tcz", program))
		added := func(way int) float64 { return (seconds[way] - seconds[0]) * 1e6 / calls }
		b.figure("added to a call from "+what, fmt.Sprintf("%.3f µs; by the release, for one frame, %.3f", added(1), added(2)))
	}
	measure("40 frames of C", b.mpiProgram("stacks"), "deep", "40")
	measure("10 frames of Python", "/usr/bin/python3", filepath.Join("testdata", "programs", "deep.py"), "10")

	size := func(flags ...string) int64 {
		command := b.recordCommand(b.tracecomp, "melt.tcz", lammpsMelt(), flags...)
		b.run(command...)
		return sizeOf(filepath.Join(b.work, "melt.tcz"))
	}
	whole, shallow := size(), size("--stack-depth", "1")
	b.figure("archive of LAMMPS's melt", fmt.Sprintf("%d bytes, and %d with --stack-depth 1", whole, shallow))
}

// lammpsMelt is the example of Debian's lammps-examples.
func lammpsMelt() []string {
	return []string{must(exec.LookPath("lmp")), "-log", "none", "-in", "/usr/share/lammps/examples/melt/in.melt"}
}

// benchSamples measures what samples cost LAMMPS, and how near they come to what a program times itself.
func benchSamples(b *bench) {
	const rounds = 15
	loopTime := func(flags ...string) float64 {
		return numberAfter("Loop time of", b.run(b.recordCommand(b.tracecomp, "melt.tcz", lammpsMelt(), flags...)...).output)
	}
	var ratios []float64
	for range rounds {
		ratios = append(ratios, loopTime("--sample")/loopTime())
	}
	b.atMost("LAMMPS's loop with --sample, over that without", slices.Sorted(slices.Values(ratios))[rounds/2], 1.02)

	react := b.fresh("react")
	b.run("mpicc", "-g", "-O2", "-fopenmp", "-o", react, filepath.Join("testdata", "programs", "react.c"), "-lm")
	profile := func(job ...string) (printed string, p analyze.Performance) {
		output := b.fresh("react.tcz")
		printed = b.run(append([]string{b.tracecomp, "record", "--sample", "-o", output, "--"}, job...)...).output
		check(json.Unmarshal([]byte(b.run(b.tracecomp, "profile", "--json", output).output), &p))
		return printed, p
	}
	printed, p := profile(onTwoRanks(react, "40")...)
	b.atMost("error in the sampled excess of a slow function", math.Abs(p.Findings[0].Code.Time.Seconds()/numberAfter("^", printed)-1), 0.1)
	_, p = profile("mpirun", "--allow-run-as-root", "--bind-to", "none", "-n", "1", react, "60", "threads") // two compute at a time
	b.atMost("error in the utilisation of threads that compute for 30%", math.Abs(p.Threads[0].Utilisation-0.3), 0.05)
}

func benchRepeatedCounts(b *bench) {
	program := b.mpiProgram("sides")
	sizeAfter := func(passes string) int64 {
		recorded, packed := b.fresh("alltoallv.tcz"), b.fresh("alltoallv-packed.tcz")
		b.run(b.tracecomp, "record", "-o", recorded, "--", "mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3", program, "repeated", passes)
		b.run(b.tracecomp, "pack", recorded, "--drop-times", "-o", packed)
		return sizeOf(packed)
	}
	b.atMost("archive of 100,000 passes of an alltoallv over that of 10,000, without times", ratio(sizeAfter("100000"), sizeAfter("10000")), 1.1)
}
