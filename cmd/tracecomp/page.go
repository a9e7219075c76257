package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/mitchellh/go-wordwrap"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

// page is text for a terminal, which nothing from a trace can command.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(words.Plain(fmt.Sprintf(format, args...)), " ") + "\n")
}

// quantity matches a number and its unit, which stay on one line.
var quantity = regexp.MustCompile(`(\d) ([mµn]?s|[kMGT]?B)\b`)

// paragraph wraps text to the width of a screen, under a label that stands before its first line.
func (p *page) paragraph(label, text string) {
	const width, noBreak = 100, "\u00a0"
	text = quantity.ReplaceAllString(words.Plain(text), "$1"+noBreak+"$2")
	for line := range strings.SplitSeq(wordwrap.WrapString(text, uint(width-len(label))), "\n") {
		p.line("%s%s", label, strings.ReplaceAll(line, noBreak, " "))
		label = strings.Repeat(" ", len(label))
	}
}

// table adds rows under their headings, names to the left and numbers to the right. It leaves out empty columns.
func (p *page) table(rows [][]string) { p.tableWithNotes(rows, 0) }

// tableWithNotes is a table whose last columns are text too.
func (p *page) tableWithNotes(rows [][]string, notes int) {
	if len(rows) < 2 {
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows[1:] {
		for i, cell := range row {
			row[i] = words.Plain(cell)
			if cell != "" {
				widths[i] = max(widths[i], columns.StringWidth(row[i]), columns.StringWidth(rows[0][i]))
			}
		}
	}
	p.line("")
	for _, row := range rows {
		text := columns.FillRight(row[0], widths[0])
		for i, width := range widths {
			switch {
			case i == 0 || width == 0:
			case i >= len(widths)-notes:
				text += "  " + row[i]
			default:
				text += "  " + columns.FillLeft(row[i], width)
			}
		}
		p.line("%s", text)
	}
}

// columns measures text alike in every locale.
var columns = runewidth.Condition{StrictEmojiNeutral: true}
