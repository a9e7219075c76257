package analyze_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func ExampleDiffPattern() {
	baseline := graphOf("0,send,1\n0,send,2\n1,recv,0\n2,recv,0")
	changed := graphOf("0,send,2\n0,send,1\n0,send,1\n1,recv,0\n1,recv,0\n2,recv,0")
	d, _ := analyze.DiffPattern(context.Background(), baseline, changed, 0.05) // this fails only if the context ends
	for _, p := range d.Pairs {
		fmt.Println(p.Source, "to", p.Dest, "went from", p.A.Count, "message to", p.B.Count)
	}
	// Output: 0 to 1 went from 1 message to 2
}

func TestPatternsOfRealRuns(t *testing.T) {
	open := func(name string) *graph.Graph {
		return tracetest.Open(t, sharedtest.Path(t, "traces/recorded/lammps-"+name+".tcz"))
	}
	if d := tracetest.Must(analyze.DiffPattern(t.Context(), open("peptide-4"), open("peptide-4-rerun"), 0)); !d.Identical {
		t.Errorf("a rerun differs: %+v", d)
	}
	small, large := open("melt-4-box10"), open("melt-4-box16")
	if plain := diff(small, large); !plain.Identical || !slices.Contains(plain.NotCompared, "sizes") {
		t.Errorf("plain diff gives %+v", plain)
	}
	d := tracetest.Must(analyze.DiffPattern(t.Context(), small, large, 0.05))
	stats := tracetest.Must(analyze.Summarize(t.Context(), tracetest.Must(compress.Collapse(t.Context(), large))))
	if d.Identical || len(d.Pairs) != len(stats.Pairs) || d.Messages.B.Bytes != stats.MessageBytes || len(d.Collectives) > 0 || len(d.Sites) == 0 {
		t.Errorf("a larger box gives %+v, and its stats %+v", d, stats.Pairs)
	}
}

func TestOneSiteAtTwoLoadAddresses(t *testing.T) {
	open := func(name string) *graph.Graph {
		return tracetest.Open(t, sharedtest.Path(t, "faults/traces/one-site-two-load-addresses", name))
	}
	if sites := diff(open("a.csv"), open("b.csv")).Sites; len(sites) != 1 || sites[0].Vertices != 2 {
		t.Errorf("the sites are %+v", sites)
	}
}
