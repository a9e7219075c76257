package report

import (
	"html/template"
	"strconv"
	"strings"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// comparison sets the profiles of two runs side by side.
type comparison struct {
	Summary string
	Table   [][]string
	Trends  []trend
}

// trend is a row of the sites that move most, with a link to their calls in both runs.
type trend struct {
	analyze.SiteTrend
	Link template.URL
}

// Moves returns the change with its sign.
func (t trend) Moves() string {
	if t.Change < 0 {
		return "−" + words.Duration(-t.Change)
	}
	return "+" + words.Duration(t.Change)
}

func compare(a, b *run) *comparison {
	const mostTrends = 12
	compared := analyze.Compare(a.Profile, b.Profile)
	c := &comparison{Summary: compared.Summary("A", "B"), Table: compared.Table()}
	for _, t := range compared.Sites[:min(len(compared.Sites), mostTrends)] {
		c.Trends = append(c.Trends, trend{t, address(a.showingTrend(&t, 0), b.showingTrend(&t, 1))})
	}
	return c
}

// showingTrend marks the sites of a trend in the run with an index.
func (r *run) showingTrend(t *analyze.SiteTrend, index int) string {
	places := strings.Join(column(t.Sites[index], func(site *string) string { return strconv.Itoa(r.Place(t.Function, *site)) }), ",")
	if len(t.Sites[index]) == 0 {
		return "show" + r.Key + "="
	}
	kind, name := "sites", "in MPI"
	if t.IsWork() {
		kind, name = "before", "work before"
	}
	r.totals[setName(kind, places)] = totals{Figures: []figure{timeFigure(name+", a rank", t.Times[index])}}
	return r.showing(kind, places)
}
