package table

import (
	"fmt"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

type markedRows struct {
	Rows
	marked *analyze.Marked
}

func ofMarked(m *analyze.Marked) *Table {
	t := ofCondensed(m.Condensed())
	t.Rows, t.Attributes = &markedRows{t.Rows, m}, append(t.Attributes, Diff, DiffOther)
	return t
}

func (x *markedRows) addNode(row *Row, id int) {
	x.Rows.addNode(row, id)
	mark, first := x.marked.Mark(id)
	row.addText(Diff, mark.String())
	if first != nil {
		row.addText(DiffOther, first.B.String())
	}
}

func (x *markedRows) Appearance(row *Row, id int) Appearance {
	look := x.Rows.Appearance(row, id)
	mark, first := x.marked.Mark(id)
	look.Mark = mark
	if mark == analyze.MarkOrigin {
		look.Label += " (" + x.placeIn(id, first.A) + "B: " + words.Shorten(first.B.String(), longestName) + ")"
	}
	return look
}

// placeIn says which of a node's calls B's is set against, unless that is the first.
func (x *markedRows) placeIn(id int, own *analyze.Step) string {
	if own == nil {
		return "after it, "
	}
	n := 0
	for vertex := range x.marked.Condensed().Vertices(id) {
		if n++; vertex == own.Vertex && n > 1 {
			return fmt.Sprintf("call %d, A: %s; ", n, words.Shorten(own.String(), longestName))
		}
	}
	return ""
}
