//go:build !amd64 || purego

package column

func widen(rows []Row, lows, highs *Row) { widenPlainly(rows, lows, highs) }
