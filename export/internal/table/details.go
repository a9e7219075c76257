package table

import (
	"strings"

	"github.com/tracecomp/tracecomp/internal/words"
)

const longestDetail = 400

// Details returns the names of the attributes and then each node's values, as lines of cells between tabs. Long values are cut.
func Details(t *Table) []string {
	const separator = "\t"
	names, cellOf := make([]string, len(t.Attributes)), [attributeCount]int{}
	for i, a := range t.Attributes {
		names[i], cellOf[a] = a.Name(), i
	}
	c := &Cells{Syntax: NewSyntax(
		func(a Attribute) (string, string) { return string(rune('A' + cellOf[a])), separator },
		func(dst []byte, text string) []byte { return append(dst, words.Plain(strings.TrimSpace(text))...) })}
	lines, cells := []string{strings.Join(names, separator)}, make([]string, len(names))
	for id := range t.Len {
		clear(cells)
		c.Text = c.Text[:0]
		t.Node(c, id)
		for cell := range strings.SplitSeq(string(c.Text[:len(c.Text)-1]), separator) {
			cells[cell[0]-'A'] = words.Shorten(cell[1:], longestDetail)
		}
		lines = append(lines, strings.Join(cells, separator))
	}
	return lines
}
