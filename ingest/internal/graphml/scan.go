package graphml

// pattern is pieces of fixed text with a value between each two.
type pattern struct {
	pieces []piece
	// text has the pieces, each from a multiple of vectorSize and padded to the next.
	text []byte
}

// piece is fixed text, and the byte that ends the value after it. The vector code knows this layout.
type piece struct{ start, length, closer uint32 }

// extent is where a value lies in the text. For the last piece, it is empty and at the element's end.
type extent struct{ start, end uint32 }

const (
	noValue    = 0
	vectorSize = 32
)

func (t *pattern) add(fixed []byte, closer byte) {
	t.pieces = append(t.pieces, piece{uint32(len(t.text)), uint32(len(fixed)), uint32(closer)})
	t.text = append(append(t.text, fixed...), make([]byte, vectorSize-len(fixed)%vectorSize)...)
}

// scan finds the elements from text[at] on that fit the pattern, as many as
// found has room for at one extent a piece, and returns their number.
func (t *pattern) scan(text []byte, at int, found []extent) int {
	count, width := t.scanVectors(text, at, found), len(t.pieces)
	if count > 0 {
		at = int(found[count*width-1].end)
	}
	return count + t.scanBytes(text, at, found[count*width:])
}

// scanBytes is scan in plain Go. It also does the end of a text, where no whole vector can be loaded.
func (t *pattern) scanBytes(text []byte, at int, found []extent) (count int) {
	for ; len(found) >= len(t.pieces); count, found = count+1, found[len(t.pieces):] {
		for i, p := range t.pieces {
			start := at + int(p.length)
			if start > len(text) || string(text[at:start]) != string(t.text[p.start:p.start+p.length]) {
				return count
			}
			at = start
			if p.closer != noValue {
				at = plainEnd(text, start, byte(p.closer))
			}
			found[i] = extent{uint32(start), uint32(at)}
		}
	}
	return count
}

// plainEnd returns where a value meets its closer, or anything that the tokenizer must deal with.
func plainEnd(text []byte, at int, closer byte) int {
	for ; at < len(text); at++ {
		if c := text[at]; c == closer || c == '<' || c == '&' || c < ' ' && c != '\n' && c != '\t' {
			break
		}
	}
	return at
}
