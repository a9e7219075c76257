package ingest_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log"
	"strings"
	"sync/atomic"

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

// The bytes that a run sends, counted without holding its trace.
func ExampleScan() {
	var sent atomic.Int64
	summary, err := ingest.Scan(context.Background(), "../testdata/halo", func(_ int, events iter.Seq2[int, trace.Event]) error {
		for _, e := range events {
			if e.Kind == trace.Send {
				sent.Add(e.Bytes)
			}
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.WorldSize, "ranks sent", sent.Load(), "bytes")
	// Output: 6 ranks sent 73728 bytes
}

// The second of three processes reads its share of the ranks.
func ExamplePartition() {
	t, err := ingest.Open(context.Background(), "../testdata/halo", ingest.Partition(1, 3))
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range t.Ranks() {
		fmt.Println("rank", r.Number())
	}
	// Output:
	// rank 2
	// rank 3
}
