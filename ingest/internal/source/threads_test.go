package source

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

func TestMergingThroughAFileIsAStableSort(t *testing.T) {
	type held struct {
		Row
		marks Marks
		due   time.Duration
	}
	b, cache := trace.NewBuilder(), spool.NewCache(0)
	store.Of(b).Cache = cache
	merger, random := NewMerger(b), rand.New(rand.NewPCG(1, 2))
	names := []string{"", "a", "b"}
	var want, got []held
	var latest [3]time.Duration
	for i := range 6 * column.GroupRows {
		n := func() int { return random.IntN(3) }
		e := trace.Event{
			Function: names[n()], Comm: names[n()], Site: names[n()], Arguments: names[n()], Entered: names[n()],
			Kind: trace.Kind(n()), Status: trace.Status(n()), Wildcard: trace.Wildcard(n()), Continues: n() == 0,
			Peer: n(), Tag: n(), Bytes: int64(n()), Request: trace.Request(random.Uint64()), Thread: n(), Repeat: n(),
			Capacity: int64(n()), Offset: int64(n()), Start: time.Duration(i/4 + random.IntN(20)), End: time.Duration(n()),
		}
		latest[e.Thread] = max(latest[e.Thread], e.Start)
		h := held{Row{Event: e, Place: int64(i)}, Marks{random.Uint64(), random.Uint64()}, latest[e.Thread]}
		merger.Hold(&h.Row, h.marks, e.Start)
		want = append(want, h)
	}
	slices.SortStableFunc(want, func(a, b held) int { return cmp.Compare(a.due, b.due) })
	err := merger.Release(func(r *Row, marks Marks) error {
		got = append(got, held{*r, marks, want[len(got)].due})
		return nil
	})
	if err != nil || !slices.Equal(got, want) || cache.Loads() == 0 {
		t.Errorf("got %d of %d rows, or not in order; %d pages were read back; error %v", len(got), len(want), cache.Loads(), err)
	}
}
