package analyze_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/mpi"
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
	// Output: deadlock: rank 0 waits in MPI_Recv for rank 1, rank 1 waits in MPI_Recv for rank 0; each receives before it sends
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

func ExampleProfile() {
	ctx := context.Background()
	result, err := mpi.Run(ctx, mpi.Config{Ranks: 4}, func(c *mpi.Comm) error {
		for range 10 {
			c.Compute(100 * time.Millisecond)
			if c.Rank() == 2 {
				c.Compute(100 * time.Millisecond)
			}
			c.Barrier()
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	g, _ := graph.Build(ctx, result.Trace) // this fails only if ctx ends
	p, err := analyze.Profile(ctx, g)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("load balance %.3f\n", p.Efficiency.LoadBalance)
	fmt.Println(p.Findings[0].Text)
	// Output:
	// load balance 0.625
	// Rank 2 works longer than the others before MPI_Barrier. That causes 3.00 s of waiting, which starts in MPI_Barrier on ranks 0-1 and 3. Spreading the work evenly would make the run 750.0 ms (37%) shorter, and dropping the excess 1.00 s (50%). The worst case is in --pass 1:1.
}

func ExampleProfileOf() {
	ctx := context.Background()
	t, err := ingest.Read(ctx, strings.NewReader("rank,function,peer,start,end\n0,recv,1,1,5\n1,wtime,,1,1\n1,send,0,4,5\n"), "run")
	if err != nil {
		log.Fatal(err)
	}
	o, _ := compress.OutlineTrace(ctx, t) // this fails only if ctx ends
	p, err := analyze.ProfileOf(ctx, o)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(o.Len(), "steps; late senders cost", p.Waits["late_sender"])
	// Output: 2 steps; late senders cost [3s 0s]
}

func ExampleParseIgnore() {
	rule, _ := analyze.ParseIgnore("unmatched_send:MPI_Send")
	report, _ := analyze.Check(context.Background(), graphOf("0,send,1,,\n1,wtime,,,\n"), rule)
	fmt.Println(report.Summary, report.Ignored)
	// Output: Finished with no problem. [{unmatched_send:MPI_Send 1}]
}

func ExampleCheckTrace() {
	report, _ := analyze.CheckTrace(context.Background(), race(1, 2).Trace())
	fmt.Println(report.Verdict, report.Warnings[0].Kind)
	// Output: finished message_race
}

func ExampleSummarizeTrace() {
	stats, report, _ := analyze.SummarizeTrace(context.Background(), race(1, 2).Trace())
	fmt.Println(stats.Messages, stats.CondensedNodes, report.Summary)
	// Output: 2 3 Finished with no problem.
}
