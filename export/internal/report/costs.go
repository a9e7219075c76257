package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// waitKind is a row of the waits.
type waitKind struct {
	Key, Name string
	Time      time.Duration
	MostOn    int
	Figures   []figure
}

// Waits returns the kinds of wait that the run has, the dearest first.
func (r *run) Waits() (kinds []waitKind) {
	for key, byRank := range r.Profile.Waits {
		kind := waitKind{Key: key, Name: strings.ReplaceAll(key, "_", " ")}
		for _, wait := range byRank {
			kind.Time += wait
		}
		if kind.Time > 0 {
			kind.MostOn = r.Profile.Ranks[slices.Index(byRank, slices.Max(byRank))]
			kind.Figures = []figure{timeFigure("time", kind.Time), {"of all time", words.Percent(share(kind.Time, r.AllTime()))}}
			kinds = append(kinds, kind)
		}
	}
	slices.SortFunc(kinds, func(a, b waitKind) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.Key, b.Key)) })
	return kinds
}

// rankRow is a row of the ranks.
type rankRow struct {
	analyze.RankTimes
	Blame, Critical time.Duration
}

// Figures returns the row's times.
func (r rankRow) Figures() []figure {
	return []figure{
		timeFigure("work", r.Work), timeFigure("in MPI", r.InMPI), timeFigure("waiting", r.Wait),
		timeFigure("waiting caused", r.Blame), timeFigure("critical path", r.Critical),
	}
}

// Ranks returns the ranks in order. If they are too many to list, those that cause most waiting come first.
func (r *run) Ranks() (rows []rankRow) {
	for _, times := range r.Profile.PerRank {
		i, _ := slices.BinarySearch(r.Profile.Ranks, times.Rank)
		rows = append(rows, rankRow{times, r.Profile.Blame.ByRank[i], r.Profile.CriticalPath.ByRank[i]})
	}
	if len(rows) > mostListed {
		slices.SortStableFunc(rows, func(a, b rankRow) int { return cmp.Compare(b.Blame, a.Blame) })
	}
	return rows
}

// Functions returns the functions' totals. Starting and ending MPI come last, since they say nothing of the program.
func (r *run) Functions() []analyze.FunctionRow {
	rows := r.Stats.FunctionRows()
	slices.SortStableFunc(rows, func(a, b analyze.FunctionRow) int { return cmp.Compare(b.Share, a.Share) })
	return rows
}
