package graphml

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// errIncomplete means that the text ends inside a token or element, and more may follow.
var errIncomplete = errors.New("incomplete")

type tokenKind uint8

const (
	startTag tokenKind = iota
	endTag
	characters
	cdata
	comment // a comment or processing instruction
)

// span is a stretch of the text.
type span struct{ start, end int }

type attributeSpan struct{ name, value span }

// tokenizer cuts XML content into tokens, without copying.
type tokenizer struct {
	text []byte
	at   int

	kind        tokenKind
	content     span // a tag's name, or characters
	attributes  []attributeSpan
	selfClosing bool
}

func (t *tokenizer) bytes(s span) []byte { return t.text[s.start:s.end] }

// localName returns a name without its namespace prefix.
func (t *tokenizer) localName(s span) string {
	name := t.bytes(s)
	return view(name[bytes.IndexByte(name, ':')+1:])
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func (t *tokenizer) skipSpace() {
	for t.at < len(t.text) && isSpace(t.text[t.at]) {
		t.at++
	}
}

// next reads one token.
func (t *tokenizer) next() error {
	rest := t.text[t.at:]
	switch {
	case len(rest) < 2:
		return errIncomplete
	case rest[0] != '<':
		t.kind = characters
		return t.until(0, "<", 0)
	case rest[1] == '?':
		t.kind = comment
		return t.until(len("<?"), "?>", len("?>"))
	case bytes.HasPrefix(rest, []byte("<!--")):
		t.kind = comment
		return t.until(len("<!--"), "-->", len("-->"))
	case bytes.HasPrefix(rest, []byte("<![CDATA[")):
		t.kind = cdata
		return t.until(len("<![CDATA["), "]]>", len("]]>"))
	case rest[1] == '!' && len(rest) < len("<![CDATA["):
		return errIncomplete
	}
	return t.tag()
}

func (t *tokenizer) until(opening int, closing string, skipped int) error {
	start := t.at + opening
	length := bytes.Index(t.text[start:], []byte(closing))
	if length < 0 {
		return errIncomplete
	}
	t.content, t.at = span{start, start + length}, start+length+skipped
	return nil
}

func (t *tokenizer) tag() (err error) {
	t.kind, t.attributes, t.selfClosing = startTag, t.attributes[:0], false
	t.at++
	if t.text[t.at] == '/' {
		t.kind = endTag
		t.at++
	}
	if t.content, err = t.readName(); err != nil {
		return err
	}
	for {
		t.skipSpace()
		switch rest := t.text[t.at:]; {
		case len(rest) == 0 || len(rest) == 1 && rest[0] == '/':
			return errIncomplete
		case rest[0] == '>':
			t.at++
			return nil
		case t.kind == endTag:
			return t.unexpected("the > of an end tag")
		case rest[0] == '/' && rest[1] == '>':
			t.at, t.selfClosing = t.at+2, true
			return nil
		}
		if err := t.attribute(); err != nil {
			return err
		}
	}
}

func (t *tokenizer) attribute() error {
	name, err := t.readName()
	if err != nil {
		return err
	}
	t.skipSpace()
	if t.at == len(t.text) || t.text[t.at] != '=' {
		return t.unexpected("the = of an attribute")
	}
	t.at++
	t.skipSpace()
	if t.at == len(t.text) || t.text[t.at] != '"' && t.text[t.at] != '\'' {
		return t.unexpected("a quoted value")
	}
	quote, start := t.text[t.at], t.at+1
	for t.at++; t.at < len(t.text) && t.text[t.at] != quote && t.text[t.at] != '<'; t.at++ {
	}
	if t.at == len(t.text) || t.text[t.at] != quote {
		return t.unexpected("a closing quote")
	}
	t.attributes = append(t.attributes, attributeSpan{name, span{start, t.at}})
	t.at++
	return nil
}

func (t *tokenizer) readName() (span, error) {
	start := t.at
	for t.at < len(t.text) && isNameByte(t.text[t.at]) {
		t.at++
	}
	if t.at == start || t.at == len(t.text) {
		return span{}, t.unexpected("a name")
	}
	return span{start, t.at}, nil
}

func isNameByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == ':' || c == '.' || c == '-' || c >= utf8.RuneSelf
}

func (t *tokenizer) unexpected(wanted string) error {
	if t.at == len(t.text) {
		return errIncomplete
	}
	return fmt.Errorf("broken XML: %q stands where %s belongs", t.text[t.at:t.at+1], wanted)
}

// appendText appends characters with line ends made LF and, unless they are literal, entities replaced.
func appendText(dst, text []byte, literal bool) ([]byte, error) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\r' && i+1 < len(text) && text[i+1] == '\n':
		case c == '\r':
			dst = append(dst, '\n')
		case c < ' ' && !isSpace(c):
			return dst, fmt.Errorf("broken XML: it holds the control character %q", c)
		case c != '&' || literal:
			dst = append(dst, c)
		default:
			name, _, closed := bytes.Cut(text[i+1:], []byte{';'})
			r, known := entity(view(name))
			if !closed || !known {
				return dst, fmt.Errorf("broken XML: %.12q is no entity; write & as &amp;", text[i:])
			}
			dst, i = utf8.AppendRune(dst, r), i+len(name)+1
		}
	}
	return dst, nil
}

var entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

func entity(name string) (rune, bool) {
	if len(name) < 2 || name[0] != '#' {
		r, known := entities[name]
		return r, known
	}
	digits, base := name[1:], 10
	if name[1] == 'x' {
		digits, base = name[2:], 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	return rune(code), err == nil && code != 0 && utf8.ValidRune(rune(code))
}
