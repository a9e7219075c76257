package csvtrace

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/text/csvtext"
	"github.com/tracecomp/tracecomp/trace"
)

// spreadsheetError is the form of what a spreadsheet saves for a formula that has no value, in any language:
// #N/A, #NV, #BEZUG!, #¿NOMBRE?, #ДЕЛ/0!.
var spreadsheetError = regexp.MustCompile(`^#[¡¿]?[\p{Lu}\p{Lo}][\p{Lu}\p{Lo}\p{Lm}\p{M}/._]*(0?[!?])?$`)

func isError(cell string) bool { return spreadsheetError.MatchString(cell) || oneOf(cell, "#n/a") }

// isComment reports whether a line holds no row. It refuses a line that may be either.
func (f *file) isComment(line []byte) (bool, error) {
	line = bytes.TrimSpace(line)
	if !bytes.HasPrefix(line, []byte("#")) {
		return bytes.HasPrefix(line, []byte("```")), nil
	}
	cells, _ := f.cells.split(line, f.separator)
	first, c := view(cells[0]), f.columns[0]
	switch {
	case !f.restIsARow(cells):
		return true, nil
	case isError(first):
		if c == ignored || !holdsAnyText(c) || c != colFunction && csvtext.IsPlaceholder(first) {
			return false, nil // the cell is skipped, refused or empty, as in any other place
		}
		return false, fmt.Errorf("%s %.40q is a spreadsheet's error; put the cell in quotes if it is meant as a name", columnNames[c], first)
	case !holdsAnyText(c), c == colFunction, c == colCall:
		return true, nil // a row that is commented out: no function's name or call's number starts with a #
	}
	return false, fmt.Errorf("the line may be a comment, or a row whose first cell is %.40q; put that cell in quotes, or delete the line", first)
}

// holdsAnyText reports whether every text is a valid cell of a column.
func holdsAnyText(c column) bool {
	return slices.Contains([]column{ignored, colFunction, colComm, colSite, colEntered, colCall, colRequest}, c)
}

// restIsARow reports whether the cells after a line's first look like those of a row, and not like prose.
func (f *file) restIsARow(cells [][]byte) bool {
	hasValue := func(cell []byte) bool { return len(cell) > 0 && !isError(view(cell)) }
	at := slices.Index(f.columns, colFunction)
	if at >= len(cells) || !slices.ContainsFunc(cells[1:], hasValue) {
		return false
	}
	name := strings.TrimLeft(string(cells[at]), "#")
	if trace.Lookup(name).Class != trace.ClassUnknown {
		return at > 0 // otherwise the # hides the function
	}
	return len(cells) == len(f.columns) && name != "" && !strings.Contains(name, " ") && !oneOf(name, "function")
}
