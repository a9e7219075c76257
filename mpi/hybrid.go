package mpi

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tracecomp/tracecomp/internal/codec"
)

// Hybrid is an Allreduce that trades accuracy for bytes. The Sum, Min or Max
// of a long float32 buffer is lossy: each rank compresses its data, all gather
// the sizes and then the compressed blocks, and each reduces them all. Every
// other call is exact, by RecursiveDoubling. All ranks get the same bits, and
// NaNs and infinities survive.
//
// Cost when lossy: 2 ⌈log p⌉ α + (p-1) nβ/r at a compression ratio of r, in
// 2p ⌈log p⌉ messages, and the time to compress n bytes and decompress p n.
type Hybrid struct {
	// Bound is the largest error in an element of the result, apart from its
	// rounding to float32. Zero means 1e-4, times the largest magnitude in the
	// ranks' data if that is below 1.
	Bound float64
	// Threshold is the number of elements from which a call is lossy. Zero
	// means 20,480, and 1 makes every call lossy that can be.
	Threshold int
	// Ratio is the compression that a Plan assumes, as it has no data. Zero means that no call is lossy there.
	Ratio float64
	// Observe, if set, is called on each rank after a lossy call, with the
	// bytes of all ranks' data before and after compression.
	Observe func(rawBytes, compressedBytes int)
}

func (a Hybrid) validate() error {
	if a.Bound != 0 && !codec.ValidBound(a.Bound) {
		return fmt.Errorf("the bound, %g, is not a positive number", a.Bound)
	}
	if a.Ratio != 0 && !(a.Ratio >= 0.01 && a.Ratio <= 1e15) {
		return fmt.Errorf("the ratio, %g, is not between 0.01 and 10¹⁵", a.Ratio)
	}
	if a.Threshold < 0 {
		return fmt.Errorf("the threshold, %d, is negative", a.Threshold)
	}
	return nil
}

func allreduceHybrid[T any](c *Comm, values []T, op Op[T], a Hybrid) {
	floats, isFloat32 := any(values).([]float32)
	_, isBlank := any(values).([]Blank)
	isLong := len(values) >= cmp.Or(a.Threshold, codec.DefaultThreshold)
	if isBlank && isLong && a.Ratio > 0 {
		gatherOperands(c, make([]Blank, int(math.Round(float64(len(values))/a.Ratio))))
		return
	}
	if !isFloat32 || op.lossy == 0 || !isLong {
		allreduceRecursiveDoubling(c, values, op)
		return
	}
	own, _ := codec.Encode(nil, floats, op.lossy.OperandBound(a.Bound, codec.Magnitude(floats), c.Size()))
	compressed, b := gatherOperands(c, own)
	a.Ratio = float64(4*len(floats)*c.Size()) / float64(len(compressed))
	c.noteAlgorithm(fnAllreduce, a)

	// A rank decodes its own block too, or its bits would differ from the others'.
	operands := make([][]byte, c.Size())
	for i := range operands {
		operands[i] = block(compressed, b, i)
	}
	if err := op.lossy.Apply(floats, operands); err != nil {
		c.self.misuse(fnAllreduce, "%w", err)
	}
	if a.Observe != nil {
		a.Observe(4*len(floats)*c.Size(), len(compressed))
	}
}

// gatherOperands returns every rank's, which differ in length.
func gatherOperands[T any](c *Comm, own []T) ([]T, blocks) {
	sizes := make([]int, c.Size())
	allgatherBruck(c, []int{len(own)}, sizes, evenBlocks(c.Size(), 1))
	b := countedBlocks(sizes)
	all := make([]T, b[c.Size()])
	allgatherBruck(c, own, all, b)
	return all, b
}
