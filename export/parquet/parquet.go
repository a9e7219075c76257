// Package parquet writes a run as two Parquet tables, for pandas, Polars, DuckDB and the like.
//
// events.parquet has the columns of a CSV trace and rank. messages.parquet has a row for each
// send, with the receive that it met. Times are in seconds; the events have them in whole nanoseconds too.
package parquet

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/progress"
)

const (
	batchRows = 4096
	// groupRows bounds the memory, since a row group is held until it is full.
	groupRows = 1 << 19
)

// Write stores a run in a folder, which must be absent or empty. The two files appear together or not at all.
func Write(ctx context.Context, folder string, g *graph.Graph) error {
	progress.From(ctx).Expect(int64(g.Trace().Len()+g.Len()/2), progress.Events)
	return atomicfile.WriteFolder(ctx, folder, func(draft string) error {
		tables := []func() error{
			func() error { return writeTable(ctx, filepath.Join(draft, "events.parquet"), events(g.Trace())) },
			func() error { return writeTable(ctx, filepath.Join(draft, "messages.parquet"), messages(g)) },
		}
		return pool.Each(ctx, len(tables), func(i int) error { return tables[i]() })
	})
}

func writeTable[Row any](ctx context.Context, path string, rows iter.Seq[Row]) (err error) {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	w := parquet.NewGenericWriter[Row](f, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	batch := make([]Row, 0, batchRows)
	flush := func() error {
		_, err := w.Write(batch)
		progress.From(ctx).Add(int64(len(batch)))
		batch = batch[:0]
		return errors.Join(err, ctx.Err())
	}
	for row := range rows {
		batch = append(batch, row)
		if len(batch) < batchRows {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	if err := flush(); err != nil {
		return err
	}
	return w.Close()
}
