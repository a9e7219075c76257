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
	// leastWork is the share of the run from which a sampled function gets a line.
	leastWork = 0.005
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
	ID, Title string
	// Where names the function that holds the row, and Summary the functions that a closed one calls most.
	Where, Summary, Stuck string
	Link                  template.URL
	// Work has the sampled functions that run before a step.
	Work         []compress.Work
	Body         []outlineRow
	Open, IsMain bool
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
	if p.Kind == compress.StepPart {
		return t.stepRow(t.run.outlined.Step(p.First), titles)
	}
	row := t.newRow(p.First, p.End, strings.Join(append(titles, p.String()), ": "), cmp.Or(where, t.run.outlined.Within(p.First, p.End)))
	row.Open = !t.isCheap(p.First, p.End)
	row.Body = t.rowsOf(p.Body, row.Open)
	// A part that is only one group needs no line for that.
	if len(row.Body) == 1 && row.Body[0].Body != nil && row.Body[0].Calls == row.Calls {
		row.Body, row.Open = row.Body[0].Body, false
	}
	t.addTotals(row, p.First, p.End)
	return row
}

func (t *outlineTable) stepRow(s compress.Step, titles []string) outlineRow {
	title, where := s.String(), t.run.Where(s.Site)
	if s.CommSize > 0 && s.CommSize < t.run.execution.WorldSize() {
		title += fmt.Sprintf(" in %s of %s", words.Count(s.Comms, "comm"), words.Number(s.CommSize))
	}
	if s.Tag != trace.AnyTag && s.Tag != 0 && t.IsInferred() {
		where = strings.TrimPrefix(fmt.Sprintf("%s, tag %d", where, s.Tag), ", ")
	}
	row := t.newRow(s.ID, s.ID+1, strings.Join(append(titles, title), ": "), where)
	row.ID, row.Summary = fmt.Sprint("step", t.run.Key, "-", s.ID), ""
	row.Work = slices.DeleteFunc(slices.Clone(s.Work), func(w compress.Work) bool { return share(w.Time, t.Time()) < leastWork })
	if s.Blocked.Len() > 0 {
		row.Stuck = words.Ranks(s.Blocked) + " never returned"
	}
	t.addTotals(row, s.ID, s.ID+1)
	return row
}

// summary is one line for several steps.
func (t *outlineTable) summary(first, end int) outlineRow {
	row := t.newRow(first, end, words.Count(end-first, "small step"), t.run.outlined.Within(first, end))
	row.IsMain = false
	t.addTotals(row, first, end)
	return row
}

func (t *outlineTable) newRow(first, end int, title, where string) outlineRow {
	main := t.run.outlined.MainLoop()
	return outlineRow{
		Totals: t.run.outlined.Sum(first, end), Table: t, Title: title, Where: where, Summary: t.functionsOf(first, end),
		Link: t.run.Show("steps", stepRange(first, end)), IsMain: main != nil && main.First == first && main.End == end,
	}
}

func stepRange(first, end int) string { return fmt.Sprint(first, "-", end-1) }

// addTotals gives the panel a row's figures, with the times of which the row has shares.
func (t *outlineTable) addTotals(row outlineRow, first, end int) {
	withShare := func(name string, d time.Duration) figure {
		f := timeFigure(name, d)
		if text := percentage(share(d, t.Time())); text != "" {
			f.Value += " (" + text + ")"
		}
		return f
	}
	title := row.Title
	if row.Where != "" {
		title += " in " + row.Where
	}
	t.run.totals[setName("steps", stepRange(first, end))] = totals{Title: words.Shorten(words.Plain(title), longestDetail), Figures: []figure{
		callsFigure(row.Calls), bytesFigure(row.Bytes),
		withShare("work before", row.Compute), withShare("in MPI", row.Time), withShare("waiting", row.Wait), withShare("waiting caused", row.Blame),
	}}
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
