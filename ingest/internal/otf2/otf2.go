// Package otf2 reads the archives of Score-P, EZTrace and other writers of OTF2, versions 1 to 3.
package otf2

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// Format is OTF2's row of the table of formats.
var Format = source.Format{Name: "OTF2", Recognise: recognise, Read: read, Divides: true}

// archive is what the ranks' tasks share.
type archive struct {
	*anchor
	*definitions
	regions, contexts map[uint32]*region
	comms             map[uint32]*comm
	objects           source.Objects
	everyone          []int
	// threads has the locations of each rank, the main one first.
	threads [][]uint64
	eztrace *eztrace // nil for any other writer

	mu     sync.Mutex
	totals totals
}

func read(ctx context.Context, in *source.Input, b *trace.Builder) error {
	a, err := openArchive(progress.With(ctx, nil), in)
	if err != nil {
		return err
	}
	for rank, id := range a.mainLocations {
		b.NoteHost(rank, a.hosts[a.locations[id].process])
	}
	if err := b.SetWorldSize(len(a.mainLocations)); err != nil {
		return source.Describe(a.stem+".def", err)
	}
	if err := a.surveyEZTrace(progress.With(ctx, nil)); err != nil {
		return err
	}
	b.SetHidesWildcards()
	a.expect(progress.From(ctx))
	logs := make([]remarks.Log, len(a.threads))
	ranks := partition.Of(in.Partition, a.everyone, a.sizeOf)
	if err := pool.Each(ctx, len(ranks), func(i int) error { return a.readRank(ctx, ranks[i], b, &logs[i]) }); err != nil {
		return err
	}
	for i := range logs[1:] {
		logs[0].Merge(&logs[i+1])
	}
	team := in.Partition.Team
	logs[0].Write(b, team)
	a.writeNotes(b, team)
	return cmp.Or(a.defineComms(b), a.objects.Define(b, team))
}

func openArchive(ctx context.Context, in *source.Input) (*archive, error) {
	a := &archive{}
	var err error
	if a.anchor, err = findAnchor(in); err != nil {
		return nil, err
	}
	if a.definitions, err = readDefinitions(ctx, a.anchor); err != nil {
		return nil, err
	}
	if _, err := os.Stat(a.stem); err != nil {
		return nil, fmt.Errorf("%w; this folder should hold the archive's events", source.Describe(a.stem, err))
	}
	a.regions, a.contexts = a.resolveRegions()
	a.comms, err = a.resolveComms()
	if err == nil {
		err = a.assignThreads()
	}
	if err != nil {
		return nil, source.Describe(a.stem+".def", err)
	}
	return a, nil
}

// assignThreads gives each location the rank of the main location of its process.
func (a *archive) assignThreads() error {
	a.threads, a.everyone = make([][]uint64, len(a.mainLocations)), make([]int, len(a.mainLocations))
	ofProcess, ofMainLocation := map[uint32]int{}, map[uint64]int{}
	for rank, id := range a.mainLocations {
		if other, taken := ofMainLocation[id]; taken {
			return fmt.Errorf("ranks %d and %d are both location %d", other, rank, id)
		}
		ofMainLocation[id], a.everyone[rank], a.threads[rank] = rank, rank, []uint64{id}
		if l, ok := a.locations[id]; ok {
			ofProcess[l.process] = rank
		}
	}
	for _, id := range slices.Sorted(maps.Keys(a.locations)) {
		if _, isMainLocation := ofMainLocation[id]; isMainLocation {
			continue
		}
		if rank, ok := ofProcess[a.locations[id].process]; ok && a.locations[id].kind <= otf2spec.LocationThread {
			a.threads[rank] = append(a.threads[rank], id)
		} else {
			a.totals.foreign += int(min(a.locations[id].events, 1<<40))
		}
	}
	return nil
}

func (a *archive) expect(meter *progress.Meter) {
	if meter == nil {
		return
	}
	var total int64
	for rank := range a.threads {
		total += a.sizeOf(rank)
	}
	meter.Expect(total, progress.Bytes)
}

// sizeOf returns the bytes of a rank's events.
func (a *archive) sizeOf(rank int) (total int64) {
	for _, id := range a.threads[rank] {
		total += source.SizeOf(a.file(id, ".evt"))
	}
	return total
}

func (a *archive) readRank(ctx context.Context, rank int, b *trace.Builder, log *remarks.Log) error {
	threads, err := a.openThreads(ctx, rank)
	if err != nil {
		return err
	}
	defer threads.close()
	t := &translator{archive: a, rank: rank, out: b.Rank(rank), log: log}
	defer t.out.Close()
	t.readAhead = sync.OnceValues(func() (*lookahead, error) { return a.buildLookahead(progress.With(ctx, nil), rank) })
	for _, l := range threads.all {
		// Each thread of a team enters a parallel region, which a user counts as one entry.
		// The regions that tracecomp writes are sites, one around each call.
		l.entries = l.call.thread == 0 && !a.byTracecomp
	}
	if err := threads.each(t.translate); err != nil {
		return err
	}
	t.noteFreed()
	cut := func(format string, arguments ...any) {
		b.Note(trace.Note{Kind: trace.NoteTruncated, Rank: rank, Event: t.out.Position(), Text: fmt.Sprintf(format, arguments...)})
	}
	for _, l := range threads.all {
		name := filepath.Base(l.path)
		if l.cut && (l.size > 0 || t.out.Position() > 0) {
			cut("%s, of rank %d, is cut off at byte %d", name, rank, l.offset())
		}
		if l.local.cut {
			cut("the definitions that go with %s, of rank %d, are cut off, so its calls and communicators may be misnamed", name, rank)
		}
		t.totals.addLocation(l)
	}
	for _, id := range threads.lost {
		if t.out.Position() > 0 {
			cut("%d.evt, a thread of rank %d, is missing", id, rank)
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.totals.add(&t.totals)
	if len(t.totals.Unrecorded) > 0 {
		a.totals.UnrecordedOn = append(a.totals.UnrecordedOn, rank)
	}
	return nil
}
