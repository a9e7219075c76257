//go:build !purego

package column

import "golang.org/x/sys/cpu"

// The assembly is written for rows and runs of these lengths.
var (
	_ [16]int64  = Row{}
	_ [256]int64 = Run{}
)

// atOnce is the number of values in a vector.
const atOnce = 4

// narrowing and unpacking have, by width, the shuffles between two words and their low bytes.
var narrowing, unpacking = func() (narrowing, unpacking [wordBytes + 1][2 * wordBytes]byte) {
	const zero = 0x80
	for width := range narrowing {
		for i := range 2 * wordBytes {
			word, place := i/wordBytes, i%wordBytes
			if unpacking[width][i] = zero; place < width {
				narrowing[width][word*width+place], unpacking[width][i] = byte(i), byte(word*width+place)
			}
		}
	}
	return narrowing, unpacking
}()

func widen(rows []Row, lows, highs *Row) {
	if cpu.X86.HasAVX2 {
		widenAVX2(rows, lows, highs)
	} else {
		widenPlainly(rows, lows, highs)
	}
}

func store(data []byte, rows []Row, field int, base int64, width int) {
	done := len(rows) - len(rows)%atOnce
	if done > 0 {
		_ = data[(done-1)*width+wordBytes-1]
		storeUnrolled(&data[0], &rows[0][field], done/atOnce, base, width)
	}
	storePlainly(data[done*width:], rows[done:], field, base, width)
}

func boundsOf(values *Run) (low, high int64) {
	if !cpu.X86.HasAVX2 {
		return boundsPlainly(values)
	}
	var lows, highs [atOnce]int64
	boundsAVX2(values, &lows, &highs)
	return min(lows[0], lows[1], lows[2], lows[3]), max(highs[0], highs[1], highs[2], highs[3])
}

func narrow(data []byte, values *Run, base int64, width int) {
	if !cpu.X86.HasAVX2 {
		narrowPlainly(data, values, base, width)
		return
	}
	_ = data[len(values)*width+padding-1]
	narrowAVX2(&data[0], values, base, width, &narrowing[width])
}

func unpack(values []int64, data []byte, base int64, width int) {
	done := len(values) - len(values)%atOnce
	if done == 0 || !cpu.X86.HasAVX2 {
		unpackPlainly(values, data, base, width)
		return
	}
	_ = data[done*width+padding-1]
	unpackAVX2(values[:done], &data[0], base, width, &unpacking[width])
	unpackPlainly(values[done:], data[done*width:], base, width)
}

//go:noescape
func widenAVX2(rows []Row, lows, highs *Row)

//go:noescape
func storeUnrolled(data *byte, value *int64, fours int, base int64, width int)

//go:noescape
func boundsAVX2(values *Run, lows, highs *[atOnce]int64)

//go:noescape
func narrowAVX2(data *byte, values *Run, base int64, width int, shuffle *[2 * wordBytes]byte)

//go:noescape
func unpackAVX2(values []int64, data *byte, base int64, width int, shuffle *[2 * wordBytes]byte)
