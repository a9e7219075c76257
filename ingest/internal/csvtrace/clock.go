package csvtrace

import (
	"encoding/binary"
	"time"

	"github.com/tracecomp/tracecomp/internal/decimal"
)

// clock reads a column of times, whose first digits seldom change.
type clock struct {
	head   uint64        // the last time's text without its last eight digits
	length int           // of that time's text; zero if it was not of the usual form
	base   time.Duration // that time without those digits
}

// read is plainSeconds.
func (c *clock) read(text []byte, at int) (time.Duration, int) {
	if end := at + c.length; c.length > 0 && end <= len(text) && headOf(text, at, c.length) == c.head {
		if low, ok := decimal.Value(decimal.Word(text, end, decimal.WordSize)); ok {
			return c.base + time.Duration(low), end
		}
	}
	t, end := plainSeconds(text, at)
	c.length = 0
	if end-at > 10 && end-at <= 2*decimal.WordSize && text[end-10] == '.' {
		c.head, c.length, c.base = headOf(text, at, end-at), end-at, t-t%1e8
	}
	return t, end
}

func headOf(text []byte, at, length int) uint64 {
	return binary.LittleEndian.Uint64(text[at:]) << (uint(8*(2*decimal.WordSize-length)) & 63)
}
