package graph_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	dgraph "github.com/dominikbraun/graph"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
)

func relay() *graph.Graph {
	const csv = `rank,function,peer,start,end
0,recv,1,1,6
0,bcast,0,6,7
1,recv,2,1,4
1,send,0,5,5
1,bcast,0,5,7
2,send,1,3,3
2,bcast,0,3,7
2,send,0,8,8
`
	t, err := ingest.Read(context.Background(), strings.NewReader(csv), "relay")
	if err != nil {
		log.Fatal(err)
	}
	g, err := graph.Build(context.Background(), t, graph.CollectiveEdges(graph.Star))
	if err != nil {
		log.Fatal(err)
	}
	return g
}

func ExampleBuild() {
	for _, p := range relay().Problems() {
		fmt.Println(p.Kind, "-", p.Message)
	}
	// Output: unmatched_send - rank 2 sent to 0 with tag 0; rank 0 never received it
}

// How long receivers waited for late senders.
func ExampleGraph_Messages() {
	g := relay()
	for m := range g.Messages() {
		fmt.Println("rank", m.Dest, "waited", max(0, g.Event(m.Send).Start-g.Event(m.Recv).Start), "for rank", m.Source)
	}
	// Output:
	// rank 0 waited 4s for rank 1
	// rank 1 waited 2s for rank 2
}

func ExampleGraph_Collectives() {
	for c := range relay().Collectives() {
		fmt.Println(c.Function, "from", c.Root, "joins the vertices", c.Members)
	}
	// Output: MPI_Bcast from 0 joins the vertices [1 4 6]
}

func ExampleGraph_CausalOrder() {
	g := relay()
	for id := range g.CausalOrder() {
		if v := g.Vertex(id); v.Function == "MPI_Recv" {
			fmt.Println("rank", v.Rank, "at logical time", g.LogicalTime(id))
		}
	}
	// Output:
	// rank 1 at logical time 1
	// rank 0 at logical time 3
}

func ExampleGraph_View() {
	g := relay()
	from, _ := g.OnRank(2)
	fmt.Println(dgraph.ShortestPath(g.View(), from, 0))
	// Output: [5 2 3 0] <nil>
}

// Which calls rank 1's broadcast cannot return without.
func ExampleGraph_Dependencies() {
	g := relay()
	for call := range g.Dependencies(graph.Call{Rank: 1, Event: 2}) {
		id, _ := g.VertexAt(call.Rank, call.Event)
		fmt.Println(g.Vertex(id).Function, "on rank", call.Rank)
	}
	// Output: MPI_Bcast on rank 0
}

func ExampleGraph_AppendEdgesFrom() {
	g := relay()
	send, _ := g.OnRank(2)
	for _, e := range g.AppendEdgesFrom(nil, send) {
		fmt.Println(e.Kind, "edge to", g.Vertex(e.To).Function, "on rank", g.Vertex(e.To).Rank)
	}
	// Output:
	// message edge to MPI_Recv on rank 1
	// program edge to MPI_Bcast on rank 2
}
