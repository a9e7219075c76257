package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/testkit/mpitest"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

func benchDistributed(b *bench) {
	program := b.fresh("tracecomp-mpi")
	b.run("go", "build", "-tags", "mpi", "-o", program, "./cmd/tracecomp")
	hosts, err := b.newHostPair()
	if err != nil {
		b.figure("two hosts: NOT MEASURED", fmt.Sprint("cannot create network namespaces, which takes root and iproute2: ", err))
	} else {
		defer hosts.remove()
	}
	for _, c := range []struct{ name, input string }{
		{"a stencil, 25 million events", b.stencil(512, 1953)},
		{"random partners, 13 million events", b.shuffle(1024, 6250, 1)},
	} {
		alone := b.fresh("alone.graphml")
		one := b.runJob(nil, b.tracecomp, "compress", c.input, "-o", alone)
		b.figure(c.name+": one process", one)
		b.figure("  read and written", words.Bytes(sizeOf(c.input))+", "+words.Bytes(sizeOf(alone)))
		divided := func(how string, launcher []string) {
			together := b.fresh("together.graphml")
			four := b.runJob(launcher, program, "compress", c.input, "--distributed", "-o", together)
			b.run("cmp", alone, together)
			b.figure("  "+how+", the same bytes", four)
			b.atMost("    the largest one's share of one process's memory", ratio(four.memory, one.memory), 0.4)
		}
		divided("four processes on one host", mpitest.OpenMPI.Launch(4))
		if hosts != nil {
			sizeBefore, packetsBefore := hosts.crossed()
			divided("two on each of two hosts, over TCP", hosts.launch(2))
			size, packets := hosts.crossed()
			b.figure("    crossed the link, both ways", words.Bytes(size-sizeBefore)+" in "+words.Count(int(packets-packetsBefore), "packet"))
		}
	}
	b.fresh("alone.graphml")
	b.fresh("together.graphml")
	b.compareOtherCommands(program, b.stencil(512, 1953))
}

func (b *bench) compareOtherCommands(program, input string) {
	for _, command := range []string{"stats", "outline", "pack"} {
		run := func(launcher []string, flags ...string) (cost jobCost, result string) {
			words := slices.Concat([]string{program, command, input}, flags)
			if command != "pack" {
				cost = b.runJob(launcher, words...)
				return cost, cost.output
			}
			archive := b.fresh("divided.tcz")
			defer os.Remove(archive)
			cost = b.runJob(launcher, append(words, "-o", archive)...)
			return cost, string(must(os.ReadFile(archive)))
		}
		one, alone := run(nil)
		four, together := run(mpitest.OpenMPI.Launch(4), "--distributed")
		if alone == "" || together != alone {
			fatal(fmt.Errorf("%s --distributed differs from one process", command))
		}
		b.figure(command+" of the stencil: one process", one)
		b.figure("  four processes on one host, the same bytes", four)
	}
}

// jobCost is the cost of a job, and the processor time of all its processes.
type jobCost struct {
	cost
	cpu time.Duration
}

func (c jobCost) String() string { return fmt.Sprintf("%v, %.1f s of CPU", c.cost, c.cpu.Seconds()) }

// runJob measures each process by itself, because those on another host are not children of the launcher.
func (b *bench) runJob(launcher []string, program ...string) jobCost {
	report := b.fresh("processes")
	defer os.Remove(report)
	timer := []string{"time", "--append", "-o", report, "-f", "%M,%U,%S"}
	job := jobCost{cost: b.run(slices.Concat(launcher, timer, program)...)}
	job.memory = 0 // that is the launcher's
	for line := range strings.Lines(string(must(os.ReadFile(report)))) {
		var kibibytes int64
		var user, system float64
		must(fmt.Sscanf(line, "%d,%f,%f", &kibibytes, &user, &system))
		job.memory = max(job.memory, kibibytes<<10)
		job.cpu += time.Duration((user + system) * float64(time.Second))
	}
	return job
}
