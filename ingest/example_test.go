package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/trace"
)

func ExampleOpen() {
	t, err := ingest.Open(context.Background(), "../testdata/halo")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Format(), t.WorldSize(), t.Len())
	// Output: CSV 6 1236
}

// One time step of two ranks.
func ExampleSelect() {
	step := trace.Selection{Ranks: trace.NewRankSet(0, 1), Between: trace.Between{Marker: "MPI_Allreduce", First: 3, Last: 4}}
	t, err := ingest.Open(context.Background(), "../testdata/halo", ingest.Select(step))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Rank(0).Len(), "events after", t.Rank(0).Offset())
	// Output: 18 events after 51
}

func ExampleRead() {
	_, err := ingest.Read(context.Background(), strings.NewReader("rank,function,peer\n0,send,one\n"), "typed.csv")
	fmt.Println(err)
	// Output: typed.csv: line 2: peer "one" is not a number
}

func ExampleParseError() {
	_, err := ingest.Read(context.Background(), strings.NewReader("rank,function,peer\n0,init,\n0,send,one\n"), "typed.csv")
	var bad *ingest.ParseError
	if errors.As(err, &bad) {
		fmt.Println("file:", bad.File)
		fmt.Println("line:", bad.Line)
		fmt.Println("cause:", bad.Err)
	}
	// Output:
	// file: typed.csv
	// line: 3
	// cause: peer "one" is not a number
}
