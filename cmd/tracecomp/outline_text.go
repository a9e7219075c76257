package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	outlineLines, outlineWidth = 60, 120
	// summaryWidth is the column at which a line that stands for several steps is cut.
	summaryWidth = 46
	// Figures give way until the sites have siteWidth columns, and long lines until a function has up to longestSite.
	siteWidth, longestSite = 36, 46
)

// The columns of an outline.
const (
	programColumn = iota
	callsColumn
	bytesColumn
	computeColumn
	timeColumn
	waitColumn
	blameColumn
	pathColumn
	siteColumn
	outlineColumns
)

type outlineRow [outlineColumns]string

// outlinePage collects the rows of an outline.
type outlinePage struct {
	o     *compress.Outlined
	all   bool
	total compress.Totals
	rows  []outlineRow
	// shrunk means that some line stands for several steps.
	shrunk bool
	// oneSite means that all steps have the same site, which then says nothing.
	oneSite bool
	// work has, by step, the sampled functions that get a line.
	work map[int][]compress.Work
}

func outlineText(title string, o *compress.Outlined, all bool) string {
	const otherLines = 8
	p := &outlinePage{o: o, all: all, total: o.Sum(0, o.Len())}
	p.oneSite = o.Len() > 1
	for s := range o.Steps() {
		p.oneSite = p.oneSite && s.Site == o.Step(0).Site
	}
	workLines := p.chooseWork()
	root := &entry{Part: &compress.Part{Body: o.Parts()}}
	if all {
		root.showAll()
	} else {
		root = fit(o, outlineLines-otherLines-workLines, p.costs())
	}
	p.addBody(root, "")

	var text page
	text.line("%s", title)
	text.line("%s", p.headline())
	if main := o.MainLoop(); main != nil {
		text.line("%s", mainLoopText(main, o.FromStacks()))
	}
	p.writeRows(&text)
	if len(p.rows) > 0 {
		text.line("")
		text.line("%s", p.legend())
		if p.shrunk {
			text.line("Parts that cost little share a line; --all shows every step and every figure.")
		}
	}
	return text.String()
}

func (p *outlinePage) legend() string {
	legend := "→ to, ← from. Figures are for all ranks together."
	if p.total.Critical > 0 {
		legend = "→ to, ← from, * much of the critical path. Figures are for all ranks together."
	}
	return legend
}

func (p *outlinePage) headline() string {
	line := words.Count(p.total.Calls, "call") + " in " + words.Count(p.o.Len(), "step")
	if p.o.Elapsed() > 0 {
		line += ", " + words.Duration(p.o.Elapsed())
	}
	if p.o.Execution().WorldSize() > 1 {
		line += "; topology: " + p.o.Topology().String()
	}
	return line
}

func mainLoopText(main *compress.Part, fromStacks bool) string {
	text := "Main " + main.String()
	switch {
	case !fromStacks && main.Unordered:
		text = ""
	case len(main.Holder) > 0:
		text += " in " + narrowSite(words.Plain(main.Holder[0].Short()), outlineWidth/2, outlineWidth/2) + "."
	default:
		text += ". "
	}
	if fromStacks {
		return text
	}
	return text + "Loops are inferred from the calls' order; tracecomp record keeps whole stacks, which show them."
}

// costs returns a function that gives the mean of some steps' shares of the calls, the bytes and the time.
func (p *outlinePage) costs() func(first, end int) float64 {
	upTo := make([]float64, p.o.Len()+1)
	for s := range p.o.Steps() {
		shares := float64(s.Calls) / float64(p.total.Calls)
		shares += float64(s.Bytes) / float64(max(p.total.Bytes, 1))
		shares += float64(s.Time+s.Compute) / float64(max(p.total.Time+p.total.Compute, 1))
		if p.o.IsCritical(s.ID) {
			shares += float64(s.Critical) / float64(p.total.Critical)
		}
		if s.Blocked.Len() > 0 {
			shares++ // where a run hung is always worth a line
		}
		upTo[s.ID+1] = upTo[s.ID] + shares
	}
	return func(first, end int) float64 { return (upTo[end] - upTo[first]) / upTo[p.o.Len()] }
}

func (p *outlinePage) addBody(e *entry, indent string) {
	for from, to := 0, 1; from < len(e.body); from, to = to, to+1 {
		for to < len(e.body) && !e.body[from].shown && !e.body[to].shown {
			to++
		}
		if to == from+1 {
			p.addEntry(&e.body[from], indent)
			continue
		}
		first, end := e.body[from].First, e.body[to-1].End
		name := words.Count(end-first, "step")
		if e.parent == nil && from == 0 && to < len(e.body) {
			name = "set-up, " + name
		}
		p.addSummary(indent+name+": ", first, end, p.commonPlace(first, end))
	}
}

func (p *outlinePage) addEntry(e *entry, indent string) {
	var titles []string
	for _, head := range e.heads {
		titles = append(titles, head.String())
	}
	switch {
	case e.Kind == compress.StepPart:
		p.addStep(e, indent, titles)
	case e.open:
		p.addRow(indent+strings.Join(append(titles, e.String()), ": "), p.o.Sum(e.First, e.End), p.holder(e))
		p.addBody(e, indent+"  ")
	default:
		title := strings.Join(append(titles, e.String()), ": ")
		if e.Kind == compress.BranchPart {
			title += ", " + words.Count(e.End-e.First, "step")
		}
		p.addSummary(indent+title+": ", e.First, e.End, cmp.Or(p.holder(e), p.commonPlace(e.First, e.End)))
	}
}

// addStep writes a loop of one step as "Irecv ×6 ← ±x".
func (p *outlinePage) addStep(e *entry, indent string, titles []string) {
	s := p.o.Step(e.First)
	text := s.String()
	if last := len(titles) - 1; last >= 0 && e.heads[last].Kind == compress.LoopPart {
		function, peers, _ := strings.Cut(text, " ")
		text = strings.TrimSpace(function + strings.TrimPrefix(titles[last], "loop") + " " + peers)
		titles = titles[:last]
	}
	if s.CommSize > 0 && s.CommSize < p.o.Execution().WorldSize() {
		text += fmt.Sprintf(" in %s of %s", words.Count(s.Comms, "comm"), words.Number(s.CommSize))
	}
	if s.Blocked.Len() > 0 {
		text += " (" + words.Ranks(s.Blocked) + " never returned)"
	}
	site := p.site(s.Site)
	if s.Tag != trace.AnyTag && s.Tag != 0 && !strings.Contains(s.Site, "+0x") && !p.o.FromStacks() {
		site = strings.TrimPrefix(fmt.Sprintf("%s, tag %d", site, s.Tag), ", ")
	}
	p.addWork(indent, s.ID, s.ID+1)
	p.addRow(indent+strings.Join(append(titles, text), ": "), s.Totals, site)
	if p.o.IsCritical(s.ID) {
		row := &p.rows[len(p.rows)-1]
		row[pathColumn] = "* " + row[pathColumn]
	}
}

func (p *outlinePage) site(site string) string {
	if p.oneSite {
		return ""
	}
	if p.all {
		return p.o.Execution().Trace().SiteText(site)
	}
	return outline.Where(p.o.Execution().Trace(), site)
}

// holder names the function that holds the outermost loop of an entry's line, or else all its steps.
func (p *outlinePage) holder(e *entry) string {
	for _, part := range append(slices.Clone(e.heads), e.Part) {
		if where := part.Where(); where != "" {
			return where
		}
	}
	if p.o.FromStacks() {
		return p.commonPlace(e.First, e.End)
	}
	return ""
}

// commonPlace names the innermost function that some steps are all within. If that is not known, it names the step with most calls.
func (p *outlinePage) commonPlace(first, end int) string {
	if within := p.o.Within(first, end); within != "" {
		return within
	}
	busiest, several := p.o.Step(first), false
	for id := first + 1; id < end; id++ {
		s := p.o.Step(id)
		several = several || p.site(s.Site) != p.site(busiest.Site)
		if s.Calls > busiest.Calls {
			busiest = s
		}
	}
	if site := p.site(busiest.Site); site != "" && several {
		return site + ", …"
	}
	return p.site(busiest.Site)
}

// addSummary adds one line for several steps: their functions, the most called first.
func (p *outlinePage) addSummary(title string, first, end int, site string) {
	p.shrunk = true
	var functions []string
	calls := map[string]int{}
	for id := first; id < end; id++ {
		s := p.o.Step(id)
		if calls[s.Function] == 0 {
			functions = append(functions, s.Function)
		}
		calls[s.Function] += s.Calls
	}
	slices.SortStableFunc(functions, func(a, b string) int { return cmp.Compare(calls[b], calls[a]) })
	for i, function := range functions {
		name := words.Shorten(strings.TrimPrefix(function, "MPI_"), siteWidth)
		if i > 0 && columns.StringWidth(title+name) > summaryWidth {
			title += "…"
			break
		}
		title += name + ", "
	}
	p.addRow(strings.TrimSuffix(title, ", "), p.o.Sum(first, end), site)
	p.addWork(title[:len(title)-len(strings.TrimLeft(title, " "))]+"  ", first, end)
}

func (p *outlinePage) addRow(program string, t compress.Totals, site string) {
	row := outlineRow{programColumn: words.Plain(program), siteColumn: site}
	row[callsColumn], row[bytesColumn] = words.Number(t.Calls), bytesIfAny(t.Bytes)
	row[computeColumn], row[timeColumn], row[waitColumn] = p.share(t.Compute), p.share(t.Time), p.share(t.Wait)
	row[blameColumn] = p.share(t.Blame)
	if t.Critical > p.total.Critical/2000 {
		row[pathColumn] = percent(t.Critical, p.total.Critical)
	}
	p.rows = append(p.rows, row)
}

// share returns a part of all ranks' time, and nothing where that would round to zero.
func (p *outlinePage) share(part time.Duration) string {
	whole := p.total.Time + p.total.Compute
	if whole <= 0 || part <= whole/2000 {
		return ""
	}
	return percent(part, whole)
}

func (p *outlinePage) writeRows(text *page) {
	p.rows = slices.Insert(p.rows, 0, outlineRow{"", "calls", "bytes", "compute", "in MPI", "waiting", "blame", "critical", "where"})
	if !p.all {
		p.narrow()
	}
	var rows [][]string
	for i := range p.rows {
		rows = append(rows, p.rows[i][:])
	}
	text.tableWithNotes(rows, 1)
	p.rows = p.rows[1:]
}
