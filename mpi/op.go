package mpi

import (
	"cmp"

	"github.com/tracecomp/tracecomp/internal/codec"
)

// Op is an associative operation for reductions.
type Op[T any] struct {
	// apply sets out[i] to left[i] combined with right[i]. Out may be either operand.
	apply   func(out, left, right []T)
	ordered bool
	lossy   codec.Reduction
}

// Number is the element types that can be added and multiplied.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 |
		~float32 | ~float64 | ~complex64 | ~complex128
}

// Sum adds.
func Sum[T Number]() Op[T] { return Op[T]{apply: add[T], lossy: codec.Sum} }

// Product multiplies.
func Product[T Number]() Op[T] { return Op[T]{apply: multiply[T]} }

// Min takes the least value, or a NaN if there is one.
func Min[T cmp.Ordered]() Op[T] { return Op[T]{apply: least[T], lossy: codec.Min} }

// Max takes the greatest value, or a NaN if there is one.
func Max[T cmp.Ordered]() Op[T] { return Op[T]{apply: greatest[T], lossy: codec.Max} }

// NewOp makes an operation from an associative function. One that is not
// commutative is applied in rank order, and so always by the binomial or
// recursive-doubling algorithm.
func NewOp[T any](combine func(left, right T) T, commutative bool) Op[T] {
	return Op[T]{ordered: !commutative, apply: func(out, left, right []T) {
		if sizeOf[T]() == 0 {
			return
		}
		for i := range out {
			out[i] = combine(left[i], right[i])
		}
	}}
}

func add[T Number](out, left, right []T) {
	for i := range out {
		out[i] = left[i] + right[i]
	}
}

func multiply[T Number](out, left, right []T) {
	for i := range out {
		out[i] = left[i] * right[i]
	}
}

func least[T cmp.Ordered](out, left, right []T) {
	for i := range out {
		out[i] = min(left[i], right[i])
	}
}

func greatest[T cmp.Ordered](out, left, right []T) {
	for i := range out {
		out[i] = max(left[i], right[i])
	}
}
