package codec

import (
	"fmt"
	"math"
)

// Defaults of the hybrid allreduce, which package mpi and libhybrid share.
const (
	DefaultBound     = 1e-4
	DefaultThreshold = 20480 // elements
)

// Reduction is an operation whose error is bounded by the errors of its operands.
type Reduction int

// The reductions. The zero value stands for any other operation.
const (
	Sum Reduction = iota + 1
	Min
	Max
)

// Magnitude returns the largest that a finite value has.
func Magnitude(values []float32) float64 {
	// Without their signs, the bits of floats are ordered as their magnitudes.
	const sign, infinity = 1 << 31, 0xff << 23
	var largest uint32
	for _, v := range values {
		if bits := math.Float32bits(v) &^ sign; bits > largest && bits < infinity {
			largest = bits
		}
	}
	return float64(math.Float32frombits(largest))
}

// OperandBound returns the bound for one of some operands that keeps their reduction within bound.
// A bound of 0 is the default. That shrinks with an operand whose Magnitude is below 1, or small values would all become 0.
func (r Reduction) OperandBound(bound, magnitude float64, operands int) float64 {
	if bound == 0 {
		bound = DefaultBound * min(1, magnitude)
	}
	if r == Sum {
		return 0.98 * bound / float64(operands) // the rest usually covers the result's rounding too
	}
	return bound
}

// Apply decodes the operands and reduces them into result. It works in
// float64 and in their order, so equal operands give equal bits anywhere.
func (r Reduction) Apply(result []float32, operands [][]byte) error {
	streams := make([]stream, len(operands))
	for i, data := range operands {
		var err error
		if streams[i], err = openStream(data, len(result)); err != nil {
			return fmt.Errorf("rank %d sent %w", i, err)
		}
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for at := 0; at < len(result); at += blockValues {
		block := result[at:min(at+blockValues, len(result))]
		totals := w.totals[:len(block)]
		for i := range streams {
			w.decodeBlock(&streams[i], block)
			r.fold(totals, block, i == 0)
		}
		for i, total := range totals {
			block[i] = float32(total)
		}
	}
	for i := range streams {
		if err := streams[i].close(); err != nil {
			return fmt.Errorf("from rank %d: %w", i, err)
		}
	}
	return nil
}

func (r Reduction) fold(totals []float64, block []float32, first bool) {
	switch {
	case first:
		for i, v := range block {
			totals[i] = float64(v)
		}
	case r == Sum:
		for i, v := range block {
			totals[i] += float64(v)
		}
	case r == Min:
		for i, v := range block {
			totals[i] = min(totals[i], float64(v))
		}
	default:
		for i, v := range block {
			totals[i] = max(totals[i], float64(v))
		}
	}
}

// ValidBound reports whether a user's bound is positive and finite.
func ValidBound(bound float64) bool { return bound > 0 && bound <= math.MaxFloat64 }
