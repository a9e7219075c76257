//go:build !purego

package column

import "golang.org/x/sys/cpu"

// The assembly is written for rows of this many fields.
var _ [16]int64 = Row{}

// widenFast is widen for as many of the first rows as it returns.
func widenFast(rows []Row, lows, highs *Row) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	widenAVX2(rows, lows, highs)
	return len(rows)
}

// storeFast is store for as many of the first rows as it returns.
func storeFast(data []byte, rows []Row, field int, base int64, width int) int {
	const atOnce = 4
	count := len(rows) - len(rows)%atOnce
	if count > 0 {
		_ = data[(count-1)*width+loadBytes-1]
		storeUnrolled(&data[0], &rows[0][field], count/atOnce, base, width)
	}
	return count
}

//go:noescape
func widenAVX2(rows []Row, lows, highs *Row)

//go:noescape
func storeUnrolled(data *byte, value *int64, fours int, base int64, width int)
