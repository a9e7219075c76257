package tracetest

import (
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/trace"
)

// OpenSpooled reads a run with room for only a few pages, so that it is cut into many pieces.
func OpenSpooled(tb testing.TB, path string, options ...ingest.Option) *trace.Trace {
	return Must(ingest.Open(tb.Context(), path, append(options, ingest.Memory(1<<20))...))
}
