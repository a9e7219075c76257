package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// sharedInputs are patterns for every trace and graph in the folder of outside data.
var sharedInputs = []string{
	"traces/dumpi/*/*/expected.json", "traces/otf2/*/*/expected.json", "traces/simgrid/*/expected.json",
	"traces/recorded/*.tcz", "traces/stacks/*.tcz", "graphs/*.zst",
	"faults/traces/*.csv", "faults/traces/*.txt", "faults/traces/*/*.graphml", "faults/traces/*/?.csv",
	"faults/traces/*/trace.json", "faults/traces/*/traces.otf2",
}

// releaseCommands are run on each input, in this order and in one folder. INPUT stands for the
// input, and OTHER for the next in the list, which is often another run of the same program.
var releaseCommands = []string{
	"graph INPUT",
	"graph INPUT --format dot --collective-edges none",
	"graph INPUT --format json --events all --collective-edges clique",
	"compress INPUT",
	"compress INPUT --format dot",
	"compress INPUT --format json",
	"compress INPUT --fold",
	"compress INPUT --fold --format dot",
	"compress INPUT --fold --format json --events all",
	"compress INPUT --ranks 0-1",
	"compress INPUT --between MPI_Allreduce:2:4",
	"graph INPUT --time 0.01:1",
	"stats INPUT",
	"stats INPUT --json",
	"check INPUT",
	"check INPUT --json",
	"check INPUT --json --ranks 1",
	"diff INPUT INPUT",
	"diff INPUT OTHER --json",
	"diff INPUT OTHER --format graphml",
	"diff INPUT OTHER INPUT --matrix",
	"convert INPUT -o csv",
	"graph csv",
	"convert INPUT --ranks 0-1 --between MPI_Allreduce:2:4 -o part",
	"compress part",
	"pack INPUT -o run.tcz",
	"graph run.tcz",
	"graph ../release/run.tcz",
}

// benchRelease compares the output of every command with the release's, and lists the differences.
func benchRelease(b *bench) {
	inputs := b.allSharedInputs()
	differences := make([]int, len(inputs))
	chosen := 0
	for _, input := range inputs {
		if b.only.MatchString(input) {
			chosen++
		}
	}
	if chosen == 0 {
		fatal(fmt.Errorf("no input matches %q", b.only))
	}
	check(pool.Each(context.Background(), len(inputs), func(i int) error {
		if b.only.MatchString(inputs[i]) {
			differences[i] = b.compareWithRelease(inputs[i], inputs[(i+1)%len(inputs)])
		}
		return nil
	}))
	total := 0
	for _, n := range differences {
		total += n
	}
	b.figure("inputs, and commands on each", fmt.Sprint(chosen, ", ", len(releaseCommands)))
	b.figure("commands whose output differs from the release's", total)
}

// againstRelease runs the release's command, and prints this build's cost over that.
func (b *bench) againstRelease(own cost, runs int, args ...string) {
	release := b.best(runs, append([]string{b.release}, args...)...)
	b.figure("  time and memory over the release's", fmt.Sprintf("%.2f, %.2f", ratio(own.wall, release.wall), ratio(own.memory, release.memory)))
}

func (b *bench) allSharedInputs() (inputs []string) {
	for _, pattern := range sharedInputs {
		for _, path := range must(filepath.Glob(filepath.Join(b.shared("."), pattern))) {
			if filepath.Ext(path) == ".json" {
				path = filepath.Dir(path)
			}
			inputs = append(inputs, path)
		}
	}
	return inputs
}

// compareWithRelease prints the commands that differ on one input, and returns their number.
func (b *bench) compareWithRelease(input, other string) (differences int) {
	scratch := must(os.MkdirTemp(b.work, "release-"))
	defer os.RemoveAll(scratch)
	release, current := newRunner(b.release, filepath.Join(scratch, "release")), newRunner(b.tracecomp, filepath.Join(scratch, "current"))
	paths := map[string]string{"INPUT": input, "OTHER": other}
	var report strings.Builder
	for _, command := range releaseCommands {
		args := strings.Fields(command)
		for i, arg := range args {
			args[i] = cmp.Or(paths[arg], arg)
		}
		release.run(args)
		current.run(args)
		if err := compareRuns(release, current); err != nil {
			differences++
			fmt.Fprintf(&report, "    %s: %v\n", command, err)
		}
	}
	if differences > 0 {
		fmt.Printf("  %s (OTHER is %s)\n%s", must(filepath.Rel(b.shared("."), input)), filepath.Base(other), &report)
	}
	return differences
}

// runner runs one build of the program in a folder of its own, and keeps the outcome of the last run.
type runner struct {
	program, folder string
	status          int
	stdout, stderr  bytes.Buffer
}

func newRunner(program, folder string) *runner {
	check(os.Mkdir(folder, 0o777))
	return &runner{program: program, folder: folder}
}

func (r *runner) run(args []string) {
	r.stdout.Reset()
	r.stderr.Reset()
	cmd := exec.Command(r.program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.folder, &r.stdout, &r.stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(err)
	}
	r.status = cmd.ProcessState.ExitCode()
}

// compareRuns describes the first difference in the exit status or the standard output.
func compareRuns(release, current *runner) error {
	if release.status != current.status {
		return fmt.Errorf("the exit status was %d and is %d, with %.300q", release.status, current.status, &current.stderr)
	}
	was, is := release.stdout.Bytes(), current.stdout.Bytes()
	if bytes.Equal(was, is) {
		return nil
	}
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	const before = 50
	from := max(0, same-before)
	return fmt.Errorf("at byte %d, %.140q is now %.140q", same, was[from:], is[from:])
}
