package otf2_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

var collectiveEnd = regexp.MustCompile(`(?m)^MPI_COLLECTIVE_END +(\d+) .*Operation: (\w+),.*Sent: (\d+), Received: (\d+)`)

// totalsIn returns what OTF2's own library reads of the collectives that move data, ordered by location.
func totalsIn(t *testing.T, anchor string) (totals []string) {
	t.Helper()
	printed := tracetest.Must(exec.CommandContext(t.Context(), sharedtest.Program(t, "otf2-print"), anchor).Output())
	records := collectiveEnd.FindAllStringSubmatch(string(printed), -1)
	slices.SortStableFunc(records, func(a, b []string) int { return strings.Compare(a[1], b[1]) })
	for _, record := range records {
		if !strings.HasSuffix(record[2], "HANDLE") {
			totals = append(totals, record[3]+"/"+record[4])
		}
	}
	return totals
}

// The totals follow from Score-P's rules for three ranks, of which 0 is the root.
func TestCollectivesHaveTheTotalsOfScoreP(t *testing.T) {
	for _, c := range []struct {
		function string
		shares   [3]int
		want     string
	}{
		{"Bcast", [3]int{8, 8, 8}, "24/8 0/8 0/8"},
		{"Reduce", [3]int{8, 8, 8}, "8/24 8/0 8/0"},
		{"Gather", [3]int{0, 8, 8}, "0/16 8/0 8/0"},
		{"Scatterv", [3]int{0, 8, 4}, "12/0 0/8 0/4"},
		{"Gatherv", [3]int{0, 8, 4}, "0/12 8/0 4/0"},
		{"Allgatherv", [3]int{0, 8, 4}, "0/12 24/12 12/12"},
		{"Allgather", [3]int{2, 2, 2}, "6/6 6/6 6/6"},
		{"Allreduce", [3]int{8, 8, 8}, "24/24 24/24 24/24"},
		{"Alltoall", [3]int{12, 12, 12}, "12/12 12/12 12/12"},
		{"Scan", [3]int{2, 2, 2}, "6/2 4/4 2/6"},
		{"Exscan", [3]int{2, 2, 2}, "4/0 2/2 0/4"},
	} {
		text := "rank,function,peer,bytes\n"
		for rank, share := range c.shares {
			text += fmt.Sprintf("%d,%s,0,%d\n", rank, c.function, share)
		}
		g := tracetest.Graph(t, text)
		anchor, _ := write(t, g)
		if got := strings.Join(totalsIn(t, anchor), " "); got != c.want {
			t.Errorf("%s of %v: sent/received are %s, want %s", c.function, c.shares, got, c.want)
		}
		checkSame(t, g, tracetest.Open(t, anchor), false)
	}
}

func TestListsOfPartnersGiveWhatARankReceives(t *testing.T) {
	for rows, want := range map[string]string{
		"0,Alltoallv,8,to=1:8 from=none\n1,Alltoallv,2,to=1:2 from=0:8/1:2\n": "8/0 2/10",
		"0,Alltoallv,8,to=0-1:4 from=0-1:4\n1,Alltoallv,4,to=0:4 from=0:4\n":  "8/8 4/4",
		"0,Reduce_scatter,12,to=0:4/1:8\n1,Reduce_scatter,12,to=0:4/1:8\n":    "12/8 12/16",
	} {
		anchor, _ := write(t, tracetest.Graph(t, "rank,function,bytes,mpi_arguments\n"+rows))
		if got := strings.Join(totalsIn(t, anchor), " "); got != want {
			t.Errorf("%s: sent/received are %s, want %s", rows, got, want)
		}
	}
}

// The frozen archive has each rank's own share, 8 bytes, in the place of the totals.
func TestAnArchiveWithSharesStillReads(t *testing.T) {
	if got := tracetest.Open(t, "testdata/shares").Bytes(1); got != 8 {
		t.Errorf("the share is %d bytes", got)
	}
}

func TestScorePsOwnTotalsComeBack(t *testing.T) {
	for _, name := range []string{"public/motiv-partdiff-hybrid", "public/casita-cloverleaf"} {
		original := sharedtest.Glob(t, "traces/otf2/"+name+"/*.otf2")[0]
		anchor, _ := write(t, tracetest.Open(t, original))
		if got, want := totalsIn(t, anchor), totalsIn(t, original); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: sent/received are\n%v, want\n%v", name, got, want)
		}
	}
}
