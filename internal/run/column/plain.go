package column

import (
	"encoding/binary"
	"slices"
)

// Each of these loops has a twin for the processor's vectors, whose name lacks the "Plainly".

// widenPlainly lowers lows and raises highs until they hold all the rows.
func widenPlainly(rows []Row, lows, highs *Row) {
	for f := range Fields {
		low, high := lows[f], highs[f]
		for i := range rows {
			low, high = min(low, rows[i][f]), max(high, rows[i][f])
		}
		lows[f], highs[f] = low, high
	}
}

// storePlainly packs one field of some rows. Each store overwrites the spare bytes of the one before.
func storePlainly(data []byte, rows []Row, field int, base int64, width int) {
	for i := range rows {
		binary.LittleEndian.PutUint64(data[i*width:], uint64(rows[i][field]-base))
	}
}

func boundsPlainly(values *Run) (low, high int64) {
	return slices.Min(values[:]), slices.Max(values[:])
}

// narrowPlainly packs the values of a column.
func narrowPlainly(data []byte, values *Run, base int64, width int) {
	for i, value := range values {
		binary.LittleEndian.PutUint64(data[i*width:], uint64(value-base))
	}
}

// unpackPlainly is the reverse of narrowPlainly.
func unpackPlainly(values []int64, data []byte, base int64, width int) {
	for i := range values {
		values[i] = base + int64(binary.LittleEndian.Uint64(data[i*width:])&masks[width])
	}
}
