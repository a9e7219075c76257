package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

func benchBillion(b *bench) {
	const ranks, steps, megabyte = 512, 78125, 1e6
	const events = ranks * (25*steps + 2)
	path := b.input("billion.tcz", func(path string) { writeArchive(path, ranks, stencilSteps(ranks, steps)) })
	b.figure("an archive of "+words.Count(events, "event"), words.Bytes(sizeOf(path)))
	for _, c := range []struct{ command, says string }{
		{"compress --fold --format dot", fmt.Sprint("trips=", steps)},
		{"profile", words.Number(ranks)},
		{"check", "no problem"},
		{"stats", words.Number(events)},
		{"outline", "loop ×" + words.Number(steps)},
	} {
		if !b.only.MatchString(c.command) {
			continue
		}
		took := b.run(slices.Concat([]string{b.tracecomp}, strings.Fields(c.command), []string{path})...)
		if !strings.Contains(took.output, c.says) {
			fatal(fmt.Errorf("%s does not say %q:\n%s", c.command, c.says, took.output))
		}
		b.figure(c.command, took)
		b.atMost("  megabytes of memory", float64(took.memory)/megabyte, 2000)
	}
}

// writeArchive is for a run whose CSV would take too much of the disk.
func writeArchive(path string, ranks int, program func(*rows)) {
	ctx, run := context.Background(), trace.NewBuilder()
	store.Of(run).Cache = spool.NewCache(32 << 20)
	check(pool.Each(ctx, ranks, func(rank int) error {
		events := run.Rank(rank)
		play(rank, program, func(r row) {
			e := trace.Event{Function: r.function, Peer: trace.NoPeer, Start: r.start, End: r.end}
			if r.peer != none {
				e.Peer, e.Tag, e.Bytes = r.peer, r.tag, int64(r.bytes)
			}
			if r.request != none {
				e.Request = trace.Request(r.request + 1)
			}
			check(events.Append(e))
		})
		return nil
	}))
	check(archive.WriteFile(ctx, path, must(run.Finish())))
}
