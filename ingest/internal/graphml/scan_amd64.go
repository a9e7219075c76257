//go:build !purego

package graphml

import "golang.org/x/sys/cpu"

// scanVectors is scanBytes, but may stop sooner.
func (t *pattern) scanVectors(text []byte, at int, found []extent) int {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 || !cpu.X86.HasBMI1 {
		return 0
	}
	return scanAVX2(text, at, t.pieces, t.text, found)
}

//go:noescape
func scanAVX2(text []byte, at int, pieces []piece, fixed []byte, found []extent) (count int)
