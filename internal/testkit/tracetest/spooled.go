package tracetest

import (
	"context"
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// OpenSpooled reads a run with none of its events in memory.
func OpenSpooled(tb testing.TB, path string, options ...ingest.Option) *trace.Trace {
	file := spool.New(0)
	tb.Cleanup(file.Close)
	return Must(ingest.Open(context.Background(), path, append(options, ingest.Spool(file))...))
}
