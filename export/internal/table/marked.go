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

func (x *markedRows) Node(c *Cells, id int) {
	x.Rows.Node(c, id)
	mark, first := x.marked.Mark(id)
	if c.Word(Diff, mark.String()); first != nil {
		c.String(DiffOther, first.B.String())
	}
}

func (x *markedRows) Look(c *Cells, id int) Look {
	look := x.Rows.Look(c, id)
	mark, first := x.marked.Mark(id)
	if look.Mark = mark; mark == analyze.MarkOrigin {
		look.Label += " (B: " + words.Shorten(first.B.String(), longestName) + ")"
	}
	return look
}
