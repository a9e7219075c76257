package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	// columnSteps is the number of cheap steps after which a picture starts a new column.
	columnSteps = 24
	longestSite = 44
)

type outlineRows struct {
	o *compress.Outlined
	// loops has the enclosing loops of each step, and holders the function that holds the innermost.
	loops, holders []string
	mainLoop       string
	total          compress.Totals
	fields
}

func ofOutline(o *compress.Outlined) *Table {
	t, k := newTable("outline", o.Execution(), o.Len())
	rows := &outlineRows{o: o, loops: make([]string, o.Len()), holders: make([]string, o.Len()), total: o.Sum(0, o.Len()), fields: k}
	rows.nameLoops(o.Parts(), "", "", new(int))
	t.loopsFrom, t.mainLoop = "order", rows.mainLoop
	if o.FromStacks() {
		t.loopsFrom = "stacks"
	}
	t.Rows, t.CountsEdges = rows, true
	t.FirstPassInto = func(row *Row, _ int) { row.Edges = row.Edges[:0] } // every column starts at the top
	t.Attributes = slices.Concat(
		[]Attribute{Ranks, Function, Site, Source, Label, Peers, Comms, CommSize, Loop, LoopHolder, Calls, Vertices}, onlyIf(k.bytes, Bytes),
		onlyIf(k.times, TimeNanos), onlyIf(k.times, WaitNanos), onlyIf(k.times, ComputeNanos),
		onlyIf(k.times, BlameNanos), onlyIf(k.times, CriticalNanos), onlyIf(o.Execution().Trace().HasSamples(), WorkIn))
	return t
}

// nameLoops numbers the loops in the order in which they begin.
func (x *outlineRows) nameLoops(body []compress.Part, path, holder string, loops *int) {
	for _, p := range body {
		switch p.Kind {
		case compress.StepPart:
			x.loops[p.First], x.holders[p.First] = path, holder
		case compress.BranchPart:
			x.nameLoops(p.Body, path, holder, loops)
		case compress.LoopPart:
			name := fmt.Sprintf("%s/L%dx%d", path, *loops, p.MinPasses)
			if p.MaxPasses > p.MinPasses {
				name += fmt.Sprint("-", p.MaxPasses)
			}
			*loops++
			name = strings.TrimPrefix(name, "/")
			if main := x.o.MainLoop(); main.First == p.First && main.End == p.End && x.mainLoop == "" {
				x.mainLoop = name
			}
			x.nameLoops(p.Body, name, p.Where(), loops)
		}
	}
}

func (x *outlineRows) Name(id int) int { return id }

func (x *outlineRows) addNode(row *Row, id int) {
	s := x.o.Step(id)
	row.addText(Ranks, s.Ranks.String())
	row.addText(Function, s.Function)
	row.addText(Site, s.Site)
	row.addText(Source, x.o.Execution().Trace().SiteText(s.Site))
	row.addText(Label, x.label(s))
	row.addText(Peers, peersOf(s))
	row.addInt(Comms, int64(s.Comms))
	row.addInt(CommSize, int64(s.CommSize))
	row.addText(Loop, x.loops[id])
	row.addText(LoopHolder, x.holders[id])
	row.addInt(Calls, int64(s.Calls))
	row.addInt(Vertices, int64(s.Vertices))
	if x.bytes {
		row.addInt(Bytes, s.Bytes)
	}
	if x.times {
		row.addInt(TimeNanos, int64(s.Time))
		row.addInt(WaitNanos, int64(s.Wait))
		row.addInt(ComputeNanos, int64(s.Compute))
		row.addInt(BlameNanos, int64(s.Blame))
		row.addInt(CriticalNanos, int64(s.Critical))
	}
	if len(s.Work) > 0 {
		row.addText(WorkIn, s.Work[0].String())
	}
}

func peersOf(s compress.Step) string {
	switch {
	case s.To == s.From && s.To != "":
		return s.To
	case s.To != "" && s.From != "":
		return "to " + s.To + ", from " + s.From
	}
	return s.To + s.From + s.Root
}

func (x *outlineRows) label(s compress.Step) string {
	if site := outline.Where(x.o.Execution().Trace(), s.Site); site != "" {
		return s.String() + " · " + words.Shorten(site, longestSite)
	}
	if s.Tag != trace.AnyTag && s.Tag != 0 {
		return fmt.Sprint(s, " · tag ", s.Tag)
	}
	return s.String()
}

// EdgesInto puts each edge's count in Messages.
func (x *outlineRows) EdgesInto(row *Row, id int) {
	row.Edges = row.Edges[:0]
	for _, e := range x.o.AppendEdgesInto(nil, id) {
		row.Edges = append(row.Edges, compress.Edge{From: e.From, To: e.To, Kind: e.Kind, Messages: e.Count, Bytes: e.Bytes})
	}
}

// Appearance names the step's share of all ranks' time, where that is worth a look.
func (x *outlineRows) Appearance(_ *Row, id int) Appearance {
	s := x.o.Step(id)
	look := Appearance{Label: x.label(s), Kind: s.Kind}
	if look.Kind == trace.Post {
		look.Kind = trace.Recv
	}
	if whole := x.total.Time + x.total.Compute; whole > 0 && s.Time > whole/100 {
		look.Label += fmt.Sprintf(" · %.0f%%", 100*s.Time.Seconds()/whole.Seconds())
	}
	if x.o.IsCritical(id) {
		look.Critical = true
		look.Label += fmt.Sprintf(" · %.0f%% of critical path", 100*s.Critical.Seconds()/x.total.Critical.Seconds())
	}
	return look
}

// Boxes cuts the program into columns, which are read from left to right. A
// large part has its own, so ranks with different jobs stand side by side.
func (x *outlineRows) Boxes() (boxes []Box) {
	body := x.o.Parts()
	for from, to := 0, 1; from < len(body); from, to = to, to+1 {
		for to < len(body) && !x.isLarge(body[from]) && !x.isLarge(body[to]) && body[to].End-body[from].First <= columnSteps {
			to++
		}
		first, end := body[from].First, body[to-1].End
		title := fmt.Sprintf("steps %d-%d: %s", first, end-1, words.Count(x.o.Sum(first, end).Calls, "call"))
		if end == first+1 {
			title = fmt.Sprint("step ", first)
		}
		boxes = append(boxes, Box{First: first, End: end, Title: title})
		boxes = appendBoxes(boxes, body[from:to], 1)
	}
	return boxes
}

func (x *outlineRows) isLarge(p compress.Part) bool {
	return x.o.Len() > columnSteps && p.End-p.First >= 4 && x.o.Sum(p.First, p.End).Calls > x.total.Calls/8
}

// appendBoxes gives a part and the only part within it one box.
func appendBoxes(boxes []Box, body []compress.Part, depth int) []Box {
	for _, p := range body {
		if p.Kind == compress.StepPart {
			continue
		}
		title, where := p.String(), p.Where()
		for len(p.Body) == 1 && p.Body[0].Kind != compress.StepPart {
			p = p.Body[0]
			title, where = title+": "+p.String(), cmp.Or(where, p.Where())
		}
		if where != "" {
			title += " · " + words.ShortenSite(where, longestSite)
		}
		boxes = append(boxes, Box{p.First, p.End, title, depth})
		boxes = appendBoxes(boxes, p.Body, depth+1)
	}
	return boxes
}
