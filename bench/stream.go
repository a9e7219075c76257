package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// streamingCommands get their input as the last word. IN stands for it too, and OUT for a new folder.
var streamingCommands = []string{
	"compress -o /dev/null --format graphml", "compress --fold -o /dev/null --format graphml", "graph -o /dev/null --format dot",
	"stats", "check", "outline", "profile", "diff --pattern IN", "pack", "profile -o OUT/run.html",
	"convert", "convert --to otf2", "convert --to parquet", "convert --to perfetto",
}

// benchStream compares each command's memory on a run with that on one of ten times the events.
func benchStream(b *bench) {
	for _, run := range []struct {
		name string
		of   func(events int) string
	}{
		{"the halo", func(events int) string { return b.haloOf(events * 65 / 1e5) }},
		{"LAMMPS", func(events int) string { return b.lengthened("lammps-melt-27", events) }},
		{"GROMACS", func(events int) string { return b.lengthened("gromacs-water-8pme", events) }},
		{"random partners", func(events int) string { return b.shuffle(64, events/128, 1) }},
		{"a pipeline", func(events int) string { return b.pipeline(16, events/46) }},
	} {
		for _, command := range streamingCommands {
			row := command + " of " + run.name
			if b.only.MatchString(row) {
				short := b.run(b.commandLine(b.tracecomp, command, run.of(1e6))...)
				long := b.run(b.commandLine(b.tracecomp, command, run.of(1e7))...)
				b.figure(row, fmt.Sprint(short, "; ", long))
				b.atMost("  times the memory", ratio(long.memory, short.memory), 2)
			}
		}
	}
	b.fresh("out")
}

func (b *bench) commandLine(program, command, input string) []string {
	out := b.fresh("out")
	check(os.Mkdir(out, 0o777))
	words := append([]string{program}, strings.Fields(command)...)
	for i := 1; i < len(words); i++ {
		words[i] = strings.NewReplacer("IN", input, "OUT", out).Replace(words[i])
	}
	if words[1] == "pack" || words[1] == "convert" {
		words = append(words, "-o", filepath.Join(out, "run"))
	}
	return append(words, input)
}

// haloOf has 1,536 events in each iteration.
func (b *bench) haloOf(iterations int) string {
	return b.input(fmt.Sprintf("halo-64-%d-6", iterations), func(path string) {
		b.run(b.shared("tools/halo_trace"), "64", fmt.Sprint(iterations), "6", path)
	})
}
