package waits

import (
	"fmt"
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
		wait              time.Duration
	}{
		{"it returns soon after rank 0 is back", 0, 30, 31, 20},
		{"rank 0 also starts late", 15, 30, 31, 20},
		{"it returns while rank 0 still works", 0, 30, 20, 0},
		{"it returns after rank 0's late start", 15, 30, 17, 5},
		{"it goes on for long after rank 0 is back", 0, 30, 40, 0},
		{"rank 0 is back first", 0, 5, 31, 0},
	} {
		g := tracetest.Graph(t, fmt.Sprintf(rows, c.start, c.start+1, c.back, c.exit))
		r := tracetest.Must(Measure(t.Context(), graphdata.Of(g)))
		if got := r.WaitsOf(1)[OtherCollective]; got != c.wait*time.Second {
			t.Errorf("%s: it waits %v, want %d s", c.name, got, c.wait)
		}
	}
}
