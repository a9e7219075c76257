package csvtrace

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// column is the meaning of a cell.
type column uint8

const (
	ignored column = iota
	colFunction
	colRank
	colPeer
	colTag
	colBytes
	colWildcard
	colStatus
	colComm
	colRequest
	colKind
	colCall
	colStart
	colEnd
	colSite
	colThread
	colRepeat
	colCapacity
	colOffset
	colArguments
	colEntered
)

var columnNames = []string{
	"", "function", "rank", "peer", "tag", "bytes", "wildcard", "status", "comm",
	"request", "kind", "call", "start", "end", "site", "thread", "repeat",
	"recv_capacity", "file_offset", "mpi_arguments", "regions_entered",
}

// columnSet has one bit for each column.
type columnSet uint32

func (s columnSet) has(c column) bool { return s&(1<<c) != 0 }

// header is a file's dialect and columns.
type header struct {
	separator, newline byte
	line               int // counted from 1; what stands above is a title
	end                int // the offset of the first row
	columns            []column
	present            columnSet
	ignoredNames       []string // the names of the ignored columns
}

// findHeader returns the first line that has a cell "function". A title may
// hold that word too, so a line that names more columns is preferred.
func findHeader(head []byte) (best header, found bool) {
	newline := byte('\n')
	if bytes.Count(head, []byte{'\r'}) > 2*bytes.Count(head, []byte{'\n'}) {
		newline = '\r'
	}
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
		return header{}, false
	}
	var cells splitter
	for line, start := 1, 0; start < len(head) && best.present&^(1<<colFunction) == 0; line++ {
		text, _, _ := bytes.Cut(head[start:], []byte{newline})
		start = min(start+len(text)+1, len(head))
		if !bytes.Contains(bytes.ToLower(text), []byte("function")) {
			continue
		}
		for _, separator := range []byte(",;\t|") {
			h := header{separator: separator, newline: newline, line: line, end: start}
			names, _ := cells.split(bytes.TrimLeft(text, "#"), separator)
			for _, name := range names {
				c := columnNamed(string(name))
				h.columns = append(h.columns, c)
				h.present |= 1 << c &^ 1
				if c == ignored && len(name) > 0 {
					h.ignoredNames = append(h.ignoredNames, string(name))
				}
			}
			if h.present.has(colFunction) && (!found || h.present != best.present && h.present&best.present == best.present) {
				best, found = h, true
			}
		}
	}
	return best, found
}

// columnNamed takes "File Offset" for file_offset, as a spreadsheet may spell it.
func columnNamed(name string) column {
	words := strings.Fields(strings.ToLower(name))
	return column(max(0, slices.Index(columnNames, strings.Join(words, "_"))))
}

func (h *header) check() error {
	for i, c := range h.columns {
		if c != ignored && slices.Contains(h.columns[:i], c) {
			return fmt.Errorf("the header has the column %q twice", columnNames[c])
		}
	}
	return nil
}
