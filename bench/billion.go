package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

// benchBillion gives pack its input through a pipe, because the CSV would take 47 GB.
func benchBillion(b *bench) {
	const ranks, steps, megabyte = 512, 78125, 1e6
	const events = ranks * (25*steps + 2)
	path := b.fresh("billion.tcz")
	csv, generator := io.Pipe()
	go func() {
		w := bufio.NewWriterSize(generator, 1<<20)
		must(w.WriteString("rank," + rowsHeader))
		for rank := range ranks {
			r := &rows{Writer: w, rank: rank, start: fmt.Sprint(rank, ","), noise: rand.New(rand.NewPCG(uint64(rank), 0))}
			r.play(stencilSteps(ranks, steps))
		}
		check(generator.CloseWithError(w.Flush()))
	}()
	packed := b.runOn(csv, b.tracecomp, "pack", "-", "-o", path)
	b.figure(fmt.Sprintf("pack, %s events of CSV into %s", words.Number(events), words.Bytes(sizeOf(path))), packed)
	b.atMost("megabytes of memory", float64(packed.memory)/megabyte, 2000)
	judge := func(command string, took cost) {
		b.figure(command+" of that archive", took)
		b.atMost("megabytes of memory", float64(took.memory)/megabyte, 2000)
		b.atLeast("million events a second", events/1e6/took.wall.Seconds(), 10)
	}
	for _, c := range []struct{ command, says string }{{"stats", words.Number(events)}, {"check", "no problem"}, {"outline", "loop ×" + words.Number(steps)}} {
		took := b.run(b.tracecomp, c.command, path)
		if !strings.Contains(took.output, c.says) {
			fatal(fmt.Errorf("%s does not say %q:\n%s", c.command, c.says, took.output))
		}
		judge(c.command, took)
	}
	again := b.fresh("billion-again.tcz")
	judge("pack", b.run(b.tracecomp, "pack", path, "-o", again))
	b.run("cmp", path, again)
	check(os.Remove(again))
}
