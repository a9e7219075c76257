package analyze_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func check(t tracetest.T, rows string) []graph.Problem {
	t.Helper()
	g := tracetest.Graph(t, "rank,function,peer,tag,request,status,thread,site\n"+strings.Join(strings.Fields(rows), "\n")+"\n")
	return tracetest.Must(analyze.Check(context.Background(), g)).Problems
}

func TestEveryKindOfProblem(t *testing.T) {
	for _, c := range []struct{ name, rows, places, says string }{
		{"a clean exchange", "0,send,1 0,recv,1 1,send,0 1,recv,0", "", ""},
		{"tags that differ", "0,send,1,8 1,recv,0,7", "unmatched_receive 1@0, unmatched_send 0@0", "rank 1 received from 0 with tag 7; rank 0 sent tag 8"},
		{"a lost message", "0,barrier 0,send,1,,,,,solve.c:7 1,barrier", "unmatched_send 0@1 solve.c:7", "rank 1 never received it"},
		{"an open request", "0,irecv,0,3,9", "pending_request 0@0", "never completed, cancelled or freed"},
		{"a freed request", "0,irecv,1,3,9 0,request_free,,,9 1,send,0,3", "", ""},
		{"another collective", "0,barrier 1,barrier 2,allreduce", "collective_mismatch 2@0", "called MPI_Allreduce where rank 0 called MPI_Barrier"},
		{"another root", "0,bcast,0 1,bcast,1 2,bcast,1", "collective_mismatch 0@0", "with root 0; rank 2 named root 1"},
		{"an absent member", "0,barrier 0,barrier 1,barrier", "collective_mismatch 1@0", "never joined the MPI_Barrier"},
		{"a missing rank", "0,barrier 2,barrier", "missing_rank 1@0", "rank 1 of 3 left no events"},
		{"no finalize", "0,init 0,barrier", "truncated 0@1", "without MPI_Finalize"},
		{"an unknown source", "0,recv,any 0,recv,any 1,send,0 2,send,0", "uncertain_match 0@0", "several senders fit"},
		{"a source that can be inferred", "0,recv,any,1 0,recv,any,2 1,send,0,2 2,send,0,1", "", ""},
		{"receives before their sends", "0,recv,1 0,send,1 1,recv,0 1,send,0", "wait_cycle 0@0", "rank 0 waits in MPI_Recv for rank 1, rank 1 waits in MPI_Recv for rank 0"},
		{"the same in two threads", "0,recv,1,,,,0 0,send,1,,,,1 1,recv,0 1,send,0", "", ""},
		{"synchronous sends first", "0,ssend,1 0,recv,1 1,ssend,0 1,recv,0", "wait_cycle 0@0", "waits in MPI_Ssend"},
		{"a message across a barrier", "0,barrier 0,send,1 1,recv,0 1,barrier", "wait_cycle 0@0", "waits in MPI_Barrier"},
		{"a deadlock", "0,recv,1,,,blocked 1,recv,2,,,blocked 2,recv,0,,,blocked", "wait_cycle 0@0, blocked 0@0", "rank 2 waits in MPI_Recv for rank 0"},
		{"a rank that never came", "0,allreduce,,,,blocked 1,allreduce,,,,blocked 2,comm_rank", "blocked 0@0, collective_mismatch 2@0", "waiting for rank 2"},
	} {
		var places, messages []string
		for _, p := range check(t, c.rows) {
			places, messages = append(places, strings.TrimSpace(fmt.Sprintf("%s %d@%d %s", p.Kind, p.Rank, p.Event, p.Site))), append(messages, p.Message)
		}
		if strings.Join(places, ", ") != c.places || !strings.Contains(strings.Join(messages, "\n"), c.says) {
			t.Errorf("%s: got %v: %q; want %s: %s", c.name, places, messages, c.places, c.says)
		}
	}
}

func TestManyProblemsWithOneCauseAreOne(t *testing.T) {
	sharedtest.Long(t)
	var rows strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&rows, "%d,send,%d,%d ", i%100, (i+1)%100, i)
	}
	if got := check(t, rows.String()); len(got) != 1 || got[0].Count != 10_000 || got[0].Ranks != "0-99" {
		t.Errorf("got %+v", got)
	}
}

func TestARunThatHappenedHasNoCycle(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		report := tracetest.Must(analyze.Check(context.Background(), tracetest.Random(t).Graph()))
		// The drawn runs leave messages unread, and make ready sends whenever they like.
		isUndrawn := func(p graph.Problem) bool { return p.Kind != graph.UnmatchedSend && p.Kind != graph.EarlyReadySend }
		if slices.ContainsFunc(report.Problems, isUndrawn) {
			t.Fatalf("got %+v", report.Problems)
		}
	})
}
