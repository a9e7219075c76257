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
	switch {
	case uint64(n) < 10:
		return append(dst, '0'+byte(n))
	case uint64(n) >= 1e8:
		return strconv.AppendInt(dst, n, 10)
	}
	digits := eightDigits(uint64(n))
	zeros := bits.TrailingZeros64(digits) & 56
	dst = binary.LittleEndian.AppendUint64(dst, (digits|zeroDigits)>>zeros)
	return dst[:len(dst)-zeros/8]
}

// eightDigits returns the digits of n, one a byte with the first lowest.
func eightDigits(n uint64) uint64 {
	high := uint32(n) / 10000
	return uint64(fourDigits[high]) | uint64(fourDigits[uint32(n)-high*10000])<<32
}

var fourDigits = func() (table [10000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()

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
