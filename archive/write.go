package archive

import (
	"bytes"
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
	"github.com/tracecomp/tracecomp/trace"
)

// Write stores a trace as an archive. For a graph file it returns [trace.ErrNotATrace].
func Write(ctx context.Context, w io.Writer, t *trace.Trace, opts ...Option) error {
	if t.IsGraph() {
		return trace.ErrNotATrace
	}
	x, pieces, err := encode(ctx, t, keepsTimes(t, opts))
	if err != nil {
		return err
	}
	var pages [][]byte
	for i := range pieces {
		var contents [][]byte
		if x.shelves[i], contents, err = shelve(ctx, pieces[i], i != shelfTimes); err != nil {
			return err
		}
		pages = append(pages, contents...)
	}
	start, err := seal(x.encode(), x.version)
	for _, part := range slices.Insert(pages, 0, start) {
		if err == nil {
			_, err = w.Write(part)
		}
	}
	return err
}

// WriteFile is Write to a file, which it then reads back and compares with the trace,
// event by event. The file appears, or replaces an earlier one, only if they are equal.
func WriteFile(ctx context.Context, path string, t *trace.Trace, opts ...Option) error {
	return atomicfile.WriteDurable(ctx, path, func(file *os.File) error {
		var data bytes.Buffer
		if err := Write(ctx, &data, t, opts...); err != nil {
			return err
		}
		if _, err := file.Write(data.Bytes()); err != nil {
			return err
		}
		var written io.ReaderAt = bytes.NewReader(data.Bytes()) // a pipe cannot be read back
		if atomicfile.IsDraft(file) {
			written = file
		}
		err := verify(ctx, written, int64(data.Len()), t, keepsTimes(t, opts))
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("%s: not written, as it does not read back: %w", path, err)
		}
		return err
	})
}

func keepsTimes(t *trace.Trace, opts []Option) bool {
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	return t.HasTimes() && !o.dropTimes
}

// encode returns the pieces of each shelf, and the index but for its pages.
func encode(ctx context.Context, t *trace.Trace, timed bool) (x *index, pieces [shelves][][]byte, err error) {
	x = &index{version: byte(t.Version()), worldSize: t.WorldSize()}
	if x.manifest, err = t.Manifest(); err != nil {
		return nil, pieces, err
	}
	blocks := x.cutIntoBlocks(t)
	progress.From(ctx).Expect(int64(len(blocks)), progress.Steps)
	err = pool.EachWith(ctx, len(blocks), func(a *analyser, i int) error {
		a.analyse(x, blocks[i], timed)
		progress.From(ctx).Add(1)
		return nil
	})
	if err != nil {
		return nil, pieces, err
	}
	x.names = x.namesIn(blocks)
	for _, b := range blocks {
		pieces[shelfStructures] = append(pieces[shelfStructures], b.structure(x))
		b.shapes, b.body = nil, nil
	}
	if pieces[shelfSummaries], err = x.summarise(ctx, t); err == nil && timed {
		x.clock, pieces[shelfTimes], err = encodeTimes(ctx, blocks)
	}
	return x, pieces, err
}

func (x *index) cutIntoBlocks(t *trace.Trace) (blocks []*block) {
	for _, r := range t.Ranks() {
		if r.Len() > 0 {
			x.ranks = append(x.ranks, rankEntry{r.Number(), r.Len(), len(x.ranks), len(blocks)})
		}
		for from := 0; from < r.Len(); from += blockEvents {
			blocks = append(blocks, &block{rank: r, from: from, to: min(from+blockEvents, r.Len())})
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
func encodeTimes(ctx context.Context, blocks []*block) (*clock, [][]byte, error) {
	type allCounts = [distributions]rans.Counts
	var (
		c        = &clock{tick: findTick(blocks)}
		mu       sync.Mutex
		counters []*allCounts
	)
	err := pool.EachWith(ctx, len(blocks), func(own **allCounts, i int) error {
		if *own == nil {
			*own = new(allCounts)
			mu.Lock()
			counters = append(counters, *own)
			mu.Unlock()
		}
		counts := *own
		c.eachNumber(blocks[i], func(distribution int, value int64) { counts[distribution].Add(value) })
		return nil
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
	streams := make([][]byte, len(blocks))
	return c, streams, pool.EachWith(ctx, len(blocks), func(e *rans.Encoder, i int) error {
		c.eachNumber(blocks[i], func(distribution int, value int64) { e.Put(c.tables[distribution], value) })
		streams[i] = e.Finish()
		return nil
	})
}
