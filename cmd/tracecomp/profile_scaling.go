package main

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

const mostScalingSites = 8

// scalingText sets runs side by side, and says what changes from the first to the last.
func scalingText(runs []profiledRun, c *analyze.Comparison) string {
	var p page
	names := runNames(runs)
	sites := c.Sites
	p.paragraph("", c.Summary(names[0], names[len(runs)-1]))
	p.table(slices.Insert(c.Table(), 0, slices.Concat([]string{""}, names)))
	rows := [][]string{slices.Concat([]string{"Time on a rank, by how much it moves"}, names)}
	for _, s := range sites[:min(len(sites), mostScalingSites)] {
		row := []string{"in " + callName(s.Function, s.Text)}
		if s.IsWork() {
			row[0] = "work before " + callName(s.Function, s.Text)
		}
		for _, mean := range s.Times {
			row = append(row, cmp.Or(durationIfAny(mean), "-"))
		}
		rows = append(rows, row)
	}
	p.table(rows)
	last := runs[len(runs)-1]
	if len(last.Findings) > 0 {
		p.line("")
		p.paragraph("", "In "+names[len(runs)-1]+": "+last.Findings[0].Text)
	}
	for i, run := range runs {
		for _, remark := range run.Remarks {
			p.paragraph("", names[i]+": "+remark)
		}
	}
	return p.String()
}

// runNames uses the last part of each path, unless two have the same.
func runNames(runs []profiledRun) (names []string) {
	const longestName = 24
	var whole []string
	for _, run := range runs {
		names = append(names, words.ShortenMiddle(words.Plain(filepath.Base(run.Input)), longestName))
		whole = append(whole, words.ShortenMiddle(words.Plain(run.Input), longestName))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return whole
	}
	return names
}
