package export

import "unicode/utf8"

// escaper returns a function that appends plain text as it is, and leaves any other to escape.
func escaper(escape func(dst []byte, text string) []byte) func([]byte, string) []byte {
	return func(dst []byte, text string) []byte {
		var found byte
		for i := range len(text) {
			found |= byteClass[text[i]]
		}
		if found&special != 0 || found&notASCII != 0 && !utf8.ValidString(text) {
			return escape(dst, text)
		}
		return append(dst, text...)
	}
}

const (
	special = 1 << iota
	notASCII
)

var byteClass = func() (class [256]byte) {
	for c := range class {
		switch {
		case c < ' ', c == '"', c == '&', c == '<', c == '>', c == '\\', c == 0xef: // 0xef starts the characters that XML forbids
			class[c] = special
		case c >= utf8.RuneSelf:
			class[c] = notASCII
		}
	}
	return class
}()
