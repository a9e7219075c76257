package csvtrace

import "bytes"

// splitter cuts a record into cells, as encoding/csv does but with blanks
// allowed around them, and without allocating.
type splitter struct {
	cells    [][]byte
	unquoted []byte
}

// split returns the cells, which are valid until the next call, and false if a quote is left open.
func (s *splitter) split(record []byte, separator byte) (cells [][]byte, closed bool) {
	s.cells = s.cells[:0]
	if cap(s.unquoted) < len(record) {
		s.unquoted = make([]byte, 0, 2*len(record))
	}
	s.unquoted = s.unquoted[:0]
	for more := true; more; {
		start := len(s.unquoted)
		rest, quoted := bytes.CutPrefix(bytes.TrimLeft(record, " "), []byte{'"'})
		if quoted {
			record, closed = s.unquote(rest)
			if !closed {
				return s.cells, false
			}
		}
		var cell []byte
		cell, record, more = bytes.Cut(record, []byte{separator})
		cell = bytes.TrimSpace(cell)
		if quoted {
			s.unquoted = append(s.unquoted, cell...)
			cell = s.unquoted[start:]
		}
		s.cells = append(s.cells, cell)
	}
	return s.cells, true
}

// unquote copies a cell up to its closing quote, and returns what follows.
func (s *splitter) unquote(text []byte) (rest []byte, closed bool) {
	for i := 0; i < len(text); i++ {
		next := byte(0)
		if i+1 < len(text) {
			next = text[i+1]
		}
		switch {
		case text[i] == '"' && next != '"':
			return text[i+1:], true
		case text[i] == '"', text[i] == '\r' && next == '\n':
			i++
		}
		s.unquoted = append(s.unquoted, text[i])
	}
	return nil, false
}
