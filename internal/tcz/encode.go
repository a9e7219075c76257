package tcz

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/tcz/rans"
	"github.com/tracecomp/tracecomp/trace"
)

// roomInMemory is how much of an archive's parts stay in memory until its index, which comes first, is known.
const roomInMemory = 4 << 20

// encoder makes the archive of a run.
type encoder struct {
	index
	trace            *trace.Trace
	timed, dropTimes bool
	// file holds the parts until they are written.
	file *spool.File

	allBlocks int
	size      int64
}

func newEncoder(t *trace.Trace, dropTimes bool) *encoder {
	timed := t.HasTimes() && !dropTimes
	return &encoder{index: index{version: lastVersion}, trace: t, timed: timed, dropTimes: dropTimes, file: spool.New(roomInMemory)}
}

// encodePieces returns the pieces of each shelf, and fills in the index but for its pages.
func (e *encoder) encodePieces(ctx context.Context) (pieces [shelves][]spool.Blob, err error) {
	if err := e.describeRun(); err != nil {
		return pieces, err
	}
	var blocks []*block
	for _, r := range e.ranks {
		for from := 0; from < r.events; from += blockEvents {
			blocks = append(blocks, &block{rank: e.trace.Rank(r.number), from: from})
		}
	}
	progress.From(ctx).Expect(int64(len(blocks)), progress.Steps)
	// The blocks of one stretch of the run are most alike.
	alike := slices.SortedStableFunc(slices.Values(blocks), func(a, b *block) int { return a.from - b.from })
	err = pool.EachWith(ctx, len(blocks), func(a *analyser, i int) error {
		defer progress.From(ctx).Add(1)
		return a.analyse(alike[i], e.timed, e.file)
	})
	if err != nil {
		return pieces, err
	}
	e.names = e.namesIn(blocks)
	for _, b := range blocks {
		structure, err := b.structure(&e.index, e.file)
		if err != nil {
			return pieces, err
		}
		pieces[shelfStructures] = append(pieces[shelfStructures], structure)
		b.shapes, b.body = nil, spool.Blob{}
	}
	if pieces[shelfSamples], err = e.encodeSamples(ctx); err != nil {
		return pieces, err
	}
	if pieces[shelfSummaries], err = e.summarise(ctx); err == nil && e.timed {
		pieces[shelfTimes], err = e.encodeTimes(ctx, blocks)
	}
	return pieces, err
}

func (e *encoder) namesIn(blocks []*block) []string {
	names := map[string]bool{trace.World: true}
	for _, b := range blocks {
		for _, s := range b.shapes {
			for _, name := range []string{s.function, s.comm, s.site, s.arguments, s.entered} {
				names[name] = true
			}
		}
	}
	for name := range e.sampledStacks() {
		names[name] = true
	}
	return slices.Sorted(maps.Keys(names))
}

// encodeTimes measures the distributions over all blocks, and then codes each block's times with them.
func (e *encoder) encodeTimes(ctx context.Context, blocks []*block) ([]spool.Blob, error) {
	c := &clock{tick: findTick(sampleTimes(blocks))}
	e.clock = c
	counts, err := e.countTimes(ctx, blocks)
	if err != nil {
		return nil, err
	}
	for i := range distributions {
		c.weights[i] = counts[i].Weights()
		c.tables[i] = rans.NewTable(c.weights[i])
	}
	streams := make([]spool.Blob, len(blocks))
	return streams, pool.EachWith(ctx, len(blocks), func(coder *rans.Encoder, i int) error {
		coder.Expect(numbersPerEvent * (blocks[i].end() - blocks[i].from))
		err := c.eachNumber(blocks[i], e.file, func(numbers []timeNumber) {
			for _, n := range numbers {
				coder.Put(c.tables[n.distribution], n.value)
			}
		})
		streams[i] = e.file.Put(coder.Finish())
		return err
	})
}

type timeCounts [distributions]rans.Counts

func (c *timeCounts) merge(other *timeCounts) {
	for i := range c {
		c[i].Merge(other[i])
	}
}

func (e *encoder) countTimes(ctx context.Context, blocks []*block) (*timeCounts, error) {
	var (
		mu       sync.Mutex
		counters []*timeCounts
	)
	err := pool.EachWith(ctx, len(blocks), func(own **timeCounts, i int) error {
		if *own == nil {
			*own = new(timeCounts)
			mu.Lock()
			counters = append(counters, *own)
			mu.Unlock()
		}
		counts := *own
		return e.clock.eachNumber(blocks[i], e.file, func(numbers []timeNumber) {
			for _, n := range numbers {
				counts[n.distribution].Add(n.value)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	total := new(timeCounts)
	for _, counts := range counters {
		total.merge(counts)
	}
	return total, nil
}

// describeRun fills in what the index says of the run and its ranks.
func (e *encoder) describeRun() (err error) {
	e.worldSize = e.trace.WorldSize()
	for _, r := range e.trace.Ranks() {
		if r.Len() > 0 {
			rank := rankEntry{number: r.Number(), events: r.Len(), summary: len(e.ranks), firstBlock: e.allBlocks}
			e.ranks, e.allBlocks = append(e.ranks, rank), e.allBlocks+rank.blocks()
		}
	}
	describe := e.trace.Manifest
	if e.dropTimes {
		describe = e.trace.ManifestWithoutTimes
	}
	e.manifest, err = describe()
	return err
}
