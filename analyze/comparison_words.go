package analyze

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/text/words"
)

// noticeable is the least share by which something must move to be named.
const noticeable = 0.01

// factors are the efficiencies whose product is the parallel one.
var factors = []struct {
	name string
	of   func(Efficiency) float64
}{
	{"load balance", func(e Efficiency) float64 { return e.LoadBalance }},
	{"serialisation", func(e Efficiency) float64 { return e.Serialisation }},
	{"transfer", func(e Efficiency) float64 { return e.Transfer }},
}

// Table returns the runs' main figures for people to read. A row is a name, and then a value for each run.
// A name that starts with spaces is a part of the figure above it.
func (c *Comparison) Table() (rows [][]string) {
	add := func(name string, of func(i int, run *Performance) string) {
		row := []string{name}
		for i, run := range c.runs {
			row = append(row, of(i, run))
		}
		rows = append(rows, row)
	}
	add("ranks", func(_ int, r *Performance) string { return words.Number(len(r.PerRank)) })
	add("wall time", func(_ int, r *Performance) string { return words.Duration(r.Wall) })
	add("speed-up", func(i int, _ *Performance) string { return fmt.Sprintf("%.2f×", c.Speedup[i]) })
	if c.SlowdownOf == "main_loop" {
		add("main loop", func(_ int, r *Performance) string { return words.Duration(r.Passes.Time()) })
		add("  passes", func(_ int, r *Performance) string { return words.Number(r.Passes.Count) })
	}
	add("work of all ranks", func(_ int, r *Performance) string { return words.Duration(r.work()) })
	add("computation scalability", func(i int, _ *Performance) string { return words.Percent(c.ComputationScalability[i]) })
	add("waiting of all ranks", func(_ int, r *Performance) string { return words.Duration(r.waiting()) })
	add("MPI's parallel efficiency", func(_ int, r *Performance) string { return words.Percent(r.Efficiency.Parallel) })
	for _, f := range factors {
		add("  "+f.name, func(_ int, r *Performance) string { return words.Percent(f.of(r.Efficiency)) })
	}
	return rows
}

func (p *Performance) waiting() (sum time.Duration) {
	for _, blame := range p.Blame.ByRank {
		sum += blame
	}
	return sum
}

// Summary says in sentences what changes from the first run to the last, and calls them by these names.
// It leads with the wall time, because a slower run can well be more efficient.
func (c *Comparison) Summary(firstName, lastName string) string {
	first, last := c.runs[0], c.runs[len(c.runs)-1]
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
	text := fmt.Sprintf("%s %s %s: %s against %s", lastName, change, firstName, words.Duration(last.Wall), words.Duration(first.Wall))
	if len(first.PerRank) != len(last.PerRank) {
		text += fmt.Sprintf(", on %s against %s", words.Count(len(last.PerRank), "rank"), words.Number(len(first.PerRank)))
	}
	grows, shrinks := moverText(c.Sites, "grows", 1, from), moverText(c.Sites, "shrinks", -1, from)
	if to < from {
		return text + "." + shrinks + grows + efficiencyText(first, last)
	}
	return text + "." + grows + shrinks + efficiencyText(first, last)
}

// moverText names the activity that moves most in one direction, unless that is little beside the wall time or the largest move.
func moverText(sites []SiteTrend, verb string, sign time.Duration, wall float64) string {
	const besideLargest, longestSite = 10, 100
	i := slices.IndexFunc(sites, func(s SiteTrend) bool { return sign*s.Change > 0 })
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
		what += " (" + words.ShortenSite(s.Text, longestSite) + ")"
	}
	return fmt.Sprintf(" %s %s most, by %s a rank.", what, verb, words.Duration(by))
}

func efficiencyText(first, last *Performance) string {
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
