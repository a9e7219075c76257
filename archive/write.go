package archive

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/archive/internal/rans"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/progress"
	"github.com/tracecomp/tracecomp/internal/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// roomInMemory is how much of an archive's parts stay in memory until its index, which comes first, is known.
const roomInMemory = 4 << 20

// Write stores a trace as an archive. The parts of a large one wait in a temporary file.
// For a graph file it returns [trace.ErrNotATrace].
func Write(ctx context.Context, w io.Writer, t *trace.Trace, opts ...Option) error {
	if t.IsGraph() {
		return trace.ErrNotATrace
	}
	file := spool.New(roomInMemory)
	defer file.Close()
	x, pieces, err := encode(ctx, t, keepsTimes(t, opts), file)
	if err != nil {
		return err
	}
	var pages []spool.Piece
	for i := range pieces {
		var contents []spool.Piece
		if x.shelves[i], contents, err = shelve(ctx, file, pieces[i], i != shelfTimes); err != nil {
			return err
		}
		pages = append(pages, contents...)
	}
	start, err := seal(x.encode(), x.version)
	if err != nil {
		return err
	}
	for _, page := range slices.Insert(pages, 0, file.Put(start)) {
		data, err := file.Get(page)
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

// WriteFile is Write to a file, which it then reads back and compares with the trace,
// event by event. The file appears, or replaces an earlier one, only if they are equal.
func WriteFile(ctx context.Context, path string, t *trace.Trace, opts ...Option) error {
	return atomicfile.WriteDurable(ctx, path, func(file *os.File) error {
		written, size, err := writeReadable(ctx, file, t, opts)
		if err != nil {
			return err
		}
		err = verify(ctx, written, size, t, keepsTimes(t, opts))
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: not written, as it does not read back: %w", path, err)
		}
		return err
	})
}

// writeReadable writes an archive, and returns where it can be read back.
func writeReadable(ctx context.Context, file *os.File, t *trace.Trace, opts []Option) (io.ReaderAt, int64, error) {
	if !atomicfile.IsDraft(file) { // a pipe cannot be read back
		var data bytes.Buffer
		err := Write(ctx, io.MultiWriter(file, &data), t, opts...)
		return bytes.NewReader(data.Bytes()), int64(data.Len()), err
	}
	if err := Write(ctx, file, t, opts...); err != nil {
		return nil, 0, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return file, size, err
}

func keepsTimes(t *trace.Trace, opts []Option) bool {
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	return t.HasTimes() && !o.dropTimes
}

// encode returns the pieces of each shelf, and the index but for its pages.
func encode(ctx context.Context, t *trace.Trace, timed bool, file *spool.File) (x *index, pieces [shelves][]spool.Piece, err error) {
	x = &index{version: byte(t.Version()), worldSize: t.WorldSize()}
	if x.manifest, err = t.Manifest(); err != nil {
		return nil, pieces, err
	}
	blocks := x.cutIntoBlocks(t)
	progress.From(ctx).Expect(int64(len(blocks)), progress.Steps)
	err = pool.EachWith(ctx, len(blocks), func(a *analyser, i int) error {
		defer progress.From(ctx).Add(1)
		return a.analyse(x, blocks[i], timed, file)
	})
	if err != nil {
		return nil, pieces, err
	}
	x.names = x.namesIn(blocks)
	for _, b := range blocks {
		structure, err := b.structure(x, file)
		if err != nil {
			return nil, pieces, err
		}
		pieces[shelfStructures] = append(pieces[shelfStructures], structure)
		b.shapes, b.body = nil, spool.Piece{}
	}
	if pieces[shelfSummaries], err = x.summarise(ctx, t, file); err == nil && timed {
		x.clock, pieces[shelfTimes], err = encodeTimes(ctx, blocks, file)
	}
	return x, pieces, err
}

func (x *index) cutIntoBlocks(t *trace.Trace) (blocks []*block) {
	for _, r := range t.Ranks() {
		if r.Len() > 0 {
			x.ranks = append(x.ranks, rankEntry{r.Number(), r.Len(), len(x.ranks), len(blocks)})
		}
		for from := 0; from < r.Len(); from += blockEvents {
			blocks = append(blocks, &block{rank: r, from: from})
		}
	}
	return blocks
}

func (x *index) namesIn(blocks []*block) []string {
	names := map[string]bool{trace.World: true}
	for _, b := range blocks {
		for _, s := range b.shapes {
			names[s.function], names[s.comm], names[s.site] = true, true, true
			if x.version > 1 {
				names[s.arguments] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// encodeTimes measures the distributions over all blocks, and then codes each block's times with them.
func encodeTimes(ctx context.Context, blocks []*block, file *spool.File) (*clock, []spool.Piece, error) {
	sample, err := sampleTimes(blocks)
	if err != nil {
		return nil, nil, err
	}
	type allCounts = [distributions]rans.Counts
	var (
		c        = &clock{tick: findTick(sample)}
		mu       sync.Mutex
		counters []*allCounts
	)
	err = pool.EachWith(ctx, len(blocks), func(own **allCounts, i int) error {
		if *own == nil {
			*own = new(allCounts)
			mu.Lock()
			counters = append(counters, *own)
			mu.Unlock()
		}
		counts := *own
		return c.eachNumber(blocks[i], file, func(distribution int, value int64) { counts[distribution].Add(value) })
	})
	if err != nil {
		return nil, nil, err
	}
	for i := range distributions {
		var total rans.Counts
		for _, counts := range counters {
			total.Merge(counts[i])
		}
		c.weights[i] = total.Weights()
		c.tables[i] = rans.NewTable(c.weights[i])
	}
	streams := make([]spool.Piece, len(blocks))
	return c, streams, pool.EachWith(ctx, len(blocks), func(e *rans.Encoder, i int) error {
		err := c.eachNumber(blocks[i], file, func(distribution int, value int64) { e.Put(c.tables[distribution], value) })
		streams[i] = file.Put(e.Finish())
		return err
	})
}
