package segment_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/segment"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// walk returns the number of events in each segment, and the excerpt.
func walk(t *testing.T, run *trace.Trace, events int) (lengths []int, excerpt *trace.Trace) {
	note := func(_ context.Context, g *graphdata.Graph, _ bool) error {
		lengths = append(lengths, g.Trace().Len())
		return nil
	}
	g := tracetest.Must(segment.Walk(t.Context(), run, events, segment.Visitor{Visit: note}))
	return lengths, g.Excerpt.Trace()
}

func TestARunIsCutOnlyWhereNothingIsUnderWay(t *testing.T) {
	const (
		barrier  = "0,MPI_Barrier,,\n1,MPI_Barrier,,\n"
		send     = "0,MPI_Send,1,\n"
		receive  = "1,MPI_Recv,0,\n"
		exchange = send + receive
	)
	for name, c := range map[string]struct {
		pass    string
		longest int
	}{
		"closed passes":         {exchange + barrier, 4},
		"a message under way":   {send + barrier + receive, 40},
		"a request open":        {"0,MPI_Isend,1,1\n" + receive + barrier + "0,MPI_Wait,,1\n", 50},
		"a freed receive":       {"1,MPI_Irecv,0,1\n1,MPI_Request_free,,1\n" + barrier + send, 50},
		"an unknown source":     {send + "1,MPI_Recv,any,\n" + barrier, 40},
		"a rooted collective":   {exchange + "0,MPI_Bcast,0,\n1,MPI_Bcast,0,\n", 40},
		"a call on either side": {"0,MPI_Comm_dup,,\n" + barrier + "1,MPI_Comm_dup,,\n", 40},
	} {
		run := tracetest.Read(t, "rank,function,peer,request\n"+strings.Repeat(c.pass, 10))
		if lengths, _ := walk(t, run, 4); slices.Max(lengths) != c.longest {
			t.Errorf("%s: the segments have %v events, and the longest should have %d", name, lengths, c.longest)
		}
	}
}

func TestAnExcerptKeepsItsEventsAndTheirPositions(t *testing.T) {
	path := sharedtest.Path(t, "traces/recorded/lammps-melt-8-long.tcz")
	whole := tracetest.Open(t, path).Trace()
	lengths, excerpt := walk(t, tracetest.OpenSpooled(t, path), whole.Len()/5)
	if len(lengths) < 5 || excerpt.Len() != lengths[0]+lengths[len(lengths)-1] {
		t.Fatalf("an excerpt of %d events from segments of %v", excerpt.Len(), lengths)
	}
	for _, r := range excerpt.Ranks() {
		original := whole.Rank(r.Number())
		if last := r.Position(r.Len() - 1); last != original.Len()-1 {
			t.Fatalf("rank %d ends at position %d of %d", r.Number(), last, original.Len())
		}
		for i, e := range r.Events() {
			if want := original.Event(r.Position(i)); e != want {
				t.Fatalf("rank %d, event %d: %+v, want %+v", r.Number(), i, e, want)
			}
		}
	}
}
