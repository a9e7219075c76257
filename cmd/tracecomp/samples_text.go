package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// threadsText says what the efficiency leaves out.
func threadsText(r *analyze.Performance) string {
	if busy, threads := r.Utilisation(); threads > 1 {
		return fmt.Sprintf("That is MPI's efficiency alone. Outside MPI, a rank's %d threads compute for %s of the time.", threads, words.Percent(busy))
	}
	return "That is MPI's efficiency alone: time outside MPI counts as work, even if threads or GPUs idle in it."
}

func sampledRows(r *analyze.Performance) [][]string {
	const mostFunctions = 3
	rows := [][]string{{"Dearest functions, by the samples", "time", "waiting caused", "critical"}}
	for _, f := range r.Functions[:min(len(r.Functions), mostFunctions)] {
		rows = append(rows, []string{words.ShortenSite(f.String(), callColumn), words.Duration(f.Time), durationIfAny(f.Blame), durationIfAny(f.Critical)})
	}
	return rows
}

// chooseWork picks the sampled functions that get a line of the outline, and returns their number.
func (p *outlinePage) chooseWork() int {
	const mostLines, leastShare = 6, 0.02
	type stepWork struct {
		step int
		compress.Work
	}
	var chosen []stepWork
	for s := range p.o.Steps() {
		for _, w := range s.Work {
			if p.all || w.Time.Seconds() >= leastShare*(p.total.Time+p.total.Compute).Seconds() {
				chosen = append(chosen, stepWork{s.ID, w})
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b stepWork) int { return cmp.Compare(b.Time, a.Time) })
	if !p.all {
		chosen = chosen[:min(len(chosen), mostLines)]
	}
	p.work = map[int][]compress.Work{}
	for _, w := range chosen {
		p.work[w.step] = append(p.work[w.step], w.Work)
	}
	return len(chosen)
}

// addWork adds the lines for the work before some steps.
func (p *outlinePage) addWork(indent string, first, end int) {
	for step := first; step < end; step++ {
		for _, w := range p.work[step] {
			where := cmp.Or(trace.Frame{Function: w.Code.Function, File: w.Code.File, Line: w.Code.Line}.Short(), w.String())
			p.rows = append(p.rows, outlineRow{programColumn: indent + "work", computeColumn: p.share(w.Time), siteColumn: where})
		}
	}
}
