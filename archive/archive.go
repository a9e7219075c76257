// Package archive stores a trace in a .tcz file, which keeps every event and
// field, and times to the nanosecond.
//
// Package ingest reads an archive like any other trace. The layout is
// described in docs/internals/archive.md.
package archive

import (
	"context"
	"io"

	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/tcz"
	"github.com/tracecomp/tracecomp/trace"
)

// The reasons for which an archive is refused. Errors wrap them.
var (
	ErrDamaged = tcz.ErrDamaged
	ErrVersion = tcz.ErrVersion
)

// Option changes what an archive holds.
type Option func(*options)

type options struct{ dropTimes bool }

// DropTimes keeps all but the events' Start and End, and the run's date. A regular
// program then takes almost no more room for a long run than for a short one.
func DropTimes() Option { return func(o *options) { o.dropTimes = true } }

func apply(opts []Option) (o options) {
	for _, set := range opts {
		set(&o)
	}
	return o
}

// Write stores a trace as an archive. The parts of a large one wait in a temporary file.
// For a graph file it returns [trace.ErrNotATrace].
func Write(ctx context.Context, w io.Writer, t *trace.Trace, opts ...Option) error {
	return tcz.Write(ctx, w, t, apply(opts).dropTimes)
}

// WriteFile is Write to a file, which it then reads back and compares with the trace,
// event by event. The file appears, or replaces an earlier one, only if they are equal.
func WriteFile(ctx context.Context, path string, t *trace.Trace, opts ...Option) error {
	return tcz.WriteFile(ctx, path, t, apply(opts).dropTimes)
}

// Read gives an archive's content to a new Builder, whose Finish then returns the trace.
// If the Builder's Selection names ranks, it reads no more of the others than matching needs.
// An error names the place in the archive; most wrap [ErrDamaged] or [ErrVersion].
func Read(ctx context.Context, file io.ReaderAt, size int64, b *trace.Builder) error {
	return tcz.Read(ctx, file, size, b, partition.Partition{})
}
