// Package parquet writes a run as two Parquet tables, for pandas, Polars, DuckDB and the like.
//
// events.parquet has the columns of a CSV trace and rank. messages.parquet has a row for each
// send, with the receive that it met. Times are in seconds; the events have them in whole nanoseconds too.
package parquet

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/parquet-go/parquet-go"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/atomicfile"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	batchRows = 4096
	// groupRows bounds the memory, since a row group is held until it is full.
	groupRows = 1 << 19
)

// Write matches a run, and stores it in a folder, which must be absent or empty. The two files appear together or not at all.
// The messages are ordered by source.
func Write(ctx context.Context, folder string, t *trace.Trace) error {
	g, err := graph.Build(ctx, t)
	if err != nil {
		return err
	}
	progress.From(ctx).Expect(int64(t.Len()), progress.Events)
	return atomicfile.WriteFolder(ctx, folder, func(draft string) error {
		err := writeTable(filepath.Join(draft, "events.parquet"), func(add func(eventRow) error) error { return addEvents(ctx, t, add) })
		if err != nil {
			return err
		}
		return writeTable(filepath.Join(draft, "messages.parquet"), func(add func(messageRow) error) error {
			return addMessages(ctx, g, add)
		})
	})
}

func writeTable[Row any](path string, fill func(add func(Row) error) error) (err error) {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	w := parquet.NewGenericWriter[Row](f, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	batch := make([]Row, 0, batchRows)
	err = fill(func(row Row) (err error) {
		batch = append(batch, row)
		if len(batch) == batchRows {
			_, err = w.Write(batch)
			batch = batch[:0]
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, err := w.Write(batch); err != nil {
		return err
	}
	return w.Close()
}
