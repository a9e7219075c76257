package trace_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/trace"
)

func FuzzArguments(f *testing.F) {
	f.Add("type=int:4+double:8 op=sum mode=shared group=0-3/8 to=1:8/3:0 from=2:16 made=a%20b%25 error=truncate later=1")
	f.Add("persistent=MPI_Alltoallw share=empty other_type=int other_bytes=0 to=none from=0-7:12:int:4+double:8/9:4:int")
	f.Add("to=1")
	f.Fuzz(func(t *testing.T, text string) {
		a, err := trace.ParseArguments(text)
		if err != nil {
			return
		}
		if again, err := trace.ParseArguments(a.String()); err != nil || !reflect.DeepEqual(a, again) {
			t.Errorf("%+v came back as %+v, %v", a, again, err)
		}
		if !trace.TypesAgree(a.Type, a.Op, 0) {
			t.Error("an empty message fits no receive")
		}
	})
}

func TestBadArgumentsAreRefused(t *testing.T) {
	for _, text := range []string{"double", "to=1", "from=-1:8", "to=1:-8", "group=3-1", "to=3-1:8", "to=0-99999999999:8", "other_bytes=-1"} {
		if trace.NewBuilder().Rank(0).Append(trace.Event{Function: "Barrier", Arguments: text}) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestPartners(t *testing.T) {
	a, err := trace.ParseArguments("to=none from=4-6:12:int:4+double:8/1:8")
	if err != nil || a.To == nil || len(a.To) != 0 {
		t.Errorf("to=none gave %#v, %v", a.To, err)
	}
	const mixed = "int:4+double:8"
	want := []trace.Partner{{Rank: 4, Bytes: 12, Type: mixed}, {Rank: 5, Bytes: 12, Type: mixed}, {Rank: 6, Bytes: 12, Type: mixed}, {Rank: 1, Bytes: 8}}
	if got := slices.Collect(a.From.All(8)); !slices.Equal(got, want) || len(slices.Collect(a.From.All(5))) != 2 {
		t.Errorf("got %v", got)
	}
	if a.From.BytesOf(6) != 12 || a.From.BytesOf(7) != 0 {
		t.Errorf("ranks 6 and 7 have %d and %d bytes", a.From.BytesOf(6), a.From.BytesOf(7))
	}
}

func TestOnlyNeighbourhoodCollectivesHaveNeighbors(t *testing.T) {
	for _, tc := range []struct {
		function, persistent string
		want                 int
	}{
		{"Neighbor_alltoall", "", 1},
		{"Alltoallv", "", 0},
		{"Start", "MPI_Neighbor_alltoall", 1},
		{"Start", "MPI_Alltoallv", 0},
		{"Start", "", 1},
	} {
		b := trace.NewBuilder()
		errAppend := b.Rank(0).Append(trace.Event{Function: tc.function, Kind: trace.Collective, Arguments: "to=0:8 persistent=" + tc.persistent})
		built, err := b.Finish()
		if errAppend != nil || err != nil {
			t.Fatal(errAppend, err)
		}
		if to, _ := built.Rank(0).Neighbors(0); len(to) != tc.want {
			t.Errorf("%+v: got %v", tc, to)
		}
	}
}

func TestTypesAgree(t *testing.T) {
	for _, tc := range []struct {
		sent, received string
		bytes          int64
		want           bool
	}{
		{"int", "float", 4, false},
		{"int", "integer", 4, true},
		{"int", "byte", 4, true},
		{"", "double", 8, true},
		{"int", "int:8+double:8", 8, true},
		{"int", "int:8+double:8", 12, false},
		{"int:4+double:8", "int:4+double:8+int:4+double:8", 1 << 40, true},
		{"int:4+double:8+int:4", "int:4+double:8", 32, false},
	} {
		if got := trace.TypesAgree(tc.sent, tc.received, tc.bytes); got != tc.want {
			t.Errorf("%+v: got %t", tc, got)
		}
	}
}
