package proxy

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestCondensedWorkKeepsItsSumAndItsTurns(t *testing.T) {
	const calls, ms = 1000, 1e6
	replayed := func(work func(i int) float64) (each []float64, length int) {
		for i := range calls {
			each = append(each, work(i))
		}
		short, total := condense(each, 3*time.Second), sum(each)
		for i := range each {
			each[i] = short[i%len(short)]
		}
		if math.Abs(sum(each)/total-1) > 1e-9 {
			t.Errorf("the work adds up to %g, want %g", sum(each), total)
		}
		return each, len(short)
	}
	if _, length := replayed(func(i int) float64 { return 300 + 50*ms*float64(i/995) }); length != 1 {
		t.Errorf("five interruptions take %d values", length)
	}
	// Three ranks take turns at working for 3 ms, while the others work for 1 ms.
	longest := make([]float64, calls)
	for rank := range 3 {
		each, _ := replayed(func(i int) float64 { return ms + 2*ms*float64((i+rank)%3/2) })
		for i := range each {
			longest[i] = max(longest[i], each[i])
		}
	}
	if got := sum(longest) / calls; math.Abs(got/(3*ms)-1) > 0.03 {
		t.Errorf("a pass takes %g ns, want 3 ms", got)
	}
}

func TestRareLongWorkStaysInItsPlace(t *testing.T) {
	const second = 1e9
	work := slices.Concat(slices.Repeat([]float64{100, 300}, 617), []float64{second, second}, slices.Repeat([]float64{500}, 40))
	want := []float64{200, isRoot - 1, 1234, second, second, 500, isRoot - 1, 40}
	if got := encodeWork(work, 3*time.Second); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := encodeWork(slices.Repeat([]float64{second}, 20), 20*time.Second); !slices.Equal(got, []float64{second}) {
		t.Errorf("work that is always long gives %v", got)
	}
}
