package analyze_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func TestAnEmptyShareIsNotWaitedFor(t *testing.T) {
	for _, c := range []struct{ name, rows, want string }{
		{"it comes after the root has left", "0,gatherv,1,3,0,4 1,gatherv,2,2,0,4 2,gatherv,9,9,0,0", "early_reduce 0: 1s"},
		{"it comes while the root is busy", "0,gatherv,1,5,0,4 1,gatherv,4,4,0,0 2,gatherv,2,2,0,4", "early_reduce 0: 1s"},
		{"the root's own is empty", "0,gatherv,1,3,0,0 1,gatherv,2,2,0,4", "early_reduce 0: 1s"},
		{"it takes nothing from a scatter", "0,scatterv,5,5,0,4 1,scatterv,1,2,0,0 2,scatterv,3,6,0,4", "late_broadcast 2: 2s"},
		{"an allgather passes it by", "0,allgatherv,1,3,,4 1,allgatherv,9,9,,0 2,allgatherv,2,3,,4", "all_to_all 0: 1s"},
		{"an allgather passes through it", "0,allgatherv,1,9,,4 1,allgatherv,8,9,,0 2,allgatherv,2,9,,4", "all_to_all 0: 7s, all_to_all 2: 6s"},
		{"the trace has no size at all", "0,bcast,5,5,0 1,bcast,1,1,0", ""},
	} {
		if got := waitsOf(t, "rank,function,start,end,peer,bytes", c.rows); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// hastyCollective is one call of a library that lets each member go as soon as it has its result.
type hastyCollective struct {
	function string
	root     int
	// shares are the sizes in the trace, and results those of a reduce-scatter.
	shares, results []int64
	// sides is nil, or has each rank's side of an intercommunicator.
	sides []int
}

func drawHastyCollective(t *rapid.T, sides []int) hastyCollective {
	c := hastyCollective{root: trace.NoPeer, function: rapid.SampledFrom(strings.Fields(
		"bcast scatter scatterv reduce gather gatherv allreduce allgather allgatherv alltoall alltoallv reduce_scatter scan exscan")).Draw(t, "function")}
	sizes := rapid.SliceOfN(rapid.SampledFrom([]int64{0, 8}), len(sides), len(sides))
	c.shares, c.results = sizes.Draw(t, "shares"), sizes.Draw(t, "results")
	if !strings.HasSuffix(c.function, "v") {
		c.shares = slices.Repeat(c.shares[:1], len(sides))
	}
	if c.function == "reduce_scatter" {
		c.shares = slices.Repeat([]int64{slices.Max(c.results)}, len(sides))
	}
	if strings.HasPrefix(c.function, "all") && rapid.Bool().Draw(t, "between the sides") {
		c.sides = sides
	} else if slices.Contains(strings.Fields("bcast scatter scatterv reduce gather gatherv"), c.function) {
		c.root = rapid.IntRange(0, len(sides)-1).Draw(t, "root")
	}
	return c
}

// flows reports whether data goes from one rank to another.
func (c hastyCollective) flows(from, to int) bool {
	switch c.function {
	case "bcast", "scatter", "scatterv":
		return from == c.root && c.shares[to] > 0
	case "reduce", "gather", "gatherv":
		return to == c.root && c.shares[from] > 0
	case "scan", "exscan":
		return from < to && c.shares[from] > 0
	case "reduce_scatter":
		return c.results[to] > 0
	}
	return c.shares[from] > 0 && (c.sides == nil || c.sides[from] != c.sides[to])
}

// play adds the call to each rank's events, and reports whether a rank left before another came.
func (c hastyCollective) play(ranks [][]trace.Event, work []int) (overtook bool) {
	entries := make([]time.Duration, len(ranks))
	for rank, events := range ranks {
		entries[rank] = events[len(events)-1].End + time.Duration(work[rank])*time.Millisecond
	}
	for rank := range ranks {
		e := trace.Event{Function: c.function, Peer: c.root, Bytes: c.shares[rank], Start: entries[rank], End: entries[rank]}
		if c.sides != nil {
			e.Comm = "sides"
		}
		for from, entry := range entries {
			if c.flows(from, rank) {
				e.End = max(e.End, entry)
			}
		}
		e.End += time.Microsecond
		overtook = overtook || e.End < slices.Max(entries)
		ranks[rank] = append(ranks[rank], e)
	}
	return overtook
}

func TestOneClockIsNeverCorrected(t *testing.T) {
	overtaken := 0
	sharedtest.Property(t, func(t *rapid.T) {
		size := rapid.IntRange(2, 6).Draw(t, "ranks")
		ranks, sides, both := make([][]trace.Event, size), make([]int, size), trace.Comm{Name: "sides"}
		for rank := range size {
			ranks[rank], sides[rank] = []trace.Event{{Function: "init", Peer: trace.NoPeer, End: 1}}, rank%2
			if sides[rank] == 0 {
				both.Members = append(both.Members, rank)
			} else {
				both.Remote = append(both.Remote, rank)
			}
		}
		for range rapid.IntRange(1, 8).Draw(t, "calls") {
			c := drawHastyCollective(t, sides)
			if c.play(ranks, rapid.SliceOfN(rapid.IntRange(0, 500), size, size).Draw(t, "work")) && slices.Contains(c.shares, 0) {
				overtaken++
			}
		}
		for rank, events := range ranks {
			end := events[len(events)-1].End
			ranks[rank] = append(events, trace.Event{Function: "finalize", Peer: trace.NoPeer, Start: end, End: end})
		}
		run := tracetest.Must(tracetest.Build(trace.Selection{}, ranks, both))
		p := profile(run)
		checkInvariants(t, p)
		if p.Clocks != (analyze.Clocks{}) {
			t.Fatalf("one clock is doubted: %+v", p.Clocks)
		}
		report := tracetest.Must(analyze.Check(t.Context(), tracetest.Must(graph.Build(t.Context(), run))))
		if len(report.Problems) > 0 {
			t.Fatalf("a legal run has %+v", report.Problems)
		}
	})
	if overtaken == 0 {
		t.Error("no rank ever left a collective with an empty share before another came")
	}
}
