package analyze_test

import (
	"context"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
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
