package trace_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/trace"
)

func TestAKnownFormStillChecksEachEventsNumbers(t *testing.T) {
	good := trace.Event{Function: "MPI_Send", Peer: 1}
	for _, c := range []struct {
		want  string
		spoil func(*trace.Event)
	}{
		{"peer -4 is outside", func(e *trace.Event) { e.Peer = -4 }},
		{"is outside the limit", func(e *trace.Event) { e.Peer = trace.MaxRanks }},
		{"is outside the limit", func(e *trace.Event) { e.Peer = math.MinInt }},
		{"no destination", func(e *trace.Event) { e.Peer = trace.AnyPeer }},
		{"has the tag any", func(e *trace.Event) { e.Tag = trace.AnyTag }},
		{"tag 2147483648 is outside", func(e *trace.Event) { e.Tag = math.MaxInt32 + 1 }},
		{"bytes (-1)", func(e *trace.Event) { e.Bytes = -1 }},
		{"thread (-1)", func(e *trace.Event) { e.Thread = -1 }},
		{"repeat (-1)", func(e *trace.Event) { e.Repeat = -1 }},
		{"repeat 2 is for failed polls", func(e *trace.Event) { e.Repeat = 2 }},
		{"capacity (-1)", func(e *trace.Event) { e.Capacity = -1 }},
		{"offset (-1)", func(e *trace.Event) { e.Offset = -1 }},
		{"146 years", func(e *trace.Event) { e.Start = math.MinInt64 }},
		{"146 years", func(e *trace.Event) { e.End = math.MaxInt64/2 + 1 }},
		{"a name is longer", func(e *trace.Event) { e.Entered = strings.Repeat("x", trace.MaxNameLength+1) }},
	} {
		r, first, second := trace.NewBuilder().Rank(0), good, good
		c.spoil(&second)
		var form trace.Form
		if err := r.AddAs(&form, &first); err != nil {
			t.Fatal(err)
		}
		if err := r.AddAs(&form, &second); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// The sites are prefixes of one string, and so differ only in their lengths.
func TestMoreFormsThanARankRemembers(t *testing.T) {
	const sites = 3000
	b, text := trace.NewBuilder(), strings.Repeat("s", sites)
	for i := range 2 * sites {
		if err := b.Rank(0).Append(trace.Event{Function: "MPI_Barrier", Site: text[:i%sites]}); err != nil {
			t.Fatal(err)
		}
	}
	run, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	for i := range 2 * sites {
		if got := len(run.Rank(0).Site(i)); got != i%sites {
			t.Fatalf("event %d has a site of %d bytes", i, got)
		}
	}
}

func ExampleRankBuilder_AddAs() {
	b := trace.NewBuilder()
	rank := b.Rank(0)
	var send trace.Form
	for pass := range 3 {
		if err := rank.AddAs(&send, &trace.Event{Function: "isend", Peer: 1, Tag: pass}); err != nil {
			fmt.Println(err)
		}
	}
	run, err := b.Finish()
	last := run.Rank(0).Event(2)
	fmt.Println(last.Function, last.Kind, last.Tag, err)
	// Output: MPI_Isend send 2 <nil>
}
