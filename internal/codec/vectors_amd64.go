package codec

import "golang.org/x/sys/cpu"

// Each function here does what it can of a loop in whole vectors, with the
// bits that the loop would give, and returns how many elements that was.

var useVectors = cpu.X86.HasAVX2

//go:noescape
func thinVectors(to, from []float32) int

// quantiseVectors stops before a vector with a value that it cannot code.
//
//go:noescape
func quantiseVectors(next, known, source []float32, codes []uint32, q *quantiser) int

//go:noescape
func reconstructVectors(next, known []float32, codes []uint32, q *quantiser) int

//go:noescape
func takePlaneVectors(plane []byte, codes []uint32, shift int) (done int, used uint32)

//go:noescape
func addPlaneVectors(codes []uint32, plane []byte, shift int) int
