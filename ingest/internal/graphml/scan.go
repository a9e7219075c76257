package graphml

import "github.com/tracecomp/tracecomp/internal/text/decimal"

// pattern is pieces of fixed text with a value between each two.
type pattern struct{ pieces []piece }

// piece is fixed text, and how to read the value after it. The vector code knows this layout.
type piece struct {
	// mask has ones for the bytes of text that count.
	text, mask [pieceRoom]byte
	length     int
	// closer is the byte that ends the value.
	closer  byte
	reading reading
	// The vector code notes here the length that the value last had. It expects that again, and so need not wait to find it.
	_ uint32
}

// reading says what a scan makes of a value. One that is not spelled as its reading needs becomes an extent.
type reading uint8

const (
	asExtent  reading = iota
	asWhole           // up to 8 digits, without a leading zero
	asSeconds         // such a number below a million, perhaps with a point and up to 9 digits; it gives nanoseconds
	asNothing         // the fixed text goes on in the next piece
	asEnd             // no value follows the last piece, which gives the element's end
)

// found has a piece's value in each of some elements: a number, or if it is negative an extent.
// For the last piece, the low half is the element's end. The high half counts the newlines in all values so far.
type found [scanElements]int64

const (
	pieceRoom = 64
	// scanElements and their values stay in the first-level cache.
	scanElements = 64
)

func extent(start, end int) int64 { return ^(int64(start)<<32 | int64(end)) }

// halves returns those of a value that is not negative.
func halves(value int64) (high, low int) { return int(value >> 32), int(uint32(value)) }

func (t *pattern) add(fixed []byte, closer byte, how reading) {
	for ; len(fixed) > pieceRoom; fixed = fixed[pieceRoom:] {
		t.add(fixed[:pieceRoom], 0, asNothing)
	}
	p := piece{length: len(fixed), closer: closer, reading: how}
	for i, c := range fixed {
		p.text[i], p.mask[i] = c, 0xff
	}
	t.pieces = append(t.pieces, p)
}

// scan finds up to scanElements elements from text[at] on that fit the pattern, and returns their number.
func (t *pattern) scan(text []byte, at int, values []found) int {
	return t.scanBytes(text, at, values, t.scanVectors(text, at, values))
}

// scanBytes is scan in plain Go, after some elements. It also does the end of a text, where no whole vector can be loaded.
func (t *pattern) scanBytes(text []byte, at int, values []found, count int) int {
	lines := 0
	if count > 0 {
		lines, at = halves(values[len(t.pieces)-1][count-1])
	}
	for ; count < scanElements; count++ {
		for i := range t.pieces {
			p := &t.pieces[i]
			start := at + p.length
			if start > len(text) || string(text[at:start]) != string(p.text[:p.length]) {
				return count
			}
			if at = start; p.reading >= asNothing {
				values[i][count] = int64(lines)<<32 | int64(at)
				continue
			}
			for ; at < len(text) && text[at] != p.closer && isPlain(text[at]); at++ {
				if text[at] == '\n' {
					lines++
				}
			}
			values[i][count] = p.read(text, start, at)
		}
	}
	return count
}

// isPlain reports whether a byte of a value is none that the tokenizer must deal with.
func isPlain(c byte) bool { return c != '<' && c != '&' && (c >= ' ' || c == '\n' || c == '\t') }

func (p *piece) read(text []byte, start, end int) int64 {
	const wholeDigits, secondsDigits, decimals = 8, 6, 9
	if p.reading == asExtent {
		return extent(start, end)
	}
	number, point := decimal.Digits(text[:end], start)
	switch digits := point - start; {
	case digits == 0 || digits > wholeDigits || digits > 1 && text[start] == '0':
	case p.reading == asWhole && point == end:
		return number
	case p.reading == asWhole || digits > secondsDigits:
	case point == end:
		return number * 1e9
	case text[point] == '.' && end-point-1 <= decimals:
		if fraction, last := decimal.Digits(text[:end], point+1); last == end {
			return number*1e9 + fraction*decimal.Pow10[decimals-(end-point-1)]
		}
	}
	return extent(start, end)
}
