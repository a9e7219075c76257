package trace_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tracecomp/tracecomp/trace"
)

// A trace from any other source: the completion takes its peer and size from its post.
func ExampleBuilder() {
	b := trace.NewBuilder()
	err := errors.Join(
		b.Rank(0).Append(trace.Event{Function: "MPI_Send", Peer: 1, Bytes: 64}),
		b.Rank(1).Append(trace.Event{Function: "MPI_Irecv", Peer: 0, Bytes: 64, Request: 1}),
		b.Rank(1).Append(trace.Event{Function: "MPI_Wait", Request: 1}))
	t, errFinish := b.Finish()
	if err = errors.Join(err, errFinish); err != nil {
		log.Fatal(err)
	}
	for _, r := range t.Ranks() {
		for i, e := range r.Events() {
			fmt.Println(r.Number(), i, e.Function, e.Kind, e.Peer, e.Bytes)
		}
	}
	// Output:
	// 0 0 MPI_Send send 1 64
	// 1 0 MPI_Irecv post 0 64
	// 1 1 MPI_Wait recv 0 64
}

func ExampleWriteCSV() {
	b := trace.NewBuilder()
	_ = b.Rank(0).Append(trace.Event{Function: "bcast", Peer: 0, Bytes: 8})
	t, _ := b.Finish()

	folder, _ := os.MkdirTemp("", "trace")
	defer os.RemoveAll(folder)
	if err := trace.WriteCSV(trace.WithJobs(context.Background(), 1), folder, t); err != nil {
		fmt.Println(err)
	}
	text, _ := os.ReadFile(filepath.Join(folder, "rank-0.csv"))
	fmt.Print(string(text))
	// Output:
	// function,kind,peer,bytes
	// MPI_Bcast,collective,0,8
}

func ExampleLookup() {
	f := trace.Lookup("mpi_ibcast_f08_")
	fmt.Println(f.Name, f.Rooted(), f.NonBlocking)
	// Output: MPI_Ibcast true true
}

func ExampleParseRankSet() {
	set, _ := trace.ParseRankSet("12,4-7,0-3")
	fmt.Println(set, set.Len(), set.Contains(8))
	// Output: 0-7,12 9 false
}

func ExampleTrace_SiteText() {
	b := trace.NewBuilder()
	b.DefineSite("app+0x12ab", []trace.Frame{{Function: "Grid::exchange", File: "/src/grid.cpp", Line: 31}})
	_ = b.Rank(0).Append(trace.Event{Function: "MPI_Barrier", Site: "app+0x12ab"})
	t, _ := b.Finish()
	fmt.Println(t.SiteText(t.Rank(0).Site(0)))
	// Output: Grid::exchange, grid.cpp:31
}

func ExampleArguments() {
	arguments := trace.Arguments{Type: "double", To: []trace.Partner{{Rank: 1, Bytes: 64}}}
	b := trace.NewBuilder()
	_ = b.Rank(0).Append(trace.Event{Function: "MPI_Neighbor_alltoall", Arguments: arguments.String()})
	t, _ := b.Finish()
	fmt.Println(t.Rank(0).Event(0).Arguments)
	fmt.Println(t.Rank(0).Arguments(0).To[0].Bytes)
	// Output:
	// type=double to=1:64
	// 64
}

func ExampleTypesAgree() {
	fmt.Println(trace.TypesAgree("int", "float", 4), trace.TypesAgree("int", "int:8+double:8", 8))
	// Output: false true
}
