package perfetto_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// event is a slice or an end of a flow.
type event struct {
	Ph, Name     string
	Pid, Tid, ID int
	TS, Dur      json.Number
	start, end   time.Duration
}

func eventsOf(t *testing.T, g *graph.Graph) []event {
	var file struct{ TraceEvents []event }
	tracetest.Must(0, json.Unmarshal([]byte(write(t, g)), &file))
	events := slices.DeleteFunc(file.TraceEvents, func(e event) bool { return e.Ph == "M" })
	for i := range events {
		e := &events[i]
		e.start = tracetest.Must(time.ParseDuration(string(e.TS) + "us"))
		e.end = e.start + tracetest.Must(time.ParseDuration("0"+string(e.Dur)+"us"))
	}
	return events
}

// arrowsOf draws the flows as Perfetto does. It takes the events in order of time, binds each end to the
// innermost slice, and points from the slice that starts first. An end is a rank with its open slices.
func arrowsOf(events []event) (arrows []string) {
	slices.SortStableFunc(events, func(a, b event) int { return int(a.start - b.start) })
	open, begun := map[int][]event{}, map[int][]event{}
	spell := func(stack []event) string {
		text := fmt.Sprint(stack[0].Pid - 1)
		for _, slice := range stack {
			text += " " + slice.Name
		}
		return text
	}
	for _, e := range events {
		stack := slices.DeleteFunc(open[e.Tid], func(slice event) bool { return slice.end < e.start || e.Ph == "X" && slice.end == e.start })
		open[e.Tid] = stack
		switch from := begun[e.ID]; {
		case e.Ph == "X":
			open[e.Tid] = append(stack, e)
		case e.Ph == "s":
			begun[e.ID] = slices.Clone(stack)
		case len(from) == 0 || len(stack) == 0:
			arrows = append(arrows, "dropped")
		case from[len(from)-1].start > stack[len(stack)-1].start:
			arrows = append(arrows, "turned round")
		default:
			arrows = append(arrows, spell(from)+" to "+spell(stack))
		}
	}
	return arrows
}

func TestEveryArrowRunsFromTheSend(t *testing.T) {
	got := arrowsOf(eventsOf(t, tracetest.Graph(t, `rank,function,peer,start,end
0,Recv,1,3,4
1,Send,0,1,2
0,Recv,1,5,8
1,Ssend,0,6,7
0,Recv,1,9,10
1,Bsend,0,11,12
0,Recv,1,13,13
1,Rsend,0,13,13
`)))
	want := []string{"1 MPI_Send to 0 MPI_Recv", "1 MPI_Ssend to 0 MPI_Recv arrival", "1 MPI_Bsend to 0 arrival", "1 MPI_Rsend to 0 arrival"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNoArrowOfARealRunIsDroppedOrTurnedRound(t *testing.T) {
	for _, path := range []string{"simgrid/npb-is-S-8", "recorded/lammps-melt-4-box10.tcz", "otf2/public/casita-cloverleaf"} {
		g := tracetest.Open(t, sharedtest.Path(t, "traces", path))
		arrows := arrowsOf(eventsOf(t, g))
		right := slices.DeleteFunc(slices.Clone(arrows), func(arrow string) bool { return !strings.Contains(arrow, " to ") })
		if messages := len(slices.Collect(g.Messages())); messages == 0 || len(right) != messages {
			t.Errorf("%s: %d of %d arrows are right, for %d messages", path, len(right), len(arrows), messages)
		}
	}
}

func TestAStuckCallLastsToTheEnd(t *testing.T) {
	for manifest, want := range map[string]time.Duration{
		`{}`: 3*time.Second + time.Microsecond,
		`{"began_unix_ns": 1000000000, "ended_unix_ns": 10000000000}`: 9 * time.Second,
	} {
		b := trace.NewBuilder()
		tracetest.Must(0, b.LoadManifest([]byte(manifest)))
		for rank, at := range []time.Duration{time.Second, 3 * time.Second} {
			tracetest.Must(0, b.Rank(rank).Append(trace.Event{Function: "Recv", Peer: 1 - rank, Status: trace.Blocked, Start: at, End: at}))
		}
		events := eventsOf(t, tracetest.Must(graph.Build(t.Context(), tracetest.Must(b.Finish()))))
		if len(events) != 2 || events[0].end != want || events[1].end != want {
			t.Errorf("%s: got %v, want both to end at %v", manifest, events, want)
		}
	}
}
