package analyze_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func TestACallWaitsOnceForItsLatestSender(t *testing.T) {
	g := tracetest.Graph(t, `rank,call,function,peer,request,start,end
0,0,irecv,1,1,0,0
0,1,irecv,2,2,0,0
0,2,waitall,,1,1,9
0,2,waitall,,2,1,9
0,3,recv,1,,10,11
1,0,send,0,,4,4
1,1,send,0,,11,11
2,0,send,0,,6,6
`)
	ctx := context.Background()
	s := tracetest.Must(analyze.Summarize(ctx, tracetest.Must(compress.Collapse(ctx, g))))
	want := analyze.Timing{LateSenders: (5 + 1) * time.Second}
	if s.Timing != want || s.Calls["MPI_Waitall"] != 1 || s.PerRank[0].Time != 9*time.Second {
		t.Errorf("got %+v", s)
	}
}

func summarize(t *testing.T, run *trace.Trace) *analyze.Stats {
	stats, _, err := analyze.SummarizeTrace(t.Context(), run)
	return tracetest.Must(stats, err)
}

func TestLateSendersAreThoseOfTheProfile(t *testing.T) {
	for _, c := range plantedDelays {
		run := plant(c.step, c.isLate)
		skewed := withWrongClocks(run)
		p, s := profile(skewed), summarize(t, skewed)
		if s.LateSenders != sum(p.Waits["late_sender"]) || s.Clocks != p.Clocks || !s.Clocks.Corrected {
			t.Errorf("%s: stats has %+v, and the profile %v with %+v", c.name, s.Timing, sum(p.Waits["late_sender"]), p.Clocks)
		}
		if want := summarize(t, run).LateSenders; (s.LateSenders - want).Abs() > want/50 {
			t.Errorf("%s: late senders cost %v, and %v on one clock", c.name, s.LateSenders, want)
		}
	}
}

func TestCollectivesAreCountedByTheSizeOfTheirCommunicator(t *testing.T) {
	s := summarize(t, tracetest.Read(t, `rank,function,comm,bytes
0,alltoallv,self,1000
0,alltoallv,pair,30
0,alltoallv,world,2
0,barrier,world,
1,alltoallv,own,1000
1,alltoallv,world,2
1,barrier,world,
2,alltoallv,pair,30
2,alltoallv,world,2
2,barrier,world,
`))
	if got, want := fmt.Sprint(s.Collectives), "[{MPI_Alltoallv 3 3 6 0s} {MPI_Alltoallv 2 2 60 0s} {MPI_Alltoallv 1 2 2000 0s} {MPI_Barrier 3 3 0 0s}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var rows []string
	for _, row := range s.FunctionRows() {
		rows = append(rows, fmt.Sprint(row.Title, ": ", row.Bytes))
	}
	if want := []string{"MPI_Alltoallv on 3 ranks: 6", "MPI_Barrier: 0", "MPI_Alltoallv on 2 ranks: 60", "MPI_Alltoallv on 1 rank: 0"}; !slices.Equal(rows, want) {
		t.Errorf("the rows are %q, want %q", rows, want)
	}
}

func TestWhoSendsToWhomInAnAlltoallv(t *testing.T) {
	s := summarize(t, tracetest.Read(t, "rank,function,kind,bytes,mpi_arguments\n"+strings.Repeat(`0,alltoallv,,24,to=0-2:8
1,alltoallv,,5,to=2:5
2,alltoallv,,0,to=none
`, 3)+`0,start,collective,7,persistent=MPI_Alltoallw to=1:7:char
1,start,collective,9,persistent=MPI_Alltoallw
2,start,collective,0,persistent=MPI_Alltoallw to=none
0,scatterv,,4,to=0-2:4
1,scatterv,,4,
2,scatterv,,4,
`))
	if got, want := fmt.Sprint(s.AlltoallvPairs, s.NeighborPairs, s.Pairs), "[{0 1 4 31} {0 2 3 24} {1 2 3 15}] [] []"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if len(s.Remarks) != 1 || !strings.Contains(s.Remarks[0], "lacks the partners of 1 alltoallv call,") {
		t.Errorf("the remarks are %q", s.Remarks)
	}
}

func TestTrafficThatAnOlderRecordingHolds(t *testing.T) {
	statsOf := func(name string) (*analyze.Stats, func(string) analyze.FunctionStats) {
		g := tracetest.Open(t, sharedtest.Path(t, "traces", "recorded", name))
		s := tracetest.Must(analyze.Summarize(t.Context(), tracetest.Must(compress.Collapse(t.Context(), g))))
		return s, func(function string) analyze.FunctionStats {
			return s.Functions[slices.IndexFunc(s.Functions, func(f analyze.FunctionStats) bool { return f.Function == function })]
		}
	}
	s, of := statsOf("nwchem-scf-4.tcz")
	if of("MPI_Accumulate").Bytes != 561_336 || !strings.Contains(fmt.Sprint(s.Remarks), "targets of 23,040 one-sided calls") {
		t.Errorf("NWChem has %+v and the remarks %q", of("MPI_Accumulate"), s.Remarks)
	}
	if s, _ = statsOf("petsc-cg-neighbor-4.tcz"); !strings.Contains(fmt.Sprint(s.Remarks), "lacks the partners") {
		t.Errorf("PETSc has the remarks %q", s.Remarks)
	}
	s, of = statsOf("gromacs-water-8pme.tcz")
	if f := of("MPI_Sendrecv"); s.Total().SentBytes != s.MessageBytes || f.SentBytes+f.ReceivedBytes != f.Bytes || f.ReceivedBytes == 0 {
		t.Errorf("GROMACS sends %d bytes, and has %+v", s.MessageBytes, f)
	}
}
