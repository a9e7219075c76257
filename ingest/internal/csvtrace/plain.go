package csvtrace

import (
	"time"

	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/trace"
)

// isNameByte holds the bytes that a name may have on the fast path.
var isNameByte = func() (table [256]bool) {
	for b := '!'; b <= '~'; b++ {
		table[b] = true
	}
	for _, b := range `,;|"#` {
		table[b] = false
	}
	return table
}()

// plainRow reads a row as programs write it, in one pass over its bytes, and
// returns its length with the newline. At any surprise it returns zero, and
// leaves the row to generalRow, which gives the same result where both have one.
func (f *file) plainRow(text []byte, r *row) int {
	at, last := 0, len(f.columns)-1
	f.rowCache.cells = f.rowCache.cells[:0]
	for i, c := range f.columns {
		start := at
		switch c {
		case colRank, colPeer, colTag, colBytes, colRequest, colCall, colThread, colRepeat, colCapacity, colOffset:
			var n int64
			n, at = decimal.Digits(text, at)
			if at-start > decimal.MaxDigits {
				return 0
			}
			if at > start {
				r.setNumber(c, n)
			}
		case colStart:
			r.Start, at = plainSeconds(text, at)
		case colEnd:
			r.End, at = plainSeconds(text, at)
		default:
			for at < len(text) && (isNameByte[text[at]] || (c == colArguments || c == colEntered) && isInnerSpace(text, start, at)) {
				at++
			}
			if at > start && !f.plainName(c, view(text[start:at]), r) {
				return 0
			}
		}
		if at > start {
			r.filled |= 1 << c
			if varyingColumns.has(c) {
				f.rowCache.cells = append(f.rowCache.cells, cell{c, start, at})
			}
		}
		want := f.separator
		if i == last {
			want = f.newline
			if at < len(text) && text[at] == '\r' && want == '\n' {
				at++
			}
		}
		if at >= len(text) || text[at] != want {
			return 0
		}
		at++
	}
	r.filled &^= 1 << ignored
	if r.Called == nil || f.present.has(colRank) && !r.filled.has(colRank) {
		return 0
	}
	f.rowCache.remember(text[:at], r)
	return at
}

// isInnerSpace reports whether a cell has a space between two words at some place.
func isInnerSpace(text []byte, start, at int) bool {
	return text[at] == ' ' && at > start && at+1 < len(text) && isNameByte[text[at+1]]
}

func (f *file) plainName(c column, text string, r *row) bool {
	switch c {
	case ignored:
		return true
	case colFunction:
		f.setName(c, text, r)
		return r.Called.Class != trace.ClassUnknown
	case colComm, colSite, colArguments, colEntered:
		f.setName(c, text, r)
		return !isPlaceholder(c, text)
	case colKind:
		for r.Kind = trace.Local; r.Kind <= trace.Collective; r.Kind++ {
			if r.Kind.String() == text {
				return true
			}
		}
		return false
	default:
		return f.parseCell(c, text, r) == nil
	}
}

// plainSeconds reads up to nine digits on each side of a point. It stops before anything else.
func plainSeconds(text []byte, at int) (t time.Duration, end int) {
	const most = 9
	whole, point := decimal.Digits(text, at)
	if point == at || point-at > most {
		return 0, at
	}
	t = time.Duration(whole) * time.Second
	if point == len(text) || text[point] != '.' {
		return t, point
	}
	end = point + 1 + most
	if end <= len(text) {
		// The caller refuses a further digit.
		if rest, ok := decimal.Value(decimal.Word(text, end, most-1)); ok && text[point+1]-'0' <= 9 {
			return t + time.Duration(int64(text[point+1]-'0')*1e8+rest), end
		}
	}
	fraction, end := decimal.Digits(text, point+1)
	if end-point-1 > most {
		return 0, at
	}
	return t + time.Duration(fraction*decimal.Pow10[most-(end-point-1)]), end
}
