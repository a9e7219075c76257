package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/archive"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// benchStream compares each command's memory on a run with that on one of ten times the events, and on a window of that.
func benchStream(b *bench) {
	halo := func(iterations int) string {
		return b.input(fmt.Sprintf("halo-64-%d-6", iterations), func(path string) {
			b.run(b.shared("tools/halo_trace"), "64", fmt.Sprint(iterations), "6", path)
		})
	}
	for _, run := range []struct{ name, short, long string }{
		{"the halo", halo(650), halo(6500)},
		{"LAMMPS", b.lengthened("lammps-melt-27", 1e6), b.lengthened("lammps-melt-27", 1e7)},
	} {
		window := windowOf(run.long)
		for _, command := range streamingCommands {
			on := func(input string, flags ...string) cost {
				words := slices.Concat([]string{b.tracecomp}, strings.Fields(command), []string{input}, flags)
				if words[1] == "pack" || words[1] == "convert" {
					words = append(words, "-o", b.fresh("streamed"))
				}
				return b.run(words...)
			}
			short, long, part := on(run.short), on(run.long), on(run.long, "--time", window)
			b.figure(fmt.Sprintf("%s of %s, one and ten million events", command, run.name), fmt.Sprint(short, "; ", long))
			b.atMost("  times the memory", ratio(long.memory, short.memory), 2)
			b.atMost("  memory of most of the long run, over that of all", ratio(part.memory, long.memory), 1)
		}
	}
	tags := b.input("tags.csv", func(path string) {
		check(os.WriteFile(path, []byte(b.run(b.shared("tools/awkward_trace"), "tags", "2000000").output), 0o600))
	})
	whole, part := b.run(b.tracecomp, "stats", tags), b.run(b.tracecomp, "stats", tags, "--time", "1e-3:1.02e-3")
	b.figure("stats of two million tags, and of a short window", fmt.Sprint(whole, "; ", part))
	b.atMost("  memory of the window, over that of all", ratio(part.memory, whole.memory), 1)
	b.fresh("streamed")
}

var streamingCommands = []string{"stats", "check", "outline", "pack", "convert", "convert --to otf2", "convert --to parquet", "convert --to perfetto"}

// windowOf returns a value of --time that has the middle three quarters of a run.
func windowOf(path string) string {
	window := tracetest.MiddleOf(must(ingest.Open(context.Background(), path)))
	return fmt.Sprintf("%.9f:%.9f", window.From.Seconds(), window.Until.Seconds())
}

// lengthened returns an archive of a recorded run whose middle half is repeated until it has about so many events.
func (b *bench) lengthened(name string, events int) string {
	return b.input(fmt.Sprintf("%s-%d.tcz", name, events), func(path string) {
		ctx := context.Background()
		run, longer := must(ingest.Open(ctx, b.shared("traces/recorded/"+name+".tcz"))), trace.NewBuilder()
		check(longer.LoadManifest(must(run.Manifest())))
		lead := run.Ranks()[0]
		ends := endsOfAllreduces(lead)
		first, _ := slices.BinarySearch(ends, lead.Len()/4)
		last, _ := slices.BinarySearch(ends, lead.Len()*3/4)
		_, began := lead.Times(ends[first] - 1)
		_, ended := lead.Times(ends[last] - 1)
		repeats := (events - run.Len()) * lead.Len() / run.Len() / (ends[last] - ends[first])
		check(pool.Each(ctx, len(run.Ranks()), func(i int) error {
			r, ends := run.Ranks()[i], endsOfAllreduces(run.Ranks()[i])
			add := func(from, to, pass int) {
				for at := from; at < to; at++ {
					e, shift := r.Event(at), time.Duration(pass)*(ended-began)
					e.Start, e.End = e.Start+shift, e.End+shift
					check(longer.Rank(r.Number()).Append(e))
				}
			}
			add(0, ends[last], 0)
			for pass := range repeats {
				add(ends[first], ends[last], pass+1)
			}
			add(ends[last], r.Len(), repeats)
			return nil
		}))
		check(archive.WriteFile(ctx, path, must(longer.Finish())))
	})
}

func endsOfAllreduces(r *trace.Rank) (ends []int) {
	for i := range r.Len() {
		if r.Function(i).Name == "MPI_Allreduce" && r.Comm(i) == 0 {
			ends = append(ends, i+1)
		}
	}
	return ends
}
