// Package csvtext writes a name as a CSV cell that neither a spreadsheet nor
// the trace reader can take for something else.
package csvtext

import "strings"

// Guard puts an apostrophe before text that could pass for a formula, for an empty cell, or for guarded text.
func Guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

// Unguard undoes Guard.
func Unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && needsGuard(cell) {
		return cell[1:]
	}
	return cell
}

func needsGuard(text string) bool {
	// A spreadsheet may skip blanks before it looks for a formula.
	start := 0
	for start < len(text) && (text[start] == '\'' || text[start] <= ' ') {
		start++
	}
	return start < len(text) && strings.IndexByte("=+-@", text[start]) >= 0 || IsPlaceholder(text[start:])
}

var placeholders = []string{"-", "na", "n/a", "#n/a", "nan", "none", "null", "<na>", `\n`}

// IsPlaceholder recognises what R, pandas, databases and people write for an empty cell.
func IsPlaceholder(text string) bool {
	if len(text) > len("none") {
		return false
	}
	for _, word := range placeholders {
		if len(text) == len(word) && strings.EqualFold(text, word) {
			return true
		}
	}
	return false
}

// Append appends text as a cell: guarded, and in quotes if it needs them.
func Append(row []byte, text string) []byte {
	text = Guard(text)
	if needsQuotes(text) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(row, text...)
}

// isSyntax holds the bytes that a cell can have only in quotes.
var isSyntax = [256]bool{',': true, '"': true, '\r': true, '\n': true}

func needsQuotes(text string) bool {
	for i := range len(text) {
		if isSyntax[text[i]] {
			return true
		}
	}
	// The reader trims blanks, and skips a line that starts a comment or a Markdown code block.
	return len(strings.TrimSpace(text)) < len(text) || strings.HasPrefix(text, "#") || strings.HasPrefix(text, "```")
}
