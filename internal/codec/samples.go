package codec

import (
	"math"
	"math/rand/v2"
)

// Signal is a kind of data on which the codec is measured.
type Signal struct {
	Name string
	// Value returns element i, and may draw on random.
	Value func(i int, random *rand.Rand) float64
}

// Signals are three waves, the same with uniform noise of ±1e-3, and uniform noise in [0,1).
var Signals = []Signal{
	{"smooth", func(i int, _ *rand.Rand) float64 { return waves(i) }},
	{"noisy", func(i int, random *rand.Rand) float64 { return waves(i) + (2*random.Float64()-1)*1e-3 }},
	{"uniform", func(_ int, random *rand.Rand) float64 { return random.Float64() }},
}

func waves(i int) float64 {
	x := 2 * math.Pi * float64(i)
	return math.Sin(x/4096) + 0.5*math.Sin(x/1000) + 0.25*math.Sin(x/333)
}

// Sample returns count elements of the signal. The seed picks both where they start and their noise.
func (s Signal) Sample(count int, seed uint64) []float32 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float32, count)
	for i := range values {
		values[i] = float32(s.Value(i+101*int(seed), random))
	}
	return values
}
