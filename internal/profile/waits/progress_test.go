package waits

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func TestANonBlockingCollectiveWaitsForMembersToComeBack(t *testing.T) {
	// The table is about rank 1, whose wait begins at 10. Rank 2 is in its own wait from 3 on.
	const rows = `rank,function,bytes,request,start,end
0,iallreduce,8,1,%d,%d
0,ibarrier,0,2,%[2]d,%[2]d
0,wait,,1,%d,50
0,wait,,2,50,51
1,iallreduce,8,1,0,1
1,ibarrier,0,2,1,1
1,wait,,1,10,%d
1,wait,,2,50,51
2,iallreduce,8,1,0,1
2,ibarrier,0,2,1,1
2,wait,,1,3,50
2,wait,,2,50,51
`
	for _, c := range []struct {
		name              string
		start, back, exit int
		late, progress    time.Duration
	}{
		{"it returns soon after rank 0 is back", 0, 30, 31, 0, 20},
		{"rank 0 also starts late", 15, 30, 31, 5, 15},
		{"it returns while rank 0 still works", 0, 30, 20, 0, 0},
		{"it returns after rank 0's late start", 15, 30, 17, 5, 0},
		{"it goes on for long after rank 0 is back", 0, 30, 40, 0, 0},
		{"rank 0 is back first", 0, 5, 31, 0, 0},
	} {
		g := tracetest.Graph(t, fmt.Sprintf(rows, c.start, c.start+1, c.back, c.exit))
		r := tracetest.Must(Measure(t.Context(), graphdata.Of(g)))
		if got := r.WaitsOf(1); got[OtherCollective] != c.late*time.Second || got[Progress] != c.progress*time.Second {
			t.Errorf("%s: it waits %v for a start and %v for progress, want %d s and %d s", c.name, got[OtherCollective], got[Progress], c.late, c.progress)
		}
	}
}

func TestALargeMessageWaitsForItsOtherEndToComeBack(t *testing.T) {
	// Rank 0 begins at 15, and is back at 30. The table is about rank 1, whose call begins at 10.
	for _, c := range []struct {
		name, begins, call string
		bytes, exit        int
		kind               Kind
		late, progress     time.Duration
	}{
		{"a send", "irecv", "send", 100_000, 31, LateReceiver, 5, 15},
		{"a receive", "isend", "recv", 100_000, 31, LateSender, 5, 15},
		{"a tiny message needs no help", "isend", "recv", 8, 31, LateSender, 5, 0},
		{"the transfer goes on while rank 0 works", "isend", "recv", 100_000, 25, LateSender, 5, 0},
		{"the transfer lasts long after rank 0 is back", "irecv", "send", 100_000, 40, LateReceiver, 5, 0},
	} {
		const rows = "rank,function,peer,bytes,request,start,end\n0,%s,1,%d,1,15,16\n0,wait,,,1,30,50\n1,%s,0,%[2]d,,10,%[4]d\n"
		r := tracetest.Must(Measure(t.Context(), graphdata.Of(tracetest.Graph(t, fmt.Sprintf(rows, c.begins, c.bytes, c.call, c.exit)))))
		if got := r.WaitsOf(1); got[c.kind] != c.late*time.Second || got[Progress] != c.progress*time.Second {
			t.Errorf("%s: it waits %v for the start and %v for progress, want %d s and %d s", c.name, got[c.kind], got[Progress], c.late, c.progress)
		}
	}
}

func TestRootsAndPollsWaitForProgressToo(t *testing.T) {
	// Rank 0 is back at 30, and rank 1 is ready from 10 on.
	for _, c := range []struct {
		name, rows string
		kind       Kind
	}{
		{"the root of a broadcast", "0,ibcast,1,100000,1,,0,1 0,wait,,,1,,30,32 1,ibcast,1,100000,1,,0,1 1,wait,,,1,,10,31", Progress},
		{"a leaf of a reduce", "0,ireduce,0,100000,1,,0,1 0,wait,,,1,,30,32 1,ireduce,0,100000,1,,0,1 1,wait,,,1,,10,31", Progress},
		{"polls", "0,irecv,1,100000,1,,0,1 0,wait,,,1,,30,32 1,isend,0,100000,1,,0,1 1,test,,,1,failed,10,31 1,test,,,1,,31,32", Polling},
	} {
		g := tracetest.Graph(t, "rank,function,peer,bytes,request,status,start,end\n"+strings.ReplaceAll(c.rows, " ", "\n"))
		if got := tracetest.Must(Measure(t.Context(), graphdata.Of(g))).WaitsOf(1)[c.kind]; got != 20*time.Second {
			t.Errorf("%s: it waits %v, want 20 s", c.name, got)
		}
	}
}
