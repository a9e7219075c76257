package table

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

// LongString is below the 16,384 bytes that some versions of Graphviz accept in a string.
const LongString = 16000

// entity matches what Graphviz would replace in a label.
var entity = regexp.MustCompile(`&(#?\w+;)`)

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// EscapeDOT appends text so that a DOT label shows it, with its control characters spelled out.
func EscapeDOT(dst []byte, text string) []byte {
	return append(dst, entity.ReplaceAllString(dotEscapes.Replace(words.Plain(text)), "&amp;$1")...)
}

// SplitDOT cuts a long escaped string into pieces joined by "+", never within an escape or a character.
func SplitDOT(escaped []byte) (split []byte) {
	for piece := 0; len(escaped) > 0; {
		_, size := utf8.DecodeRune(escaped)
		if escaped[0] == '\\' {
			size = 2
		}
		piece += size
		if piece > LongString {
			split, piece = append(split, `" + "`...), size
		}
		split, escaped = append(split, escaped[:size]...), escaped[size:]
	}
	return split
}
