package rans

import (
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func roundTrip(t *testing.T, values []int64) (size int) {
	t.Helper()
	var counts Counts
	for _, v := range values {
		counts.Add(v)
	}
	table := NewTable(counts.Weights())
	var e Encoder
	for _, v := range values {
		e.Put(table, v)
	}
	stream := e.Finish()
	d, state := NewDecoder(stream)
	for i, want := range values {
		var got int64
		if got, state = d.Get(table, state); got != want {
			t.Fatalf("value %d is %d, want %d", i, got, want)
		}
	}
	if !d.Done(state) {
		t.Fatal("the stream is not used up")
	}
	return len(stream)
}

func TestAnyIntegersComeBack(t *testing.T) {
	for seed := range 200 {
		roundTrip(t, append(rapid.SliceOf(rapid.Int64()).Example(seed), math.MinInt64, math.MaxInt64, 0, -1))
	}
}

func TestSizeIsNearTheEntropy(t *testing.T) {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]int64, 80_000)
	for i := range values {
		values[i] = int64(1000 + 50*random.NormFloat64())
	}
	entropy := float64(len(values)) / 8 * math.Log2(50*math.Sqrt(2*math.Pi*math.E))
	if size := float64(roundTrip(t, values)); size > 1.01*entropy {
		t.Errorf("%.0f bytes, for an entropy of %.0f", size, entropy)
	}
	if size := roundTrip(t, make([]int64, 1000)); size != 8 {
		t.Errorf("a constant takes %d bytes, want only the state's 8", size)
	}
}
