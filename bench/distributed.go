package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

// dividedCommands are like streamingCommands.
var dividedCommands = []string{"compress -o OUT/run.graphml", "compress --fold", "stats", "check", "outline", "profile", "pack"}

func benchDistributed(b *bench) {
	program := b.fresh("tracecomp-mpi")
	b.run("go", "build", "-tags", "mpi", "-o", program, "./cmd/tracecomp")
	hosts, err := b.newHostPair()
	if err != nil {
		b.figure("NOT MEASURED", fmt.Sprint("cannot create network namespaces, which takes root and iproute2: ", err))
		return
	}
	defer hosts.remove()
	input := b.lengthened("lammps-melt-27", 1e7)
	for _, command := range dividedCommands {
		run := func(launcher []string, flags string) (jobCost, string) {
			job := b.runJob(launcher, b.commandLine(program, command+flags, input)...)
			sums := b.run("find", filepath.Join(b.work, "out"), "-type", "f", "-exec", "cksum", "{}", "+")
			return job, job.output + sums.output
		}
		one, alone := run(nil, "")
		before := hosts.crossed()
		four, together := run(hosts.launch(2), " --distributed")
		if alone == "" || together != alone {
			fatal(fmt.Errorf("%s --distributed differs from one process", command))
		}
		b.figure(command+": one process", one)
		b.figure("  two on each of two hosts, the same bytes", four)
		b.figure("  crossed the link, both ways", words.Bytes(hosts.crossed()-before))
		b.atMost("  the largest one's memory over one process's", ratio(four.memory, one.memory), 1)
	}
	b.fresh("out")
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
