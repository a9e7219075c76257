package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// mostListed of each list are shown as text; JSON has them all.
const mostListed = 10

// each calls show for the first items of a list, under a heading.
func each[T any](p *page, heading string, items []T, show func(T)) {
	if len(items) == 0 {
		return
	}
	p.line("")
	p.line("%s", heading)
	for _, item := range items[:min(len(items), mostListed)] {
		show(item)
	}
	if len(items) > mostListed {
		p.line("  and %s more; --json lists them all", words.Number(len(items)-mostListed))
	}
}

const patternAdvice = " diff --pattern compares the bytes, in any order."

func differenceText(names []string, d *analyze.Difference) string {
	var p page
	a, b := d.Runs()
	p.line("A: %s", describeInput(names[0], a.Trace()))
	p.line("B: %s", describeInput(names[1], b.Trace()))
	if d.Identical {
		p.line("The runs are identical: %s each.", words.Count(a.Len(), "vertex"))
		p.notCompared(d.NotCompared, patternAdvice)
		return p.String()
	}
	if d.WorldSizes[0] != d.WorldSizes[1] {
		p.line("The runs have different numbers of ranks.")
	}
	each(&p, "Origins, which no other difference precedes:", d.Origins, func(o analyze.Origin) {
		p.line("  rank %d, vertex %d: %s", o.Rank, o.Event, o.Cause.Describe())
		for i, s := range []*analyze.Step{o.A, o.B} {
			p.line("    %c: %s", 'A'+i, stepWithSite(s))
			if s != nil {
				p.callers("       ", s.Callers)
			}
		}
	})
	each(&p, "The first difference of each rank that has one:", d.Ranks, func(r analyze.RankDifference) {
		p.line("  rank %d, vertex %d: %s in A, %s in B", r.Rank, r.Event, stepWithSite(r.A), stepWithSite(r.B))
	})
	p.line("")
	p.line("Distance %.4g, on %s of %s.", d.Distance, words.Number(len(d.Ranks)), words.Count(max(d.WorldSizes[0], d.WorldSizes[1]), "rank"))
	listSites(&p, d.Sites)
	p.notCompared(d.NotCompared, patternAdvice)
	return p.String()
}

func stepWithSite(s *analyze.Step) string {
	if s == nil {
		return s.String()
	}
	return atSite(s.String(), cmp.Or(s.Source, s.Site))
}

func atSite(call, site string) string {
	if site == "" {
		return call
	}
	return call + " at " + words.ShortenSite(site, siteRoom)
}

func listSites(p *page, sites []analyze.SiteShare) {
	each(p, "Call sites, by their share of what differs:", sites, func(s analyze.SiteShare) {
		p.line("  %5.1f%%  %s", 100*s.Share, atSite(s.Function, cmp.Or(s.Source, s.Site)))
	})
}

func groupingText(runs []string, g *analyze.Grouping) string {
	var p page
	if g.Identical {
		p.line("All %s are identical.", words.Count(len(runs), "run"))
		p.notCompared([]string{"sizes", "tags", "communicators", "times"}, patternAdvice)
		return p.String()
	}
	p.line("%s fall into %s of identical ones.", words.Count(len(runs), "run"), words.Count(len(g.Groups), "group"))
	each(&p, "Groups, with their distance from the first:", g.Groups, func(group analyze.Group) {
		names := make([]string, len(group.Runs))
		for i, run := range group.Runs {
			names[i] = runs[run]
		}
		p.line("  %-9s %s: %s", fmt.Sprintf("%.4g", group.Distance), words.Count(len(names), "run"), words.Shorten(strings.Join(names, " "), 400))
	})
	listSites(&p, g.Sites)
	return p.String()
}
