package graph_test

import (
	"testing"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func TestOneRankOfDUMPIHasItsSendersSizes(t *testing.T) {
	path := sharedtest.Path(t, "traces/dumpi/generated/dumpi_testmpi")
	part := tracetest.Must(ingest.Open(t.Context(), path, ingest.Select(trace.Selection{Ranks: trace.NewRankSet(0)})))
	g := tracetest.Must(graph.Build(t.Context(), part))
	var received int64
	for v := range g.Vertices() {
		if v.Kind == trace.Recv {
			received += g.Bytes(v.ID)
		}
	}
	if received != 1_966_104 {
		t.Errorf("rank 0 received %d bytes, want 1966104", received)
	}
}
