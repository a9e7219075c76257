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
	return binary.LittleEndian.AppendUint64(dst, eightDigits(uint32(fraction%1e8))|zeroDigits)
}

const zeroDigits = 0x3030303030303030

// AppendInt is strconv.AppendInt in base 10, in half the time for the numbers that graphs hold.
func AppendInt(dst []byte, n int64) []byte {
	if uint64(n) >= WordLimit {
		return strconv.AppendInt(dst, n, 10)
	}
	word, length := WordOf(uint32(n))
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+int(length)]
}

// WordLimit is the least number that does not fit a word.
const WordLimit = 1e8

// WordOf returns the digits of a number below WordLimit, with the first in the lowest byte, and how many they are.
func WordOf(n uint32) (word uint64, length uint8) {
	digits := eightDigits(n)
	zeros := bits.TrailingZeros64(digits|1<<56) & 56
	return (digits | zeroDigits) >> zeros, uint8(8 - zeros/8)
}

// eightDigits returns the digits of n, one a byte with the first lowest.
func eightDigits(n uint32) uint64 {
	return uint64(fourDigits[n/10000]) | uint64(fourDigits[n%10000])<<32
}

var fourDigits = func() (table [10000]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()

// AppendFloat appends the shortest decimal that reads back as value. Whole nanoseconds have no exponent.
func AppendFloat(dst []byte, value float64) []byte {
	nanoseconds := math.Round(value * 1e9)
	if math.Abs(value) >= 1e5 || nanoseconds/1e9 != value {
		return strconv.AppendFloat(dst, value, 'g', -1, 64)
	}
	return AppendShortSeconds(dst, time.Duration(nanoseconds))
}

// AppendShortSeconds is AppendFloat for the seconds of a time.
func AppendShortSeconds(dst []byte, t time.Duration) []byte {
	if t.Abs() >= 1e5*time.Second {
		return strconv.AppendFloat(dst, float64(t)/1e9, 'g', -1, 64)
	}
	dst = AppendSeconds(dst, t)
	zeros := bits.LeadingZeros64(binary.LittleEndian.Uint64(dst[len(dst)-WordSize:])^zeroDigits) / 8
	return dst[:len(dst)-zeros]
}
