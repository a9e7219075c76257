package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	// An outline of up to allOpenUpTo steps is shown whole.
	allOpenUpTo = 30
	// In a longer one, a part below this share of the run starts closed, and leastGroup such in a row share a line.
	cheap      = 0.02
	leastGroup = 3
	// mostRows bounds the page. Once they are used up, a part has no rows for its body.
	mostRows = 5000
)

// outlineTable is the outline as a tree of rows.
type outlineTable struct {
	Rows     []outlineRow
	Steps    int
	Topology compress.Topology
	Total    compress.Totals

	run  *run
	left int // rows
}

// outlineRow is a step, a loop, a branch, or a group of cheap parts.
type outlineRow struct {
	compress.Totals
	Table *outlineTable
	// ID is set for a step.
	ID, Title, Site, Stuck string
	Link                   template.URL
	Body                   []outlineRow
	Open                   bool
}

// IsInferred reports whether the loops rest on the order of the calls alone.
func (t *outlineTable) IsInferred() bool { return !t.run.outlined.FromStacks() }

// Time returns the time of all ranks together.
func (t *outlineTable) Time() time.Duration { return t.Total.Time + t.Total.Compute }

func (r *run) tabulateOutline() *outlineTable {
	o := r.outlined
	t := &outlineTable{Steps: o.Len(), Topology: o.Topology(), Total: o.Sum(0, o.Len()), run: r, left: mostRows}
	t.Rows = t.rowsOf(o.Parts(), true)
	return t
}

// isCheap weighs calls, bytes and time alike. Where a run hung is never cheap.
func (t *outlineTable) isCheap(first, end int) bool {
	for id := first; id < end; id++ {
		if t.run.outlined.Step(id).Blocked.Len() > 0 {
			return false
		}
	}
	sum := t.run.outlined.Sum(first, end)
	most := max(share(sum.Calls, t.Total.Calls), share(sum.Bytes, t.Total.Bytes), share(sum.Time+sum.Compute, t.Time()))
	return t.Steps > allOpenUpTo && most < cheap
}

func (t *outlineTable) rowsOf(body []compress.Part, grouping bool) (rows []outlineRow) {
	for len(body) > 0 {
		if t.left <= 0 {
			return append(rows, t.summary(body[0].First, body[len(body)-1].End))
		}
		t.left--
		n := 0
		for grouping && n < len(body) && t.isCheap(body[n].First, body[n].End) {
			n++
		}
		if n < leastGroup {
			rows, body = append(rows, t.rowOf(body[0])), body[1:]
			continue
		}
		group := t.summary(body[0].First, body[n-1].End)
		group.Body = t.rowsOf(body[:n], false)
		rows, body = append(rows, group), body[n:]
	}
	return rows
}

// rowOf gives a part and the only part within it one line.
func (t *outlineTable) rowOf(p compress.Part) outlineRow {
	var titles []string
	where := p.Where()
	for len(p.Body) == 1 {
		titles = append(titles, p.String())
		p = p.Body[0]
		where = cmp.Or(where, p.Where())
	}
	row := t.blank(p.First, p.End)
	if p.Kind != compress.StepPart {
		row.Title = strings.Join(append(titles, p.String()), ": ")
		row.Open = !t.isCheap(p.First, p.End)
		row.Body = t.rowsOf(p.Body, row.Open)
		// A part that is only one group needs no line for that.
		if len(row.Body) == 1 && row.Body[0].Body != nil && row.Body[0].Calls == row.Calls {
			row.Body, row.Open = row.Body[0].Body, false
		}
		if row.Site = where; !row.Open {
			row.Site = strings.TrimPrefix(where+": "+t.functionsOf(p.First, p.End), ": ")
		}
		return row
	}
	s := t.run.outlined.Step(p.First)
	row.ID, row.Title, row.Site = fmt.Sprint("step", t.run.Key, "-", s.ID), strings.Join(append(titles, s.String()), ": "), t.run.Where(s.Site)
	if s.Tag != trace.AnyTag && s.Tag != 0 {
		row.Site = strings.TrimPrefix(fmt.Sprintf("%s, tag %d", row.Site, s.Tag), ", ")
	}
	if s.Blocked.Len() > 0 {
		row.Stuck = words.Ranks(s.Blocked) + " never returned"
	}
	return row
}

func (t *outlineTable) blank(first, end int) outlineRow {
	return outlineRow{Totals: t.run.outlined.Sum(first, end), Table: t, Link: t.run.Show("steps", fmt.Sprint(first, "-", end-1))}
}

// summary is one line for several steps.
func (t *outlineTable) summary(first, end int) outlineRow {
	row := t.blank(first, end)
	row.Title, row.Site = words.Count(end-first, "small step"), t.functionsOf(first, end)
	return row
}

// functionsOf names the functions that some steps call most.
func (t *outlineTable) functionsOf(first, end int) string {
	const longest = 100
	var functions []string
	calls := map[string]int{}
	for id := first; id < end; id++ {
		s := t.run.outlined.Step(id)
		name := strings.TrimPrefix(s.Function, "MPI_")
		if calls[name] == 0 {
			functions = append(functions, name)
		}
		calls[name] += s.Calls
	}
	slices.SortStableFunc(functions, func(a, b string) int { return cmp.Compare(calls[b], calls[a]) })
	return words.Shorten(strings.Join(functions, ", "), longest)
}
