package decimal

import "encoding/binary"

// The functions here read eight digits at a time, and are small enough to be inlined.

// WordSize is the number of digits in a word.
const WordSize = 8

// Word returns the last length bytes of text[:end] for Value. The length is from 1 to WordSize, and end is at least WordSize.
func Word(text []byte, end, length int) uint64 {
	return (binary.LittleEndian.Uint64(text[end-WordSize:end]) ^ zeroDigits) & (^uint64(0) << (uint(64-8*length) & 63))
}

// Value returns the number in a word, and whether that is all digits.
func Value(word uint64) (int64, bool) {
	pairs := word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	fours := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(fours * (10000<<32 + 1) >> 32), (word+0x7676767676767676|word)&0x8080808080808080 == 0
}

// PlainFloat reads text[start:end] as strconv.ParseFloat does, if that is up to 15 digits with a point among them.
func PlainFloat(text []byte, start, end int) (float64, bool) {
	// Up to this many digits, both operands of the division are exact, and so it rounds correctly.
	const exactDigits = 15
	value, point := Digits(text, start)
	decimals := end - point - 1
	if point == start || decimals < 1 || text[point] != '.' || end-start-1 > exactDigits || start < WordSize {
		return 0, false
	}
	low, ok := Value(Word(text, end, min(decimals, WordSize)))
	value = value*Pow10[decimals] + low
	if decimals > WordSize {
		high, okHigh := Value(Word(text, end-WordSize, decimals-WordSize))
		value, ok = value+high*1e8, ok && okHigh
	}
	return float64(value) / float64(Pow10[decimals]), ok
}
