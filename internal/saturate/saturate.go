// Package saturate adds and multiplies sizes without overflow.
package saturate

import "math"

// Add returns the sum of two sizes, which are not negative, or the largest int64 if that is less.
func Add(a, b int64) int64 { return int64(min(uint64(a)+uint64(b), math.MaxInt64)) }

// Times returns a size multiplied by a count above 0, or the largest int64 if that is less.
func Times(size int64, count int) int64 {
	if size > math.MaxInt64/int64(count) {
		return math.MaxInt64
	}
	return size * int64(count)
}
