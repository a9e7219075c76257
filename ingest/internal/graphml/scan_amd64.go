//go:build !purego

package graphml

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// The assembly is written for these sizes.
var (
	_ [64]int64 = found{}
	_ [144]byte = [unsafe.Sizeof(piece{})]byte{}
)

// leastOf has, by a number's digits, the least value that it has without a leading zero. No value fits no digits.
var leastOf = [9]int64{math.MaxInt64, 0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// scanVectors is scanBytes, but may stop sooner.
func (t *pattern) scanVectors(text []byte, at int, values []found) int {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 || !cpu.X86.HasBMI1 {
		return 0
	}
	return scanAVX2(text, at, t.pieces, values[:len(t.pieces)], &leastOf)
}

//go:noescape
func scanAVX2(text []byte, at int, pieces []piece, values []found, leastOf *[9]int64) (count int)
