package align

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

func longestCommon(a, b []uint64) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		diagonal := 0
		for j, y := range b {
			best := max(row[j], row[j+1])
			if x == y {
				best = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], best
		}
	}
	return row[len(b)]
}

// commonLength also checks that the marked elements are one subsequence.
func commonLength(t interface{ Fatalf(string, ...any) }, a, b []uint64) int {
	inA, inB := new(Aligner).Common(a, b)
	var kept [2][]uint64
	for side, marks := range [][]bool{inA, inB} {
		for i, common := range marks {
			if common {
				kept[side] = append(kept[side], [][]uint64{a, b}[side][i])
			}
		}
	}
	if !slices.Equal(kept[0], kept[1]) {
		t.Fatalf("the marked elements differ")
	}
	return len(kept[0])
}

func TestFewEditsGiveALongestCommonSubsequence(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		sequence := rapid.SliceOfN(rapid.Uint64Range(0, 4), 0, 80)
		a, b := sequence.Draw(t, "a"), sequence.Draw(t, "b")
		if got, want := commonLength(t, a, b), longestCommon(a, b); got != want {
			t.Fatalf("%d in common, want %d", got, want)
		}
	})
}

func TestNothingMatchesAcrossAFence(t *testing.T) {
	inA, _ := new(Aligner).Common([]uint64{1, 2, 3, SyncPoint, 4}, []uint64{4, SyncPoint, 1, 2, 3})
	if !slices.Equal(inA, []bool{false, false, false, true, false}) {
		t.Errorf("got %v", inA)
	}
}

func TestManyEditsComeCloseToTheBest(t *testing.T) {
	sharedtest.Long(t)
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) []uint64 {
		s := make([]uint64, n)
		for i := range s {
			s[i] = random.Uint64N(12)
		}
		return s
	}
	x, y, z := noise(3000), noise(3000), noise(3000)
	loop := func(n int) []uint64 { return slices.Repeat([]uint64{1, 2, 3, 4, 5, 1, 3}, n) }
	for name, pair := range map[string][2][]uint64{
		"unrelated":           {x, y},
		"a long insertion":    {slices.Concat(x[:9], y, z, x[:7]), slices.Concat(y, x, z)},
		"blocks at both ends": {slices.Concat(x, y), slices.Concat(y, z)},
		"more passes":         {slices.Concat(x[:50], loop(400), y[:50]), slices.Concat(z[:50], loop(900), x[:50])},
		"a phase in a loop":   {slices.Concat(x[:50], loop(600), y[:50]), slices.Concat(loop(300), slices.Repeat([]uint64{5}, 2000), loop(300))},
	} {
		got, want := commonLength(t, pair[0], pair[1]), longestCommon(pair[0], pair[1])
		if 10*got < 9*want || got != commonLength(t, pair[1], pair[0]) {
			t.Errorf("%s: %d in common, of %d at best; or the order of the arguments matters", name, got, want)
		}
	}
}
