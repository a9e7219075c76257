//go:build !amd64 || purego

package column

func widen(rows []Row, lows, highs *Row) { widenPlainly(rows, lows, highs) }

func store(data []byte, rows []Row, field int, base int64, width int) {
	storePlainly(data, rows, field, base, width)
}

func boundsOf(values *Run) (low, high int64) { return boundsPlainly(values) }

func narrow(data []byte, values *Run, base int64, width int) {
	narrowPlainly(data, values, base, width)
}

func unpack(values []int64, data []byte, base int64, width int) {
	unpackPlainly(values, data, base, width)
}
