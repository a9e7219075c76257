package table

import (
	"fmt"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

type markedRows struct {
	Rows
	marked *analyze.Marked
	// isB means that the marked run is the one that the user gave second.
	isB bool
}

// OfMarked returns the table of a marked graph. If the runs were compared in reverse, its labels call the marked one B.
func OfMarked(m *analyze.Marked, reversed bool) *Table {
	t := ofCondensed(m.Condensed())
	t.Rows, t.Attributes = &markedRows{t.Rows, m, reversed}, append(t.Attributes, Diff, DiffOther)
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
		look.Label += " (" + x.contrast(id, first) + ")"
	}
	return look
}

// contrast says what the other run did, and against which of the node's calls, unless that is the first.
func (x *markedRows) contrast(id int, first *analyze.RankDifference) string {
	own, other := words.Shorten(first.A.String(), longestName), words.Shorten(first.B.String(), longestName)
	alone, both := "B: "+other, "A: "+own+"; B: "+other
	if x.isB {
		alone, both = "A: "+other, "A: "+other+"; B: "+own
	}
	if first.A == nil {
		return "after it, " + alone
	}
	n := 0
	for vertex := range x.marked.Condensed().Vertices(id) {
		if n++; vertex == first.A.Vertex && n > 1 {
			return fmt.Sprintf("call %d, %s", n, both)
		}
	}
	return alone
}
