// Package csvtext keeps a spreadsheet from running a cell's text as a formula.
package csvtext

import "strings"

// Guard puts an apostrophe before text that could pass for a formula, or for guarded text.
func Guard(text string) string {
	if isFormula(text) {
		return "'" + text
	}
	return text
}

// needsQuotes holds the bytes that a cell can have only in quotes.
var needsQuotes = [256]bool{',': true, '"': true, '\r': true, '\n': true}

// Append appends text as a cell: guarded, and in quotes if it needs them.
func Append(row []byte, text string) []byte {
	text = Guard(text)
	quoted := strings.HasPrefix(text, " ") || strings.HasPrefix(text, "\t")
	for i := 0; i < len(text) && !quoted; i++ {
		quoted = needsQuotes[text[i]]
	}
	if quoted {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(row, text...)
}

// Unguard undoes Guard.
func Unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && isFormula(cell) {
		return cell[1:]
	}
	return cell
}

func isFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.IndexByte("=+-@", text[0]) >= 0
}
