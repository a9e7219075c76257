package segment

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// A Division gives each of a team's first processes a stretch of the run's time, in order. Any others get none.
type Division struct {
	ranks []*trace.Rank
	// cuts has, for each stretch but the last, where it ends on each rank of this process's partition.
	cuts [][]int
}

// Divide cuts a run at meetings, into stretches of about equal length. Each process gives its partition.
// Only a walk shows whether a message is under way at a cut.
func Divide(ctx context.Context, t *trace.Trace, team *partition.Team) (*Division, error) {
	d := &Division{ranks: t.Ranks()}
	meetings := make([][]meeting, len(d.ranks))
	if canCut(t) {
		err := pool.Each(ctx, len(d.ranks), func(i int) (err error) {
			meetings[i], err = findMeetings(t, d.ranks[i], place{}, d.ranks[i].Len(), nil)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	all := summarise(t, meetings)
	partition.Collect(team, all, all.add)
	for _, n := range partition.Broadcast(team, all.choose(team.Size)) {
		cut := make([]int, len(d.ranks))
		for i := range cut {
			cut[i] = meetings[i][n].events
		}
		d.cuts = append(d.cuts, cut)
	}
	return d, nil
}

// timetable is the meetings that some ranks have in common.
type timetable struct {
	Events int
	// Before counts the events up to each meeting, and Open says whether a request goes on past it.
	Before []int
	Open   []bool
}

func summarise(t *trace.Trace, meetings [][]meeting) (all timetable) {
	for i, r := range t.Ranks() {
		own := timetable{Events: r.Len()}
		for _, m := range meetings[i] {
			own.Before, own.Open = append(own.Before, m.events), append(own.Open, m.open)
		}
		all.add(own)
	}
	return all
}

func (t *timetable) add(other timetable) {
	if t.Events == 0 {
		*t = other
		return
	}
	if other.Events == 0 {
		return
	}
	common := min(len(t.Before), len(other.Before))
	t.Events, t.Before, t.Open = t.Events+other.Events, t.Before[:common], t.Open[:common]
	for n := range common {
		t.Before[n] += other.Before[n]
		t.Open[n] = t.Open[n] || other.Open[n]
	}
}

// choose returns the meetings that cut a run into so many stretches at most.
func (t *timetable) choose(stretches int) (chosen []int) {
	for n, before := range t.Before {
		if !t.Open[n] && before*stretches >= (len(chosen)+1)*t.Events && len(chosen) < stretches-1 {
			chosen = append(chosen, n)
		}
	}
	return chosen
}

// Stretches returns the number of processes that get one.
func (d *Division) Stretches() int { return len(d.cuts) + 1 }

// EndWith gives a process all the rest of the run.
func (d *Division) EndWith(process int) { d.cuts = d.cuts[:process] }

// Span returns what a process gets of the rank with an index in the partition. That begins with the meeting before its stretch.
func (d *Division) Span(process, rank int) store.Span {
	if process >= d.Stretches() {
		return store.Span{}
	}
	span := store.Span{End: d.ranks[rank].Len()}
	if process > 0 {
		span.First = d.cuts[process-1][rank] - 1
	}
	if process < len(d.cuts) {
		span.End = d.cuts[process][rank]
	}
	return span
}
