package report

import (
	"fmt"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// figure is a name and a spelt value, which is empty for none. The tables and the panel show the same ones.
type figure struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// totals is what the panel says of a set of calls. It covers the whole run, whichever calls the report holds.
type totals struct {
	// Title is empty where the set's name says it all.
	Title   string   `json:"title"`
	Figures []figure `json:"figures"`
	// Work has the sampled functions of a rank, the dearest first.
	Work []codeTime `json:"work,omitempty"`
}

func callsFigure(calls int) figure { return figure{"calls", words.Number(calls)} }

func bytesFigure(bytes int64) figure {
	if bytes == 0 {
		return figure{Name: "bytes"}
	}
	return figure{"bytes", words.Bytes(bytes)}
}

func timeFigure(name string, d time.Duration) figure {
	if d == 0 {
		return figure{Name: name}
	}
	return figure{name, words.Duration(d)}
}

func siteFigures(c analyze.Costs) []figure {
	return []figure{
		callsFigure(c.Calls), bytesFigure(c.Bytes), timeFigure("work before", c.Work), timeFigure("in MPI", c.Time), timeFigure("waiting", c.Wait),
		timeFigure("longest", c.Longest), timeFigure("waiting caused", c.Blame), timeFigure("critical path", c.Critical),
	}
}

func functionFigures(f analyze.FunctionStats) []figure {
	return []figure{callsFigure(f.Calls), {"bytes", f.Size()}, timeFigure("time", f.Time)}
}

func codeFigures(f analyze.FunctionCosts) []figure {
	return []figure{timeFigure("time", f.Time), timeFigure("waiting caused", f.Blame), timeFigure("critical path", f.Critical)}
}

// addTotals adds those of the sets that the costs name. The outline and a comparison have added their own.
func (r *run) addTotals() {
	add := func(kind string, value any, figures []figure) {
		set := r.totals[setName(kind, value)]
		set.Figures = append(set.Figures, figures...)
		r.totals[setName(kind, value)] = set
	}
	for _, f := range r.Stats.Functions {
		add("function", f.Function, functionFigures(f))
	}
	for _, rank := range r.Stats.PerRank {
		r.totals[setName("rank", rank.Rank)] = totals{Figures: []figure{callsFigure(rank.Calls)}, Work: r.sampled.byRank[rank.Rank]}
	}
	if r.Profile == nil {
		return
	}
	for _, rank := range r.Ranks() {
		add("rank", rank.Rank, rank.Figures())
	}
	for _, s := range r.Profile.Sites[:min(len(r.Profile.Sites), mostPinned)] {
		add("site", r.Place(s.Function, s.Site), siteFigures(s.Costs))
	}
	for _, kind := range r.Waits() {
		add("wait", kind.Key, kind.Figures)
	}
	for i, f := range r.Profile.Functions {
		add("code", i, codeFigures(f))
	}
}

// percentage has one decimal place, as the outline's text does. It leaves out a share that would round to nothing.
func percentage(share float64) string {
	if share <= 0.0005 {
		return ""
	}
	return tenths(share)
}

func tenths(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
