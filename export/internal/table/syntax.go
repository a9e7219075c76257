package table

import (
	"encoding/binary"
	"iter"
	"strconv"
	"strings"
)

// Syntax is how a format spells the attributes. It is worked out once, so a row is written with no look-up.
type Syntax struct {
	before [AttributeCount]Literal
	after  [AttributeCount]struct {
		word   uint64
		length int
	}
	// escape appends text as it may stand in a string.
	escape func(dst []byte, text string) []byte
	// Split, if set, rewrites the escaped string at text[start:], which is longer than LongString.
	Split func(text []byte, start int) []byte
}

// NewSyntax returns the syntax that puts each value between the two strings that around returns. The second has at most 8 bytes.
func NewSyntax(around func(Attribute) (before, after string), escape func(dst []byte, text string) []byte) *Syntax {
	s := &Syntax{escape: escape}
	for a := range AttributeCount {
		before, after := around(a)
		s.before[a] = NewLiteral(before)
		s.after[a].word, s.after[a].length = binary.LittleEndian.Uint64(append([]byte(after), make([]byte, 8)...)), len(after)
	}
	return s
}

// Literal is a short text. It is copied with its padding, which takes no call.
type Literal struct {
	bytes  [literalRoom]byte
	length uint8
}

const literalRoom = 32

// NewLiteral takes at most 32 bytes.
func NewLiteral(text string) (l Literal) {
	l.length = uint8(copy(l.bytes[:len(text)], text))
	return l
}

// values is the syntax that Values takes apart again.
var values = NewSyntax(func(a Attribute) (string, string) { return string([]byte{byte(a) + ' '}), "\n" }, strconv.AppendQuote)

// Values yields the attributes that a node has, as every format spells them but without quotes and escapes.
// The row must serve nothing else.
func (t *Table) Values(row *Row, id int) iter.Seq2[Attribute, string] {
	return func(yield func(Attribute, string) bool) {
		row.Syntax, row.Text = values, row.Text[:0]
		t.AddNode(row, id)
		for line := range strings.Lines(string(row.Text)) {
			value := line[1 : len(line)-1]
			if strings.HasPrefix(value, `"`) {
				value, _ = strconv.Unquote(value)
			}
			if !yield(Attribute(line[0]-' '), value) {
				return
			}
		}
	}
}
