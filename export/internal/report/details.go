package report

import (
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/export/internal/table"
	"github.com/tracecomp/tracecomp/internal/words"
)

// longestDetail is the number of characters at which a value is cut.
const longestDetail = 400

// detailsOf returns a line with the names of the attributes, and then a line with the values of each node.
// Tabs separate the cells.
func detailsOf(t *table.Table) []string {
	cells := make([]string, len(t.Attributes))
	for i, a := range t.Attributes {
		cells[i] = a.Name()
	}
	lines := []string{strings.Join(cells, "\t")}
	var row table.Row
	var text []byte
	for id := range t.Len {
		clear(cells)
		t.NodeRow(&row, id)
		if row.HasCall {
			row.AddCall()
		}
		for _, a := range row.Attributes {
			text = row.Value(a).Append(text[:0])
			plain := words.Plain(strings.TrimSpace(string(text)))
			cells[slices.Index(t.Attributes, a)] = words.Shorten(plain, longestDetail)
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	return lines
}
