package trace_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func TestEveryFunctionIsFoundByEverySpelling(t *testing.T) {
	for f := range trace.Functions() {
		lower := strings.ToLower(f.Name)
		for _, name := range []string{f.Name, "P" + f.Name, f.Name + "_c", lower + "_", lower + "_f08_", strings.ToUpper(f.Name), lower[len("mpi_"):]} {
			if got := trace.Lookup(name); got != f {
				t.Errorf("%s is %+v, want %+v", name, got, f)
			}
		}
	}
}

func TestEventsComeBackAsTheyWentIn(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		some := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) trace.Event {
			moment := rapid.Int64Range(-1<<61, 1<<61)
			return trace.Event{
				Function: "MPI_Send", Kind: trace.Send, Peer: rapid.IntRange(0, trace.MaxRanks-1).Draw(t, "peer"), Tag: rapid.IntRange(0, 1<<31-1).Draw(t, "tag"),
				Bytes: rapid.Int64Min(0).Draw(t, "bytes"), Comm: "c" + rapid.String().Draw(t, "comm"), Request: trace.Request(rapid.Uint64().Draw(t, "request")),
				Start: time.Duration(moment.Draw(t, "start")), End: time.Duration(moment.Draw(t, "end")), Site: rapid.String().Draw(t, "site"),
				Thread: rapid.IntMin(0).Draw(t, "thread"), Repeat: 1,
			}
		}), 1, 5).Draw(t, "events")
		events := slices.Repeat(some, rapid.IntRange(1, 300).Draw(t, "passes"))
		r := tracetest.Must(tracetest.Build(trace.Selection{}, [][]trace.Event{events})).Rank(0)
		for i, want := range events {
			if got := r.Event(i); got != want {
				t.Fatalf("event %d is %+v, want %+v", i, got, want)
			}
		}
	})
}

func TestLiveRequestsWithOneValueCompleteOldestFirst(t *testing.T) {
	for _, request := range []trace.Request{5, 1 << 40} {
		post, wait := trace.Event{Function: "irecv", Request: request}, trace.Event{Function: "wait", Request: request}
		r := tracetest.Must(tracetest.Build(trace.Selection{}, [][]trace.Event{{post, post, wait, post, wait, wait, wait}})).Rank(0)
		if got := []int{r.Origin(2), r.Origin(4), r.Origin(5), r.Origin(6)}; !slices.Equal(got, []int{0, 1, 3, 6}) {
			t.Errorf("the origins are %v", got)
		}
	}
}

// Far more events are left out than the window keeps count of one by one.
func TestALongRunLeavesLittleOutsideItsWindow(t *testing.T) {
	step := []trace.Event{{Function: "irecv", Request: 1}, {Function: "send"}, {Function: "wait", Request: 1}, {Function: "barrier"}}
	window := trace.Selection{Between: trace.Between{Marker: "barrier", First: 20_000, Last: 20_001}}
	part := tracetest.Must(tracetest.Build(window, [][]trace.Event{slices.Repeat(step, 40_000)}))
	if manifest := tracetest.Must(part.Manifest()); part.Len() != 5 || part.Rank(0).Offset() != 79_999 || len(manifest) > 1000 {
		t.Errorf("%d events after %d, and %s", part.Len(), part.Rank(0).Offset(), manifest)
	}
}

func FuzzRankSet(f *testing.F) {
	for _, seed := range []string{"0-7,12", "3, 1-2 ,2", "7-3", "", "16777216"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := trace.ParseRankSet(text)
		if err != nil || set.Len() > 1000 {
			return
		}
		ranks := slices.Collect(set.All())
		again, err := trace.ParseRankSet(trace.NewRankSet(ranks...).String())
		if err != nil || again.String() != set.String() || len(ranks) != set.Len() || !set.Contains(ranks[0]) || set.Contains(ranks[0]-1) {
			t.Fatalf("%q is %v, and then %v, %v", text, set, again, err)
		}
	})
}
