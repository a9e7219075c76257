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
	outlineLines = 60
	// summaryWidth is the column at which a line that stands for several steps is cut.
	summaryWidth = 58
	siteWidth    = 56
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
}

func outlineText(title string, o *compress.Outlined, all bool) string {
	const otherLines = 6
	p := &outlinePage{o: o, all: all, total: o.Sum(0, o.Len())}
	p.oneSite = o.Len() > 1
	for s := range o.Steps() {
		p.oneSite = p.oneSite && s.Site == o.Step(0).Site
	}
	root := &entry{Part: &compress.Part{Body: o.Parts()}}
	if all {
		root.showAll()
	} else {
		root = fit(o, outlineLines-otherLines, p.costs())
	}
	p.addBody(root, "")

	var text page
	text.line("%s", title)
	text.line("%s", p.headline())
	p.writeRows(&text)
	if len(p.rows) > 0 {
		text.line("")
		text.line("%s", p.legend())
	}
	return text.String()
}

func (p *outlinePage) legend() string {
	legend := "→ to, ← from. Figures are for all ranks together."
	if p.total.Critical > 0 {
		legend = "→ to, ← from, * much of the critical path. Figures are for all ranks together."
	}
	if p.shrunk {
		legend += " Parts that cost little share a line; --all shows every step."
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
		p.addSummary(indent+name+": ", first, end)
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
		p.addRow(indent+strings.Join(append(titles, e.String()), ": "), p.o.Sum(e.First, e.End), "")
		p.addBody(e, indent+"  ")
	default:
		title := strings.Join(append(titles, e.String()), ": ")
		if e.Kind == compress.BranchPart {
			title += ", " + words.Count(e.End-e.First, "step")
		}
		p.addSummary(indent+title+": ", e.First, e.End)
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
	if s.Blocked.Len() > 0 {
		text += " (" + words.Ranks(s.Blocked) + " never returned)"
	}
	site := p.site(s.Site)
	if s.Tag != trace.AnyTag && s.Tag != 0 && !strings.Contains(s.Site, "+0x") {
		site = strings.TrimPrefix(fmt.Sprintf("%s, tag %d", site, s.Tag), ", ")
	}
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
	return words.ShortenSite(outline.Where(p.o.Execution().Trace(), site), siteWidth)
}

// addSummary adds one line for several steps: their functions, the most called first, and the site with most calls.
func (p *outlinePage) addSummary(title string, first, end int) {
	p.shrunk = true
	var functions []string
	calls, busiest := map[string]int{}, p.o.Step(first)
	for id := first; id < end; id++ {
		s := p.o.Step(id)
		if calls[s.Function] == 0 {
			functions = append(functions, s.Function)
		}
		calls[s.Function] += s.Calls
		if s.Calls > busiest.Calls {
			busiest = s
		}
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
	site := p.site(busiest.Site)
	for id := first; id < end && site != ""; id++ {
		if p.site(p.o.Step(id).Site) != site {
			site += ", …"
			break
		}
	}
	p.addRow(strings.TrimSuffix(title, ", "), p.o.Sum(first, end), site)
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
	rows := [][]string{{"", "calls", "bytes", "compute", "in MPI", "waiting", "blame", "critical", "where"}}
	for i := range p.rows {
		rows = append(rows, p.rows[i][:])
	}
	text.tableWithNotes(rows, 1)
}
