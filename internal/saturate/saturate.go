// Package saturate adds sizes without overflow.
package saturate

import "math"

// Add returns the sum of two sizes, which are not negative, or the largest int64 if that is less.
func Add(a, b int64) int64 { return int64(min(uint64(a)+uint64(b), math.MaxInt64)) }
