package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

// bench is what the sections share.
type bench struct {
	tracecomp    string         // the built program
	release      string         // the program of the last release
	only         *regexp.Regexp // what to measure, in the sections that ask
	work         string
	met, targets int
}

func newBench() *bench {
	b := &bench{
		tracecomp: must(filepath.Abs("build/tracecomp")),
		release:   must(filepath.Abs("build/tracecomp-base")),
		work:      must(filepath.Abs("build/bench")),
	}
	check(os.MkdirAll(b.work, 0o777))
	return b
}

// shared returns a path in the folder of outside data.
func (b *bench) shared(path string) string {
	path = must(filepath.Abs(filepath.Join("..", "shared", path)))
	must(os.Stat(path))
	return path
}

// fresh returns a path for an output, with nothing there.
func (b *bench) fresh(name string) string {
	path := filepath.Join(b.work, name)
	check(os.RemoveAll(path))
	return path
}

// input returns the path of a generated file or folder, and calls generate if it is not there yet.
func (b *bench) input(name string, generate func(path string)) string {
	path := filepath.Join(b.work, name)
	if _, err := os.Stat(path); err != nil {
		draft := b.fresh("draft-" + name)
		generate(draft)
		check(os.Rename(draft, path))
	}
	return path
}

// cost is what one run of a program took.
type cost struct {
	// busy is the processor time.
	wall, busy time.Duration
	memory     int64 // the peak resident bytes of its largest process
	output     string
}

func (c cost) String() string {
	return fmt.Sprintf("%.3f s, %s", c.wall.Seconds(), words.Bytes(c.memory))
}

// or returns the least time and the most memory of two runs.
func (c cost) or(other cost) cost {
	if other.wall < c.wall {
		c.wall, c.busy = other.wall, other.busy
	}
	return cost{c.wall, c.busy, max(c.memory, other.memory), other.output}
}

// run runs a command, which must exit with 0 or, having found something, with 1.
// GNU time reads the memory, because Linux starts a child's peak at the size of its parent.
func (b *bench) run(command ...string) cost {
	report := b.fresh(fmt.Sprint("memory-", os.Getpid()))
	defer os.Remove(report)
	cmd := exec.Command("time", append([]string{"--quiet", "-f", "%M", "-o", report}, command...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	found := command[0] == b.tracecomp && cmd.ProcessState.ExitCode() == 1
	if err != nil && !found {
		fatal(fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr))
	}
	kibibytes := must(strconv.ParseInt(strings.TrimSpace(string(must(os.ReadFile(report)))), 10, 64))
	return cost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), kibibytes << 10, stdout.String()}
}

// best runs a command several times, each without the last one's output, and returns the least time and the most memory.
func (b *bench) best(runs int, command ...string) cost {
	best := b.run(command...)
	for range runs - 1 {
		if i := slices.Index(command, "-o"); i >= 0 {
			check(os.RemoveAll(command[i+1]))
		}
		best = best.or(b.run(command...))
	}
	return best
}

// fastest returns the least time of several calls.
func fastest(runs int, work func()) time.Duration {
	best := time.Duration(1 << 62)
	for range runs {
		start := time.Now()
		work()
		best = min(best, time.Since(start))
	}
	return best
}

func ratio[N ~int | ~int64 | ~float64](a, b N) float64 { return float64(a) / float64(b) }

// sizeOf returns the bytes in a file or folder.
func sizeOf(path string) (total int64) {
	check(filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			total += must(entry.Info()).Size()
		}
		return err
	}))
	return total
}

// figure prints a measurement that has no target.
func (b *bench) figure(what string, value any) { fmt.Printf("  %-58s %v\n", what, value) }

func (b *bench) atLeast(what string, value, target float64) {
	b.judge(what, value, "at least", target, value >= target)
}

func (b *bench) atMost(what string, value, target float64) {
	b.judge(what, value, "at most", target, value <= target)
}

func (b *bench) judge(what string, value float64, bound string, target float64, met bool) {
	verdict := "MISSED"
	b.targets++
	if met {
		verdict = "met"
		b.met++
	}
	b.figure(what, fmt.Sprintf("%-10.2f (%s %g: %s)", value, bound, target, verdict))
}
