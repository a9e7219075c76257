package decimal

import "encoding/binary"

// The functions here read eight digits at a time, as one word. They report
// false for anything unusual, which includes the last bytes of a text.

const wordSize = 8

// Short reads text[start:end], if that is one to eight digits.
func Short(text []byte, start, end int) (int64, bool) {
	if uint(end-start-1) >= wordSize || start+wordSize > len(text) {
		return 0, false
	}
	digits := (binary.LittleEndian.Uint64(text[start:]) ^ zeroDigits) << (8 * uint(wordSize-(end-start)) & 63)
	return valueOf(digits), notDigits(digits) == 0
}

// notDigits has a high bit in the first byte that is above 9, and none before it.
func notDigits(word uint64) uint64 { return (word + 0x7676767676767676 | word) & 0x8080808080808080 }

// valueOf undoes eightDigits.
func valueOf(digits uint64) int64 {
	pairs := digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	fours := pairs * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int64(fours * (10000<<32 + 1) >> 32)
}

// PlainFloat reads text[start:end] as strconv.ParseFloat does, if that is up to 15 digits with a point among them.
func PlainFloat(text []byte, start, end int) (float64, bool) {
	// Up to this many digits, both operands of the division are exact, and so it rounds correctly.
	const exactDigits = 15
	value, point := Digits(text, start)
	if point == start || point+1 >= end || text[point] != '.' || end-start-1 > exactDigits {
		return 0, false
	}
	for at := point + 1; at < end; at += wordSize {
		length := min(end-at, wordSize)
		part, ok := Short(text, at, at+length)
		if value = value*Pow10[length] + part; !ok {
			return 0, false
		}
	}
	return float64(value) / float64(Pow10[end-point-1]), true
}

// Nanoseconds reads the nine digits at text[at:].
func Nanoseconds(text []byte, at int) (int64, bool) {
	if at+wordSize >= len(text) {
		return 0, false
	}
	digits, last := binary.LittleEndian.Uint64(text[at:])^zeroDigits, text[at+wordSize]-'0'
	return valueOf(digits)*10 + int64(last), notDigits(digits) == 0 && last <= 9
}
