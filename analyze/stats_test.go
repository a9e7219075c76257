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
)

func TestACallWaitsOnceForItsLatestSender(t *testing.T) {
	g := tracetest.Graph(t, `rank,call,function,peer,request,start,end
0,0,irecv,1,1,0,0
0,1,irecv,2,2,0,0
0,2,waitall,,1,1,9
0,2,waitall,,2,1,9
0,3,recv,1,,10,11
1,0,send,0,,4,4
1,1,send,0,,13,13
2,0,send,0,,6,6
`)
	ctx := context.Background()
	s := tracetest.Must(analyze.Summarize(ctx, tracetest.Must(compress.Collapse(ctx, g))))
	want := analyze.Timing{LateSenders: (5 + 1) * time.Second, SkewedMessages: 1, MaxSkew: 2 * time.Second}
	if s.Timing != want || s.Calls["MPI_Waitall"] != 1 || s.PerRank[0].Time != 9*time.Second {
		t.Errorf("got %+v", s)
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
