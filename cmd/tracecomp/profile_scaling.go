package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/words"
)

const mostScalingSites = 8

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
func scalingText(runs []profiledRun, siteTexts map[string]string) string {
	var p page
	names := runNames(runs)
	sites := growingSites(runs, siteTexts)
	p.paragraph("", trendText(runs[0], runs[len(runs)-1], names, sites))
	p.table(scalingRows(runs, names))
	rows := [][]string{slices.Concat([]string{"Time in MPI on a rank, by growth"}, names)}
	for _, s := range sites[:min(len(sites), mostScalingSites)] {
		row := []string{s.name}
		for _, mean := range s.means {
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

func scalingRows(runs []profiledRun, names []string) [][]string {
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
	add("speed-up", func(r profiledRun) string {
		return fmt.Sprintf("%.2f×", runs[0].Wall.Seconds()/max(r.Wall, 1).Seconds())
	})
	add("work of all ranks", func(r profiledRun) string {
		return words.Duration(sumOf(r.PerRank, func(t analyze.RankTimes) time.Duration { return t.Work }))
	})
	add("waiting of all ranks", func(r profiledRun) string { return words.Duration(sumOf(r.Blame.ByRank, itself)) })
	add("parallel efficiency", func(r profiledRun) string { return words.Percent(r.Efficiency.Parallel) })
	for _, f := range factors {
		add("  "+f.name, func(r profiledRun) string { return words.Percent(f.of(r.Efficiency)) })
	}
	return rows
}

// siteTrend is a site's mean time on a rank, in each run.
type siteTrend struct {
	name  string
	means []time.Duration
}

func (s *siteTrend) growth() time.Duration { return s.means[len(s.means)-1] - s.means[0] }

func growingSites(runs []profiledRun, siteTexts map[string]string) []*siteTrend {
	trends := map[[2]string]*siteTrend{}
	for i, run := range runs {
		for _, s := range run.Sites {
			if s.Time == 0 {
				continue
			}
			// The text of a site survives a rebuild, and its address does not.
			key := [2]string{s.Function, siteTexts[s.Site]}
			if trends[key] == nil {
				trends[key] = &siteTrend{callName(key[0], key[1]), make([]time.Duration, len(runs))}
			}
			trends[key].means[i] += s.Time / time.Duration(len(run.PerRank))
		}
	}
	return slices.SortedFunc(maps.Values(trends), func(a, b *siteTrend) int {
		return cmp.Or(cmp.Compare(b.growth(), a.growth()), cmp.Compare(a.name, b.name))
	})
}

func trendText(first, last profiledRun, names []string, sites []*siteTrend) string {
	text := fmt.Sprintf("From %s to %s, the parallel efficiency goes from %s to %s.",
		names[0], names[len(names)-1], words.Percent(first.Efficiency.Parallel), words.Percent(last.Efficiency.Parallel))
	// The factor to name is the one that moves furthest in the same direction.
	direction, verb := 1.0, "rises"
	if last.Efficiency.Parallel < first.Efficiency.Parallel {
		direction, verb = -1, "falls"
	}
	const noticeable = 0.01
	furthest, sentence := noticeable, ""
	for _, f := range factors {
		from, to := f.of(first.Efficiency), f.of(last.Efficiency)
		if moved := direction * math.Log(to/from); moved > furthest {
			furthest = moved
			sentence = fmt.Sprintf(" Of its factors, %s %s most, from %s to %s.", f.name, verb, words.Percent(from), words.Percent(to))
		}
	}
	text += sentence
	if len(sites) > 0 && sites[0].growth() > 0 {
		text += fmt.Sprintf(" The time in %s grows most, by %s a rank.", sites[0].name, words.Duration(sites[0].growth()))
	}
	return text
}
