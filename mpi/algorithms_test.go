package mpi_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/mpi"
)

var awkwardSizes = []int{1, 2, 3, 5, 8, 13}

// reduction is an operation, and the same written out for a serial reduction.
type reduction[T any] struct {
	name    string
	op      mpi.Op[T]
	combine func(a, b T) T
}

func arithmetic[T mpi.Number]() []reduction[T] {
	return []reduction[T]{
		{"sum", mpi.Sum[T](), func(a, b T) T { return a + b }},
		{"product", mpi.Product[T](), func(a, b T) T { return a * b }},
	}
}

type realNumber interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func extremes[T realNumber]() []reduction[T] {
	return []reduction[T]{
		{"min", mpi.Min[T](), func(a, b T) T { return min(a, b) }},
		{"max", mpi.Max[T](), func(a, b T) T { return max(a, b) }},
	}
}

// small is from 1 to 3, so that even a float32 holds the product of 13 exactly.
func small(rank, i int) int { return int(uint32((rank+1)*(i+7)*40503)>>5)%3 + 1 }

// suite is the reductions of one element type, and the counts to try them at.
type suite[T comparable] struct {
	value      func(rank, i int) T
	reductions []reduction[T]
	counts     []int
}

func realSuite[T realNumber](counts ...int) suite[T] {
	return suite[T]{func(rank, i int) T { return T(small(rank, i)) }, append(arithmetic[T](), extremes[T]()...), counts}
}

func (s suite[T]) data(rank, count int) []T {
	values := make([]T, count)
	for i := range values {
		values[i] = s.value(rank, i)
	}
	return values
}

func (s suite[T]) serial(r reduction[T], ranks, count int) []T {
	total := s.data(0, count)
	for rank := 1; rank < ranks; rank++ {
		for i := range total {
			total[i] = r.combine(total[i], s.value(rank, i))
		}
	}
	return total
}

// covers says which collectives an algorithm has code for.
type covers struct{ reduce, allreduce, scatter bool }

func (s suite[T]) check(t *testing.T, config mpi.Config, algorithm mpi.Algorithm, does covers) {
	t.Helper()
	config.Tracing = mpi.TraceNothing
	wants := make([][]T, len(s.reductions))
	for i, r := range s.reductions {
		wants[i] = s.serial(r, config.Ranks, slices.Max(s.counts))
	}
	mustRun(t, config, func(c *mpi.Comm) error {
		c = c.Using(algorithm)
		own := s.data(c.Rank(), slices.Max(s.counts))
		for i, count := range s.counts {
			for root := range c.Size() {
				// The operations take turns, so that each meets many roots and counts.
				turn := (i + root) % len(s.reductions)
				if err := checkOne(c, does, s.reductions[turn].op, own[:count], wants[turn][:count], root); err != nil {
					return fmt.Errorf("%s of %d %T, root %d: %w", s.reductions[turn].name, count, own[0], root, err)
				}
			}
		}
		return expectAll("the input", own, s.data(c.Rank(), len(own)))
	})
}

func checkOne[T comparable](c *mpi.Comm, does covers, op mpi.Op[T], data, want []T, root int) (err error) {
	if does.reduce {
		var result []T
		if c.Rank() == root {
			result = make([]T, len(data))
		}
		if mpi.Reduce(c, data, result, op, root); c.Rank() == root {
			err = expectAll("the reduce", result, want)
		}
	}
	const operations = 4
	if does.allreduce && root < operations {
		inPlace := slices.Clone(data)
		mpi.Allreduce(c, inPlace, inPlace, op)
		err = errors.Join(err, expectAll("the allreduce", inPlace, want))
	}
	if does.scatter && root < operations {
		// Blocks grow with the rank, and the first ones may be empty.
		edge := func(rank int) int { return len(data) * rank * rank / (c.Size() * c.Size()) }
		counts := make([]int, c.Size())
		for rank := range counts {
			counts[rank] = edge(rank+1) - edge(rank)
		}
		result := make([]T, counts[c.Rank()])
		mpi.ReduceScatter(c, data, result, counts, op)
		err = errors.Join(err, expectAll("the reduce-scatter", result, want[edge(c.Rank()):edge(c.Rank()+1)]))
	}
	return err
}

// affine maps compose associatively, and in no other order give the same.
type affine struct{ scale, shift uint32 }

func compose(f, g affine) affine { return affine{f.scale * g.scale, f.shift*g.scale + g.shift} }

func xor(a, b [3]byte) [3]byte { return [3]byte{a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2]} }

func TestAlgorithmsEqualSerialReductionForEveryType(t *testing.T) {
	sharedtest.Long(t)
	// A segment holds 1 to 16 elements, and a chunk 4.
	counts := []int{0, 1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 35}
	if cluster != nil {
		counts = []int{0, 4, 17}
	}
	suites := []func(*testing.T, mpi.Config, mpi.Algorithm, covers){
		realSuite[int](counts...).check, realSuite[int8](counts...).check, realSuite[int16](counts...).check,
		realSuite[int32](counts...).check, realSuite[int64](counts...).check, realSuite[uint](counts...).check,
		realSuite[uint8](counts...).check, realSuite[uint16](counts...).check, realSuite[uint32](counts...).check,
		realSuite[uint64](counts...).check, realSuite[float32](counts...).check, realSuite[float64](counts...).check,
		suite[complex64]{func(r, i int) complex64 { return complex(float32(small(r, i)), 1) }, arithmetic[complex64](), counts}.check,
		suite[complex128]{func(r, i int) complex128 { return complex(1, float64(small(r, i))) }, arithmetic[complex128](), counts}.check,
		suite[[3]byte]{
			func(r, i int) [3]byte { return [3]byte{byte(i), 1 << (r % 8), 1 << (r / 8)} },
			[]reduction[[3]byte]{{"xor", mpi.NewOp(xor, true), xor}}, counts,
		}.check,
		suite[affine]{
			func(r, i int) affine { return affine{uint32(2*r + 3), uint32(i + r*r)} },
			[]reduction[affine]{{"composition", mpi.NewOp(compose, false), compose}}, counts,
		}.check,
	}
	for _, tc := range []struct {
		name       string
		algorithm  mpi.Algorithm
		does       covers
		perProcess []int
	}{
		{"default", nil, covers{true, true, true}, nil},
		{"binomial", mpi.Binomial{}, covers{true, true, true}, nil},
		{"recursive doubling", mpi.RecursiveDoubling{}, covers{allreduce: true}, nil},
		{"ring", mpi.Ring{}, covers{allreduce: true, scatter: true}, nil},
		{"ntsl", mpi.NTSL{SegmentBytes: 16}, covers{reduce: true}, nil},
		{"endpoints", mpi.Endpoints{Chunk: 4}, covers{true, true, true}, nil},
		{"uneven endpoints", mpi.Endpoints{Chunk: 4}, covers{true, true, true}, []int{3, 1, 9}},
		{"hybrid", mpi.Hybrid{}, covers{allreduce: true}, nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			for _, ranks := range awkwardSizes {
				for i, check := range suites {
					config := mpi.Config{Ranks: ranks, RanksPerProcess: tc.perProcess, Seed: uint64(i)}
					if i%2 == 1 {
						// With no eager sends, an algorithm that counts on buffering would deadlock.
						config.Network = mpi.DefaultNetwork()
						config.Network.EagerLimit = 0
					}
					check(t, config, tc.algorithm, tc.does)
				}
			}
		})
	}
}

func TestAlgorithmsAtTheirDefaultSizes(t *testing.T) {
	for _, ranks := range awkwardSizes {
		config := mpi.Config{Ranks: ranks}
		realSuite[float64](1023, 1024, 1025, 2048, 3073).check(t, config, mpi.NTSL{}, covers{reduce: true})
		realSuite[int16](4095, 4096, 4097).check(t, config, mpi.NTSL{}, covers{reduce: true})
		realSuite[int32](4095, 4096, 4097, 8193).check(t, config, mpi.Endpoints{}, covers{true, true, true})
		realSuite[float32](20479).check(t, config, mpi.Hybrid{}, covers{allreduce: true})
		realSuite[float64](20480).check(t, config, mpi.Hybrid{}, covers{allreduce: true})
	}
}

func TestAlgorithmsOnASplitCommunicator(t *testing.T) {
	for _, algorithm := range []mpi.Algorithm{mpi.Endpoints{Chunk: 3}, mpi.NTSL{SegmentBytes: 16}, mpi.Ring{}} {
		config := mpi.Config{Ranks: 13, RanksPerProcess: []int{4, 3, 6}, Tracing: mpi.TraceInternals, Matches: true}
		checkTrace(t, mustRun(t, config, func(world *mpi.Comm) error {
			// The keys interleave the ranks of the processes.
			c := world.Split(world.Rank()%2, world.Rank()*5%13).Using(algorithm)
			s := realSuite[int]()
			sum := s.reductions[0]
			return checkOne(c, covers{true, true, true}, sum.op, s.data(c.Rank(), 11), s.serial(sum, c.Size(), 11), 2)
		}))
	}
}

func wavy(rank, i int) float32 {
	return float32(math.Sin(float64(i+37*rank)/50) + float64(small(rank, i))*1e-3)
}

// hybridAllreduce returns the result, after checking that all ranks got its bits.
func hybridAllreduce(c *mpi.Comm, a mpi.Hybrid, data []float32, op mpi.Op[float32]) (result []float32, lossy bool, err error) {
	a.Observe = func(raw, compressed int) { lossy = raw == 4*len(data)*c.Size() && compressed > 0 }
	result = make([]float32, len(data))
	mpi.Allreduce(c.Using(a), data, result, op)
	first := slices.Clone(result)
	mpi.Bcast(c, first, 0)
	if !slices.EqualFunc(result, first, func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }) {
		err = errors.New("the result's bits differ from those of rank 0")
	}
	return result, lossy, err
}

func TestAlgorithmsHybridKeepsItsBound(t *testing.T) {
	exact := slices.Concat(arithmetic[float64]()[:1], extremes[float64]())
	ops := slices.Concat(arithmetic[float32]()[:1], extremes[float32]())
	wide := suite[float64]{value: func(rank, i int) float64 { return float64(wavy(rank, i)) }}
	for turn, ranks := range awkwardSizes {
		for i, tc := range []struct {
			hybrid mpi.Hybrid
			count  int
			bound  float64
		}{
			{mpi.Hybrid{}, 20480, 1e-4}, {mpi.Hybrid{}, 20481, 1e-4}, {mpi.Hybrid{Threshold: 1}, 1, 1e-4},
			{mpi.Hybrid{Threshold: 1, Bound: 0.01}, 999, 0.01}, {mpi.Hybrid{Threshold: 300, Bound: 1e-9}, 300, 1e-9},
		} {
			which := (turn + i) % len(ops)
			want := wide.serial(exact[which], ranks, tc.count)
			mustRun(t, mpi.Config{Ranks: ranks}, func(c *mpi.Comm) error {
				got, lossy, err := hybridAllreduce(c, tc.hybrid, suite[float32]{value: wavy}.data(c.Rank(), tc.count), ops[which].op)
				for i := range got {
					if math.Abs(float64(got[i])-want[i]) > tc.bound+math.Abs(want[i])*0x1p-23 {
						return fmt.Errorf("%s, element %d of %d: %g for %g", ops[which].name, i, tc.count, got[i], want[i])
					}
				}
				return errors.Join(err, expect("being lossy", lossy, true))
			})
		}
	}
}

func TestAlgorithmsHybridKeepsSmallValuesByDefault(t *testing.T) {
	const ranks, count = 3, 20480
	for _, largest := range []float64{0, 1e-42, 1e-20, 1e-5, 0.5} {
		value := func(rank, i int) float32 { return float32(largest * math.Sin(float64(i+rank)/50)) }
		mustRun(t, mpi.Config{Ranks: ranks}, func(c *mpi.Comm) error {
			data := suite[float32]{value: value}.data(c.Rank(), count)
			data[0] = float32(math.Inf(1)) // has no say in the bound
			got, lossy, err := hybridAllreduce(c, mpi.Hybrid{}, data, mpi.Sum[float32]())
			for i := 1; i < count; i++ {
				want := float64(value(0, i)) + float64(value(1, i)) + float64(value(2, i))
				if math.Abs(float64(got[i])-want) > 1e-4*largest {
					return fmt.Errorf("values up to %g, element %d: %g for %g", largest, i, got[i], want)
				}
			}
			return errors.Join(err, expect("being lossy", lossy, true))
		})
	}
}

func TestAlgorithmsHybridKeepsOddValuesAndOtherOperations(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	odd := [][]float32{{nan, inf, inf, 1, 0x1p100}, {1, 2, -inf, -inf, 0x1p100}, {2, 3, 0, 1, 0}}
	mustRun(t, mpi.Config{Ranks: 3}, func(c *mpi.Comm) error {
		data := append(slices.Clone(odd[c.Rank()]), make([]float32, 500)...)
		always := mpi.Hybrid{Threshold: 1}
		sum, _, err := hybridAllreduce(c, always, data, mpi.Sum[float32]())
		_, lossyProduct, _ := hybridAllreduce(c, always, data, mpi.Product[float32]())
		_, lossyOwn, _ := hybridAllreduce(c, always, data, mpi.NewOp(func(a, b float32) float32 { return a + b }, true))
		return errors.Join(err, expect("the sum", fmt.Sprint(sum[:5]), fmt.Sprint([]float32{nan, inf, nan, -inf, 0x1p101})),
			expect("a lossy product", lossyProduct, false), expect("a lossy user operation", lossyOwn, false))
	})
}

// The counts are those of the algorithms' headers, for 6 ranks.
func TestAlgorithmsSendWhatTheirCostSays(t *testing.T) {
	values := func() []float32 { return make([]float32, 60) }
	reduce := func(c *mpi.Comm) { mpi.Reduce(c, values(), values(), mpi.Sum[float32](), 2) }
	allreduce := func(c *mpi.Comm) { mpi.Allreduce(c, values(), values(), mpi.Sum[float32]()) }
	for _, tc := range []struct {
		algorithm mpi.Algorithm
		call      func(*mpi.Comm)
		messages  int64
	}{
		{mpi.Binomial{}, reduce, 5},
		{mpi.NTSL{SegmentBytes: 100}, reduce, 2*5 + 5},
		{mpi.RecursiveDoubling{}, allreduce, 4*2 + 2*2},
		{mpi.Ring{}, allreduce, 2 * 6 * 5},
		{mpi.Endpoints{}, reduce, 2},
		{mpi.Hybrid{Threshold: 1}, allreduce, 2 * 6 * 3},
		{nil, (*mpi.Comm).Barrier, 6 * 3},
	} {
		result, err := mpi.Run(t.Context(), mpi.Config{Ranks: 6, Tracing: mpi.TraceInternals}, func(c *mpi.Comm) error {
			tc.call(c.Using(tc.algorithm))
			return nil
		})
		if err = errors.Join(err, expect("the number of messages", result.Messages, tc.messages)); err != nil {
			t.Errorf("%T: %v", tc.algorithm, err)
		}
	}
}
