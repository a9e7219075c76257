package ingest

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/inputerr"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// Summary is what Scan learns of a run beside its events. The fields are as trace.Trace's methods return them.
type Summary struct {
	Format    string
	WorldSize int
	Comms     []trace.Comm
	Notes     []trace.Note
	Manifest  []byte
}

// Scan reads the file or folder at path without holding it. It calls visit once for each rank,
// with that rank's events in order. Each event comes with its position in the whole run.
//
// Calls for different ranks may run at the same time, and in any order. A call may return before
// it has seen every event. The first error that one returns ends the scan, and Scan returns it.
// The events' sites and regions are as the input spells them, since paths are shortened only when all are known.
// Rows whose threads must first be merged are held, within the [Memory] that is given.
// A graph file is held all the same, because only its edges give the order of its events.
func Scan(ctx context.Context, path string, visit func(rank int, events iter.Seq2[int, trace.Event]) error, opts ...Option) (*Summary, error) {
	in, err := source.Open(path)
	if err != nil {
		return nil, publicError(err)
	}
	var visitErr atomic.Pointer[error]
	t, err := scan(ctx, in, optionsOf(path, opts), func(c *stream.Cursor) error {
		err := visit(c.Rank, c.Events)
		if err != nil {
			visitErr.CompareAndSwap(nil, &err)
		}
		return err
	})
	if first := visitErr.Load(); first != nil {
		return nil, *first
	}
	if err != nil {
		return nil, publicError(err)
	}
	manifest, err := t.Manifest()
	return &Summary{Format: t.Format(), WorldSize: t.WorldSize(), Comms: t.Comms(), Notes: t.Notes(), Manifest: manifest}, err
}

func scan(ctx context.Context, in *source.Input, o options, consume func(*stream.Cursor) error) (*trace.Trace, error) {
	format, err := prepare(in, o)
	if err != nil || format.ReadGraph != nil {
		return scanInMemory(ctx, in, o, consume)
	}
	defer in.Close()
	b := o.selection().NewBuilder()
	b.SetFormat(format.Name)
	if o.Memory > 0 {
		store.Of(b).Cache = spool.NewCache(o.Memory - 1)
	}
	var t *trace.Trace
	err = stream.Feed(b, func() error {
		if err := format.Read(ctx, in, b); err != nil {
			return err
		}
		if t, err = b.Finish(); err != nil {
			return fmt.Errorf("%s: %w", in.Path, err)
		}
		return nil
	}, consume)
	if err == nil && len(t.Ranks()) == 0 && o.partition.IsWhole() {
		return nil, inputerr.Errorf(in.Path, "this %s input holds no event", format.Name)
	}
	return t, err
}

func scanInMemory(ctx context.Context, in *source.Input, o options, consume func(*stream.Cursor) error) (*trace.Trace, error) {
	t, err := read(ctx, in, o)
	if err != nil {
		return nil, err
	}
	for _, r := range t.Ranks() {
		if err := consume(stream.Over(r)); err != nil {
			return nil, err
		}
	}
	return t, nil
}
