package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

const (
	mostScalingSites  = 8
	longestSiteInText = 100
	// noticeable is the least share by which something must move to be named.
	noticeable = 0.01
)

// factors are the efficiencies whose product is the parallel one.
var factors = []struct {
	name string
	of   func(analyze.Efficiency) float64
}{
	{"load balance", func(e analyze.Efficiency) float64 { return e.LoadBalance }},
	{"serialisation", func(e analyze.Efficiency) float64 { return e.Serialisation }},
	{"transfer", func(e analyze.Efficiency) float64 { return e.Transfer }},
}

// scalingText sets runs side by side, and says what changes from the first to the last.
func scalingText(runs []profiledRun, c *analyze.Comparison) string {
	var p page
	names := runNames(runs)
	sites := c.Sites
	p.paragraph("", trendText(runs[0], runs[len(runs)-1], names, sites))
	p.table(scalingRows(runs, names, c))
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

func scalingRows(runs []profiledRun, names []string, c *analyze.Comparison) [][]string {
	rows := [][]string{slices.Concat([]string{""}, names)}
	add := func(name string, of func(profiledRun) string) {
		row := []string{name}
		for _, run := range runs {
			row = append(row, of(run))
		}
		rows = append(rows, row)
	}
	add("ranks", func(r profiledRun) string { return words.Number(len(r.PerRank)) })
	add("wall time", func(r profiledRun) string { return words.Duration(r.Wall) })
	addFactors := func(name string, factors []float64, text func(float64) string) {
		row := []string{name}
		for _, factor := range factors {
			row = append(row, text(factor))
		}
		rows = append(rows, row)
	}
	addFactors("speed-up", c.Speedup, func(factor float64) string { return fmt.Sprintf("%.2f×", factor) })
	if c.SlowdownOf == "main_loop" {
		add("main loop", func(r profiledRun) string { return words.Duration(r.Passes.Time()) })
		add("  passes", func(r profiledRun) string { return words.Number(r.Passes.Count) })
	}
	add("work of all ranks", func(r profiledRun) string {
		return words.Duration(sumOf(r.PerRank, func(t analyze.RankTimes) time.Duration { return t.Work }))
	})
	addFactors("computation scalability", c.ComputationScalability, words.Percent)
	add("waiting of all ranks", func(r profiledRun) string { return words.Duration(sumOf(r.Blame.ByRank, itself)) })
	add("MPI's parallel efficiency", func(r profiledRun) string { return words.Percent(r.Efficiency.Parallel) })
	for _, f := range factors {
		add("  "+f.name, func(r profiledRun) string { return words.Percent(f.of(r.Efficiency)) })
	}
	return rows
}

// trendText leads with the wall time, because a slower run can well be more efficient.
func trendText(first, last profiledRun, names []string, sites []analyze.SiteTrend) string {
	from, to := first.Wall.Seconds(), last.Wall.Seconds()
	change := "takes as long as"
	switch {
	case to >= 2*from && from > 0:
		change = fmt.Sprintf("takes %.1f times as long as", to/from)
	case to > (1+noticeable)*from && from > 0:
		change = "is " + words.Percent(to/from-1) + " slower than"
	case to < (1-noticeable)*from && to > 0:
		change = fmt.Sprintf("is %.2f times as fast as", from/to)
	}
	text := fmt.Sprintf("%s %s %s: %s against %s", names[len(names)-1], change, names[0], words.Duration(last.Wall), words.Duration(first.Wall))
	if len(first.PerRank) != len(last.PerRank) {
		text += fmt.Sprintf(", on %s against %s", words.Count(len(last.PerRank), "rank"), words.Number(len(first.PerRank)))
	}
	grows, shrinks := moverText(sites, "grows", 1, from), moverText(sites, "shrinks", -1, from)
	if to < from {
		return text + "." + shrinks + grows + efficiencyText(first, last)
	}
	return text + "." + grows + shrinks + efficiencyText(first, last)
}

// moverText names the activity that moves most in one direction, unless that is little beside the wall time or the largest move.
func moverText(sites []analyze.SiteTrend, verb string, sign time.Duration, wall float64) string {
	const besideLargest = 10
	i := slices.IndexFunc(sites, func(s analyze.SiteTrend) bool { return sign*s.Change > 0 })
	if i < 0 {
		return ""
	}
	s, by := sites[i], sites[i].Change.Abs()
	if by.Seconds() < noticeable*wall || by < sites[0].Change.Abs()/besideLargest {
		return ""
	}
	what := "The time in "
	if s.IsWork() {
		what = "The work before "
	}
	what += words.Plain(s.Function)
	if s.Text != "" {
		what += " (" + words.ShortenSite(s.Text, longestSiteInText) + ")"
	}
	return fmt.Sprintf(" %s %s most, by %s a rank.", what, verb, words.Duration(by))
}

func efficiencyText(first, last profiledRun) string {
	text := fmt.Sprintf(" MPI's efficiency goes from %s to %s.", words.Percent(first.Efficiency.Parallel), words.Percent(last.Efficiency.Parallel))
	// The factor to name is the one that moves furthest in the same direction.
	direction, verb := 1.0, "rises"
	if last.Efficiency.Parallel < first.Efficiency.Parallel {
		direction, verb = -1, "falls"
	}
	furthest, sentence := noticeable, ""
	for _, f := range factors {
		from, to := f.of(first.Efficiency), f.of(last.Efficiency)
		if moved := direction * math.Log(to/from); moved > furthest {
			furthest = moved
			sentence = fmt.Sprintf(" Of its factors, %s %s most, from %s to %s.", f.name, verb, words.Percent(from), words.Percent(to))
		}
	}
	return text + sentence
}
