package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/trace"
)

// waitKind is a row of the waits.
type waitKind struct {
	Key, Name string
	Time      time.Duration
	MostOn    int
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
func (r *run) Functions() (table functionTable) {
	var bounds []analyze.FunctionStats
	for _, f := range r.Stats.Functions {
		if startsOrEnds(f.Function) {
			bounds = append(bounds, f)
			continue
		}
		table.Rows = append(table.Rows, f)
		table.Time += f.Time
	}
	table.Rows = append(table.Rows, bounds...)
	return table
}

type functionTable struct {
	Rows []analyze.FunctionStats
	// Time is that of the calls between the start and the end.
	Time time.Duration
}

func startsOrEnds(function string) bool {
	class := trace.Lookup(function).Class
	return class == trace.ClassInit || class == trace.ClassFinalize
}
