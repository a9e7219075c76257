package waits

import (
	"testing"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// graphOf takes rows of CSV whose times are whole seconds.
func graphOf(t *testing.T, rows string) *graphdata.Graph {
	return graphdata.Of(tracetest.Graph(t, "rank,function,peer,bytes,start,end\n"+rows))
}

func measure(t *testing.T, rows string) *Run {
	return tracetest.Must(Measure(t.Context(), graphOf(t, rows)))
}
