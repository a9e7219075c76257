package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

const siteRoom = 160

func checkText(t *trace.Trace, r *analyze.Report) string {
	var p page
	p.line("%s", r.Summary)
	list := func(heading, indent string, problems []graph.Problem) {
		if len(problems) > 0 {
			p.line("")
		}
		if len(problems) > 0 && heading != "" {
			p.line("%s", heading)
		}
		for _, problem := range problems {
			p.line("%s%s", indent, placeOfProblem(problem))
			p.callers(indent+"    ", problem.Callers)
			if !strings.Contains(r.Summary, strings.TrimPrefix(problem.Message, "deadlock: ")) {
				p.line("%s    %s", indent, problem.Message)
			}
		}
	}
	causes := len(r.Problems)
	if i := slices.IndexFunc(r.Problems, func(problem graph.Problem) bool { return problem.Follows }); i >= 0 {
		causes = i
	}
	list("", "", r.Problems[:causes])
	heading := "Calls that never returned:"
	if r.Verdict == analyze.Running {
		heading = "Calls that have not returned yet:"
	}
	p.blockedCalls(t, heading, r.Blocked)
	// The calls above say more than a blocked problem does.
	effects := slices.DeleteFunc(slices.Clone(r.Problems[causes:]), func(problem graph.Problem) bool { return problem.Kind == graph.Blocked })
	list("What follows from that:", "  ", effects)
	list("Warnings:", "  ", r.Warnings)
	each(&p, "Ignored:", r.Ignored, func(rule analyze.Ignored) {
		p.line("  %s: %s", rule.Rule, words.Count(rule.Count, "finding"))
	})
	return p.String()
}

// callers adds a line with the innermost callers of a site that have names, if it has any.
func (p *page) callers(indent string, callers []string) {
	const mostCallers = 5
	named := slices.DeleteFunc(slices.Clone(callers), func(name string) bool { return strings.Contains(name, "+0x") })
	if len(named) > mostCallers {
		named = append(named[:mostCallers], "…")
	}
	if len(named) > 0 {
		p.line("%scalled from %s", indent, words.Shorten(strings.Join(named, " ← "), 2*siteRoom))
	}
}

func placeOfProblem(p graph.Problem) string {
	place := fmt.Sprintf("%s: rank %d, event %d", p.Kind, p.Rank, p.Event)
	if p.Site != "" {
		place += ", at " + words.ShortenSite(p.Source, siteRoom)
	}
	if p.Count > 1 {
		place += " (the first of " + words.Number(p.Count)
		if p.Ranks != "" {
			place += ", on ranks " + words.Shorten(p.Ranks, 60)
		}
		place += ")"
	}
	return place
}

// blockedCalls lists the calls that never returned. Those that wait for the same thing at one site share a line.
func (p *page) blockedCalls(t *trace.Trace, heading string, calls []analyze.BlockedCall) {
	type place struct{ function, site, waitsFor string }
	groups, order := map[place][]analyze.BlockedCall{}, []place{}
	for _, c := range calls {
		key := place{c.Function, c.Site, c.WaitsFor}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], c)
	}
	// A rank in MPI_Finalize is seldom the one to look at.
	isFinal := func(key place) bool { return trace.Lookup(key.function).Class == trace.ClassFinalize }
	final := slices.DeleteFunc(slices.Clone(order), func(key place) bool { return !isFinal(key) })
	order = append(slices.DeleteFunc(order, isFinal), final...)
	each(p, heading, order, func(key place) {
		ranks, longest := make([]int, len(groups[key])), groups[key][0]
		for i, c := range groups[key] {
			ranks[i] = c.Rank
			if c.Lasted > longest.Lasted {
				longest = c
			}
		}
		text := words.Ranks(trace.NewRankSet(ranks...)) + " in " + atSite(key.function, t.SiteText(key.site))
		if _, isKnown := t.Ended(); isKnown {
			text += ", for " + words.Duration(longest.Lasted)
		} else if t.HasTimes() {
			text += ", since " + words.Duration(longest.Since) + " into the run"
		}
		if key.waitsFor != "" {
			text += ", waiting for " + key.waitsFor
		}
		p.line("  %s", text)
		p.callers("    ", longest.Callers)
	})
}
