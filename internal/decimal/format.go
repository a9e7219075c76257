// Package decimal reads and writes the numbers of text formats.
package decimal

import (
	"strconv"
	"time"
)

// AppendSeconds appends a time as seconds with nine decimals.
func AppendSeconds(dst []byte, t time.Duration) []byte {
	if t < 0 {
		dst, t = append(dst, '-'), -t
	}
	dst = strconv.AppendInt(dst, int64(t/time.Second), 10)
	point := len(dst)
	dst = strconv.AppendInt(dst, int64(time.Second+t%time.Second), 10)
	dst[point] = '.' // over the leading 1 that kept the zeros
	return dst
}
