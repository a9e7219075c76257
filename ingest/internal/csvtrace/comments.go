package csvtrace

import "bytes"

// spreadsheetErrors are what a spreadsheet saves for a formula that has no value.
var spreadsheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}

// isComment reports whether a line holds no row. A line whose first cell is a
// spreadsheet's error is a row, unless it holds nothing but errors.
func isComment(line []byte, separator byte) bool {
	line = bytes.TrimSpace(line)
	if !bytes.HasPrefix(line, []byte("#")) {
		return bytes.HasPrefix(line, []byte("```"))
	}
	first, rest, _ := bytes.Cut(line, []byte{separator})
	if hasValue(first) {
		return true
	}
	for cell := range bytes.SplitSeq(rest, []byte{separator}) {
		if hasValue(cell) {
			return false
		}
	}
	return true
}

func hasValue(cell []byte) bool {
	text := view(bytes.TrimSpace(cell))
	return text != "" && !oneOf(text, spreadsheetErrors...)
}
