package analyze_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
)

func graphOf(rows string) *graph.Graph {
	t, err := ingest.Read(context.Background(), strings.NewReader("rank,function,peer,wildcard,status\n"+rows), "run")
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(context.Background(), t)
	return g
}

func race(first, second int) *graph.Graph {
	return graphOf(fmt.Sprintf("0,recv,%d,source\n0,recv,%d,source\n1,send,0\n2,send,0\n", first, second))
}

func ExampleCheck() {
	report, _ := analyze.Check(context.Background(), graphOf("0,recv,1,,blocked\n1,recv,0,,blocked\n"))
	fmt.Println(report.Problems[0].Message)
	// Output: deadlock: rank 0 waits in MPI_Recv for rank 1, rank 1 waits in MPI_Recv for rank 0
}

func ExampleSummarize() {
	c, _ := compress.Collapse(context.Background(), race(1, 2))
	stats, _ := analyze.Summarize(context.Background(), c)
	fmt.Println(stats.Calls, stats.Pairs)
	// Output: map[MPI_Recv:2 MPI_Send:2] [{1 0 1 0} {2 0 1 0}]
}

func ExampleDiff() {
	d, _ := analyze.Diff(context.Background(), race(1, 2), race(2, 1))
	for _, o := range d.Origins {
		fmt.Printf("rank %d: %v against %v: %s\n", o.Rank, o.A, o.B, o.Cause.Describe())
	}
	// Output: rank 0: MPI_Recv from 1 against MPI_Recv from 2: a wildcard race
}

func ExampleEnsemble() {
	var runs analyze.Ensemble
	for _, winner := range []int{1, 2, 2} {
		_ = runs.Add(context.Background(), race(winner, 3-winner))
	}
	grouping, _ := runs.Group(context.Background())
	fmt.Println(grouping.Groups)
	// Output: [{[1 2] 0} {[0] 0.25}]
}
