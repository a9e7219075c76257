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
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/testkit/compat"
)

// sharedInputs are patterns for every trace and graph in the folder of outside data.
var sharedInputs = []string{
	"traces/dumpi/*/*/expected.json", "traces/otf2/*/*/expected.json", "traces/simgrid/*/expected.json",
	"traces/recorded/*.tcz", "graphs/*.zst",
	"faults/traces/*.csv", "faults/traces/*.txt", "faults/traces/*/*.graphml", "faults/traces/*/?.csv",
	"faults/traces/*/trace.json", "faults/traces/*/traces.otf2",
}

// releaseCommands are run on each input, in this order and in one folder. INPUT stands for the
// input, and OTHER for the next in the list, which is often another run of the same program.
var releaseCommands = []struct {
	line    string
	compare compat.Comparison // of standard output
}{
	{"graph INPUT", compat.GraphML},
	{"graph INPUT --format dot --collective-edges none", compat.DOT},
	{"graph INPUT --format json --events all --collective-edges clique", compat.JSON},
	{"compress INPUT", compat.GraphML},
	{"compress INPUT --format dot", compat.DOT},
	{"compress INPUT --format json", compat.JSON},
	{"compress INPUT --fold", compat.GraphML},
	{"compress INPUT --fold --format dot", compat.DOT},
	{"compress INPUT --fold --format json --events all", compat.JSON},
	{"compress INPUT --ranks 0-1", compat.GraphML},
	{"compress INPUT --between MPI_Allreduce:2:4", compat.GraphML},
	{"graph INPUT --time 0.01:1", compat.GraphML},
	{"stats INPUT", compat.Text},
	{"stats INPUT --json", compat.JSON},
	{"check INPUT", compat.Exact},
	{"check INPUT --json", compat.JSON},
	{"check INPUT --json --ranks 1", compat.JSON},
	{"diff INPUT INPUT", compat.Exact},
	{"diff INPUT OTHER --json", compat.JSON},
	{"diff INPUT OTHER --format graphml", compat.GraphML},
	{"diff INPUT OTHER INPUT --matrix", compat.Exact},
	{"convert INPUT -o csv", compat.Exact},
	{"convert INPUT --ranks 0-1 --between MPI_Allreduce:2:4 -o part", compat.Exact},
	{"compress part", compat.GraphML},
	{"pack INPUT -o run.tcz", compat.Exact},
	{"convert run.tcz -o unpacked", compat.Exact},
	{"convert ../release/run.tcz -o unpacked-from-the-release", compat.Exact},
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
		args := strings.Fields(command.line)
		for i, arg := range args {
			args[i] = cmp.Or(paths[arg], arg)
		}
		release.run(args)
		current.run(args)
		if err := compareRuns(release, current, args, command.compare); err != nil {
			differences++
			fmt.Fprintf(&report, "    %s: %v\n", command.line, err)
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

func compareRuns(release, current *runner, args []string, compareOutput compat.Comparison) error {
	if release.status != current.status {
		return fmt.Errorf("the exit status was %d and is %d, with %.300q", release.status, current.status, &current.stderr)
	}
	if err := compareOutput(release.stdout.Bytes(), current.stdout.Bytes()); err != nil {
		return err
	}
	if args[0] == "pack" && release.status == 0 {
		return nil // the summary has the archive's size, which may change
	}
	if err := compat.Exact(release.stderr.Bytes(), current.stderr.Bytes()); err != nil {
		return fmt.Errorf("standard error: %w", err)
	}
	if args[0] == "convert" && release.status == 0 {
		output := args[slices.Index(args, "-o")+1]
		return compareFolders(filepath.Join(release.folder, output), filepath.Join(current.folder, output))
	}
	return nil
}

func compareFolders(release, current string) error {
	files := must(os.ReadDir(release))
	if n := len(must(os.ReadDir(current))); n != len(files) {
		return fmt.Errorf("there were %d files, and there are %d", len(files), n)
	}
	for _, file := range files {
		compare := compat.Exact
		if filepath.Ext(file.Name()) == ".json" {
			compare = compat.JSON
		}
		content, err := os.ReadFile(filepath.Join(current, file.Name()))
		if err == nil {
			err = compare(must(os.ReadFile(filepath.Join(release, file.Name()))), content)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	return nil
}
