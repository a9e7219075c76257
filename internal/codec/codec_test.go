package codec

import (
	"bytes"
	"errors"
	"flag"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

type failer interface{ Fatalf(string, ...any) }

func sameBits(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }

// roundTrip checks the codec's promise and returns the compressed size.
func roundTrip(t failer, values []float32, bound float64) int {
	data, reported := Encode(nil, values, bound)
	got := make([]float32, len(values))
	if err := Decode(got, data); err != nil {
		t.Fatalf("decoding: %v", err)
	}
	vectors := useVectors
	useVectors = false
	plainData, _ := Encode(nil, values, bound)
	plain := make([]float32, len(values))
	err := Decode(plain, data)
	useVectors = vectors
	if err != nil || !bytes.Equal(data, plainData) || !slices.EqualFunc(got, plain, sameBits) {
		t.Fatalf("plain Go and the vector code differ (%v)", err)
	}
	largest := 0.0
	for i, v := range values {
		if sameBits(v, got[i]) {
			continue
		}
		miss := math.Abs(float64(v) - float64(got[i]))
		if math.IsNaN(miss) || miss > bound {
			t.Fatalf("value %d of %d: %g became %g, with a bound of %g", i, len(values), v, got[i], bound)
		}
		largest = max(largest, miss)
	}
	if math.Abs(reported-largest) > largest*1e-6 {
		t.Fatalf("the largest error is %g, and %g was reported", largest, reported)
	}
	return len(data)
}

func TestRatiosReachSZ3(t *testing.T) {
	sz3 := map[string]float64{"smooth": 22.9, "noisy": 7.0, "uniform": 2.4}
	for _, signal := range Signals {
		values := signal.Sample(4<<20, 0)
		ratio := float64(4*len(values)) / float64(roundTrip(t, values, 1e-4))
		t.Logf("%s: %.2f", signal.Name, ratio)
		if ratio < sz3[signal.Name] {
			t.Errorf("%s: ratio %.2f, below %.1f", signal.Name, ratio, sz3[signal.Name])
		}
	}
}

func TestBoundHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.OneOf(rapid.IntRange(0, 3000), rapid.IntRange(blockValues-2, blockValues+2)).Draw(t, "count")
		values := Signals[rapid.IntRange(0, 2).Draw(t, "signal")].Sample(count, 1)
		scale := rapid.SampledFrom([]float32{0, 1e-40, 1, 1e3, 1e9, 1e38}).Draw(t, "scale")
		for i := range values {
			values[i] *= scale
		}
		odd := rapid.OneOf(rapid.Uint32(), rapid.SampledFrom([]uint32{0x7f800000, 0xff800000, 0x7fc00123, 0x7f7fffff}))
		for _, bits := range rapid.SliceOfN(odd, 0, min(count, 20)).Draw(t, "odd values") {
			values[rapid.IntRange(0, count-1).Draw(t, "at")] = math.Float32frombits(bits)
		}
		bound := rapid.SampledFrom([]float64{0, 1e-50, 1e-9, 1e-4, 0.5, 1e300}).Draw(t, "bound")
		if size := roundTrip(t, values, bound); size > MaxSize(count) {
			t.Fatalf("%d values grew to %d bytes", count, size)
		}
	})
}

func TestDamageIsAnError(t *testing.T) {
	values := Signals[1].Sample(3000, 0)
	data, _ := Encode(nil, values, 1e-4)
	for cut := range data {
		if err := Decode(values, data[:cut]); !errors.Is(err, ErrCorrupt) {
			t.Fatalf("cut to %d of %d bytes: %v", cut, len(data), err)
		}
	}
	if err := Sum.Apply(values[:5], [][]byte{data}); err == nil {
		t.Error("3000 values were reduced into 5")
	}
}

func FuzzDecode(f *testing.F) {
	for _, signal := range Signals {
		data, _ := Encode(nil, signal.Sample(2500, 0), 1e-4)
		f.Add(data, uint16(2500))
	}
	f.Fuzz(func(t *testing.T, data []byte, count uint16) {
		values := make([]float32, count)
		if Decode(values, data) == nil {
			roundTrip(t, values, 1e-4)
		}
	})
}

func BenchmarkCodec(b *testing.B) {
	for _, signal := range Signals {
		values := signal.Sample(4<<20, 0)
		data, _ := Encode(nil, values, 1e-4)
		b.Run("encode/"+signal.Name, func(b *testing.B) {
			b.SetBytes(int64(4 * len(values)))
			for b.Loop() {
				data, _ = Encode(data[:0], values, 1e-4)
			}
		})
		b.Run("decode/"+signal.Name, func(b *testing.B) {
			b.SetBytes(int64(4 * len(values)))
			for b.Loop() {
				if err := Decode(values, data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
