package trace_test

import (
	"reflect"
	"testing"

	"github.com/tracecomp/tracecomp/trace"
)

func FuzzArguments(f *testing.F) {
	f.Add("type=int:4+double:8 op=sum mode=shared group=0-3/8 to=1:8/3:0 from=2:16 made=a%20b%25 error=truncate later=1")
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
	for _, text := range []string{"double", "to=1", "from=-1:8", "to=1:-8", "group=3-1"} {
		if trace.NewBuilder().Rank(0).Append(trace.Event{Function: "Barrier", Arguments: text}) == nil {
			t.Errorf("%q was accepted", text)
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
