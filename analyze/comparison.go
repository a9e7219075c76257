package analyze

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// Comparison sets the profiles of several runs against the first. Each list has a value for each run.
type Comparison struct {
	// Speedup is the first run's wall time over this one's.
	Speedup []float64 `json:"speedup"`
	// ComputationScalability is POP's: the work of all ranks in the first run, over that in this one.
	ComputationScalability []float64 `json:"computation_scalability"`
	// Slowdown is the share by which a run takes longer than the first. SlowdownOf says what is timed: "main_loop"
	// if all runs have that in the same function and it takes most of their time, and otherwise "wall".
	Slowdown   []float64 `json:"slowdown"`
	SlowdownOf string    `json:"slowdown_of"`
	// Sites are those that move most from the first run to the last, the most first.
	Sites []SiteTrend `json:"sites"`

	runs []*Performance
}

// SiteTrend is the time in the calls at one place, whatever their callers, or that of the work before them.
type SiteTrend struct {
	Site     string `json:"site"`
	Function string `json:"function"`
	trace.Source
	// Part is "work" or "mpi".
	Part string `json:"part"`
	// Times has the mean on a rank in each run, and Change is the last less the first.
	Times  []time.Duration `json:"ns"`
	Change time.Duration   `json:"change_ns"`
	// Sites has, for each run, its sites at that place. It is not in the JSON.
	Sites [][]string `json:"-"`
}

// IsWork reports whether the trend is that of the work before the calls.
func (s *SiteTrend) IsWork() bool { return s.Part == "work" }

// Compare takes the profiles of at least one run. It needs no trace of theirs.
func Compare(runs ...*Performance) *Comparison {
	const mostSites = 100
	c, first := &Comparison{SlowdownOf: "main_loop", runs: runs}, runs[0]
	timed := func(p *Performance) time.Duration { return p.Passes.Time() }
	if slices.ContainsFunc(runs, func(p *Performance) bool { return !p.sharesLoopWith(first) }) {
		c.SlowdownOf, timed = "wall", func(p *Performance) time.Duration { return p.Wall }
	}
	ratio := func(a, b time.Duration) float64 { return float64(max(a, 1)) / float64(max(b, 1)) }
	for _, p := range runs {
		c.Speedup = append(c.Speedup, ratio(first.Wall, p.Wall))
		c.ComputationScalability = append(c.ComputationScalability, ratio(first.work(), p.work()))
		c.Slowdown = append(c.Slowdown, ratio(timed(p), timed(first))-1)
	}
	c.Sites = trendsOf(runs)
	c.Sites = c.Sites[:min(len(c.Sites), mostSites)]
	return c
}

// sharesLoopWith lets a loop stand for a run whose time is mostly that loop and the set-up before it.
func (p *Performance) sharesLoopWith(other *Performance) bool {
	return p.Passes != nil && other.Passes != nil && p.Passes.holder == other.Passes.holder && 2*p.Passes.Time() > p.Wall-p.Setup
}

func (p *Performance) work() (sum time.Duration) {
	for _, r := range p.PerRank {
		sum += r.Work
	}
	return sum
}

// sourcePlace names a site in a way that survives a rebuild, as its address does not.
type sourcePlace struct {
	function, in, file string
	line               int
}

func placeOf(s *Site) sourcePlace {
	text, _, _ := strings.Cut(s.Text, " ← ")
	return sourcePlace{s.Function, cmp.Or(s.In, text), s.File, s.Line}
}

// movedLines maps the places of a run to those of the first. If a function makes as many like calls in both, an edit has only moved its lines.
func movedLines(first, later *Performance) map[sourcePlace]sourcePlace {
	linesOf := func(p *Performance) map[sourcePlace][]int {
		lines := map[sourcePlace][]int{}
		for i := range p.Sites {
			place := placeOf(&p.Sites[i])
			line := place.line
			place.line = 0
			if at, found := slices.BinarySearch(lines[place], line); !found {
				lines[place] = slices.Insert(lines[place], at, line)
			}
		}
		return lines
	}
	moved, before := map[sourcePlace]sourcePlace{}, linesOf(first)
	for function, lines := range linesOf(later) {
		for i := 0; i < len(lines) && len(lines) == len(before[function]); i++ {
			from, to := function, function
			from.line, to.line = lines[i], before[function][i]
			moved[from] = to
		}
	}
	return moved
}

func trendsOf(runs []*Performance) (trends []SiteTrend) {
	index := map[sourcePlace]int{}
	for i, run := range runs {
		moved := movedLines(runs[0], run)
		for _, s := range run.Sites {
			place := cmp.Or(moved[placeOf(&s)], placeOf(&s))
			at, known := index[place]
			if !known {
				at, index[place] = len(trends), len(trends)
				for _, part := range []string{"work", "mpi"} {
					trends = append(trends, SiteTrend{Part: part, Times: make([]time.Duration, len(runs)), Sites: make([][]string, len(runs))})
				}
			}
			for k, all := range []time.Duration{s.Work, s.Time} {
				t := &trends[at+k]
				t.Site, t.Function, t.Source = s.Site, s.Function, s.Source
				t.Text, _, _ = strings.Cut(t.Text, " ← ")
				t.Times[i] += all / time.Duration(len(run.PerRank))
				t.Sites[i] = append(t.Sites[i], s.Site)
				t.Change = t.Times[len(runs)-1] - t.Times[0]
			}
		}
	}
	trends = slices.DeleteFunc(trends, func(t SiteTrend) bool { return slices.Max(t.Times) == 0 })
	slices.SortStableFunc(trends, func(a, b SiteTrend) int { return cmp.Compare(b.Change.Abs(), a.Change.Abs()) })
	return trends
}
