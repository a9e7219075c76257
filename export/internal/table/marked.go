package table

import (
	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/words"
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
		look.Label += " (B: " + words.Shorten(first.B.String(), longestName) + ")"
	}
	return look
}
