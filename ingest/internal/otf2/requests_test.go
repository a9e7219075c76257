package otf2

import (
	"math/rand/v2"
	"testing"

	"github.com/tracecomp/tracecomp/trace"
)

func TestRequestsAgreeWithAMap(t *testing.T) {
	var r requests
	live, random := map[uint64][]trace.Request{}, rand.New(rand.NewPCG(1, 1))
	owners := map[trace.Request]uint64{}
	for range 100_000 {
		id := random.Uint64N(500)
		if random.IntN(5) < 2 {
			request := r.begin(id)
			if owner, taken := owners[request]; taken && owner != id {
				t.Fatalf("ids %d and %d share request %d", owner, id, request)
			}
			live[id], owners[request] = append(live[id], request), id
			continue
		}
		want := trace.NoRequest
		if len(live[id]) > 0 {
			want, live[id] = live[id][0], live[id][1:]
		}
		if len(live[id]) == 0 {
			delete(owners, want)
		}
		if got := r.end(id); got != want {
			t.Fatalf("id %d ends request %d, want %d", id, got, want)
		}
	}
}
