// Package parquet writes a run as Parquet tables, for pandas, Polars, DuckDB and the like.
//
// events.parquet has the columns of a CSV trace and rank. messages.parquet has a row for each
// send, with the receive that it met. calls.parquet has one for each call, with its waiting, its step of the
// outline and its pass of the main loop. sites.parquet has the function, file and line of each site.
// Times are in seconds; the events have them in whole nanoseconds too.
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

// Write matches a run, and stores it in a folder, which must be absent or empty. The files appear together or not at all.
// The messages are ordered by source.
func Write(ctx context.Context, folder string, t *trace.Trace) error {
	g, err := graph.Build(ctx, t)
	if err != nil {
		return err
	}
	progress.From(ctx).Expect(int64(t.Len()), progress.Events)
	return atomicfile.WriteFolder(ctx, folder, func(draft string) error {
		// One after the other, since each table holds a row group.
		if err := writeTable(ctx, filepath.Join(draft, "events.parquet"), g, addEvents); err != nil {
			return err
		}
		if err := writeTable(ctx, filepath.Join(draft, "messages.parquet"), g, addMessages); err != nil {
			return err
		}
		if err := writeTable(ctx, filepath.Join(draft, "calls.parquet"), g, addCalls); err != nil {
			return err
		}
		return writeTable(ctx, filepath.Join(draft, "sites.parquet"), g, addSites)
	})
}

func writeTable[Row any](ctx context.Context, path string, g *graph.Graph, fill func(context.Context, *graph.Graph, func(Row) error) error) (err error) {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	w := parquet.NewGenericWriter[Row](f, parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows))
	batch := make([]Row, 0, batchRows)
	err = fill(ctx, g, func(row Row) (err error) {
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
