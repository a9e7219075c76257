package compress_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// Rank 1 works for 5 s and asks for the time. Rank 0 waits for it to post its receive, and then to send.
const lateRank = `rank,function,peer,request,start,end
0,init,,,0,0
0,isend,1,0,0,1
0,wait,,0,1,7
0,recv,1,,7,10
0,finalize,,,10,10
1,init,,,0,0
1,wtime,,,5,5
1,recv,0,,5,7
1,send,0,,9,9
1,finalize,,,9,9
`

func ExampleWithCosts() {
	ctx := context.Background()
	t, err := ingest.Read(ctx, strings.NewReader(lateRank), "late")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this and the later steps fail only if ctx ends
	c, _ := compress.Collapse(ctx, g)
	c, _ = compress.WithCosts(ctx, c)
	for n := range c.Nodes() {
		if cost, _ := c.Cost(n.ID); cost.Time > 0 {
			fmt.Println("rank", n.Rank, n.Function, "takes", cost.Time, "and waits", cost.Wait)
		}
	}
	// Output:
	// rank 0 MPI_Isend takes 7s and waits 4s
	// rank 0 MPI_Recv takes 3s and waits 2s
	// rank 1 MPI_Recv takes 2s and waits 0s
}

// Both receives are one step. It is to blame for the first wait, of 4 s, and for half of the second, of 2 s.
// The critical path has rank 1's first 7 s, and the last second of rank 0's receive.
func TestAStepBearsTheBlameOfTheWorkBeforeIt(t *testing.T) {
	o := tracetest.Must(compress.Outline(t.Context(), tracetest.Graph(t, lateRank)))
	id, _ := o.StepOf(1, 2)
	if s := o.Step(id); s.Blame != 5*time.Second || s.Critical != 8*time.Second || !o.IsCritical(id) {
		t.Errorf("the receives have %+v, want 5 s of blame and 8 s of the critical path", s.Totals)
	}
}

func TestAllGraphsCarryTheProfilesCosts(t *testing.T) {
	for _, path := range slices.Concat(sharedtest.Glob(t, "traces/recorded/[gmp]*.tcz"), sharedtest.Glob(t, "traces/otf2/public/motiv-*")) {
		g := tracetest.Open(t, path)
		p := tracetest.Must(analyze.Profile(t.Context(), g))
		var want, condensed, folded compress.Cost
		add := func(sum *compress.Cost, cost compress.Cost) { sum.Time += cost.Time; sum.Wait += cost.Wait }
		for _, s := range p.Sites {
			add(&want, compress.Cost{Time: s.Time, Wait: s.Wait})
		}
		c := tracetest.Must(compress.WithCosts(t.Context(), collapse(g)))
		for id := range c.Len() {
			cost, _ := c.Cost(id)
			add(&condensed, cost)
		}
		f := tracetest.Must(compress.Fold(t.Context(), c))
		for id := range f.Len() {
			cost, _ := f.Cost(id)
			add(&folded, cost)
		}
		if condensed != want || folded != want {
			t.Errorf("%s: the condensed graph has %+v and the folded one %+v, want %+v", path, condensed, folded, want)
		}
		o := tracetest.Must(compress.Outline(t.Context(), g))
		if all := o.Sum(0, o.Len()); all.Wait != want.Wait || (all.Blame-want.Wait).Abs() > time.Microsecond || all.Critical != p.CriticalPath.Length {
			t.Errorf("%s: the outline has %+v, want %v of waiting and blame, and a path of %v", path, all, want.Wait, p.CriticalPath.Length)
		}
	}
}
