package compress_test

import (
	"context"
	"fmt"
	"log"

	dgraph "github.com/dominikbraun/graph"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
)

func Example() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this and the later steps fail only if ctx ends
	c, _ := compress.Collapse(ctx, g)
	f, _ := compress.Fold(ctx, c)
	fmt.Println(g.Len(), "vertices,", c.Len(), "nodes,", f.Len(), "folded")

	// From a node to its vertices, and on to their events.
	fmt.Println(c.Node(1).Function, "to", c.Peers(1))
	for v := range c.Vertices(1) {
		fmt.Print(g.Event(v).Tag, ";")
	}
	fmt.Println()

	lane := f.Lanes()[0]
	for id := lane.First + 1; id < lane.End-1; id++ {
		n := f.Node(id)
		fmt.Println("ranks", lane.Ranks, n.Function, n.Peers, "×", n.Trips)
	}

	first, _ := c.OnRank(1)
	path, _ := dgraph.ShortestPath(c.View(), 0, first+2)
	fmt.Println("from rank 0's start to rank 1's first wait:", path)
	// Output:
	// 660 vertices, 228 nodes, 10 folded
	// MPI_Isend to [1 1 2 4]
	// 0;1;2;3;
	// ranks 0,2,4 MPI_Isend [+1 +1 +2 -2] × 12
	// ranks 0,2,4 MPI_Waitall [+1 +1 +2 -2] × 12
	// ranks 0,2,4 MPI_Allreduce [] × 12
	// from rank 0's start to rank 1's first wait: [0 1 40]
}

func ExampleFolded_Unfold() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this and the later steps fail only if ctx ends
	c, _ := compress.Collapse(ctx, g)
	f, _ := compress.Fold(ctx, c)
	for pass := range f.Unfold(4) {
		if fmt.Println(f.Node(pass.Node).Function, pass.Peers); pass.Node == 2 {
			break
		}
	}
	// Output:
	// MPI_Init []
	// MPI_Isend [5 5 0 2]
	// MPI_Waitall [5 5 0 2]
}

func ExampleSizesOf() {
	ctx := context.Background()
	t, err := ingest.Open(ctx, "../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, t) // this and the later steps fail only if ctx ends
	c, _ := compress.Collapse(ctx, g)
	sizes, _ := compress.SizesOf(ctx, g)
	f, _ := compress.Fold(ctx, c)
	fmt.Println(sizes.FoldedNodes == f.Len(), sizes.Topology)
	// Output: true 2×3 periodic grid
}
