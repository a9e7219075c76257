package analyze_test

import (
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestACycleIsListedInTheOrderOfWaiting(t *testing.T) {
	g := tracetest.Graph(t, "rank,function,peer,status\n0,comm_rank\n0,recv,2,blocked\n1,recv,0,blocked\n2,recv,1,blocked\n")
	got := tracetest.Must(analyze.Check(t.Context(), g)).Cycles
	if want := []graph.Call{{Rank: 0, Event: 1}, {Rank: 2}, {Rank: 1}}; len(got) != 1 || !slices.Equal(got[0], want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
