//go:build !purego

package column

import "golang.org/x/sys/cpu"

func widen(rows []Row, lows, highs *Row) {
	if cpu.X86.HasAVX2 {
		widenAVX2(rows, lows, highs)
	} else {
		widenPlainly(rows, lows, highs)
	}
}

// The vector code knows the size of a row.
var _ [13]int64 = Row{}

//go:noescape
func widenAVX2(rows []Row, lows, highs *Row)
