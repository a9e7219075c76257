// Package decimal reads and writes the numbers of text formats.
package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"time"
)

// AppendSeconds appends a time as seconds with nine decimals.
func AppendSeconds(dst []byte, t time.Duration) []byte {
	if t < 0 {
		dst, t = append(dst, '-'), -t
	}
	dst = AppendInt(dst, int64(t/time.Second))
	fraction := uint64(t % time.Second)
	dst = append(dst, '.', '0'+byte(fraction/1e8))
	return binary.LittleEndian.AppendUint64(dst, eightDigits(fraction%1e8)|zeroDigits)
}

const zeroDigits = 0x3030303030303030

// AppendInt is strconv.AppendInt in base 10, in half the time for the numbers that graphs hold.
func AppendInt(dst []byte, n int64) []byte {
	if uint64(n) < 10 {
		return append(dst, '0'+byte(n))
	}
	if uint64(n) >= 1e8 {
		return strconv.AppendInt(dst, n, 10)
	}
	digits := eightDigits(uint64(n))
	zeros := bits.TrailingZeros64(digits) / 8
	dst = binary.LittleEndian.AppendUint64(dst, (digits|zeroDigits)>>(8*zeros))
	return dst[:len(dst)-zeros]
}

// eightDigits returns the digits of n, one a byte with the first lowest. It divides all the parts of a word at once.
func eightDigits(n uint64) uint64 {
	halves := n/10000 | n%10000<<32
	hundreds := halves * 10486 >> 20 & 0x0000007f0000007f
	pairs := hundreds | (halves-100*hundreds)<<16
	tens := pairs * 103 >> 10 & 0x000f000f000f000f
	return tens | (pairs-10*tens)<<8
}

// AppendFloat appends the shortest decimal that reads back as value. Whole nanoseconds take a quicker way.
func AppendFloat(dst []byte, value float64) []byte {
	nanoseconds := math.Round(value * 1e9)
	if math.Abs(value) >= 1e5 || nanoseconds/1e9 != value {
		return strconv.AppendFloat(dst, value, 'g', -1, 64)
	}
	dst = AppendSeconds(dst, time.Duration(nanoseconds))
	for dst[len(dst)-1] == '0' && dst[len(dst)-2] != '.' {
		dst = dst[:len(dst)-1]
	}
	return dst
}
