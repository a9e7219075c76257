package report

import (
	"fmt"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
)

// passChart follows the main loop. Each list has a value for each pass or, if those are very many, for several in a row.
// Times are then the mean of one pass. The lists are empty for a run without a loop.
type passChart struct {
	Passes []passTimes `json:"passes"`
	// Rows are the ranks, or groups of them if they are many.
	Rows []passRow `json:"rows"`
	// Slow has the first and the last pass of each slow stretch.
	Slow [][2]int `json:"slow"`
}

// passTimes is the passes from First to Last. Time and Wait are the mean of a rank.
type passTimes struct {
	First int           `json:"first"`
	Last  int           `json:"last"`
	From  time.Duration `json:"from"`
	Until time.Duration `json:"until"`
	Time  time.Duration `json:"time"`
	Wait  time.Duration `json:"wait"`
}

// passRow has, for each of the passes, its rank with most work or else -1, and that work. First is its lowest rank.
type passRow struct {
	First int             `json:"first"`
	Rank  []int           `json:"rank"`
	Work  []time.Duration `json:"work"`
}

func (r *run) chartPasses() passChart {
	chart := passChart{[]passTimes{}, []passRow{}, [][2]int{}}
	if r.Profile == nil || r.Profile.Passes == nil {
		return chart
	}
	p, start, ranks := r.Profile.Passes, r.timeline.Start, r.Trace.Ranks()
	each := func(sum time.Duration, i int) time.Duration { return sum / time.Duration(p.Before(i+1)-p.Before(i)) }
	for i, span := range p.Spans {
		chart.Passes = append(chart.Passes, passTimes{
			First: p.Before(i) + 1, Last: p.Before(i + 1), From: span.Start - start, Until: span.End - start,
			Time: each(p.Wall[i], i), Wait: each(p.Wait[i], i) / time.Duration(len(r.Profile.PerRank)),
		})
	}
	for i, busiest := range p.Busiest {
		row := passRow{First: ranks[(i*len(ranks)+len(p.Busiest)-1)/len(p.Busiest)].Number()}
		for i, b := range busiest {
			row.Rank, row.Work = append(row.Rank, b.Rank), append(row.Work, each(b.Work, i))
		}
		chart.Rows = append(chart.Rows, row)
	}
	for _, f := range r.Profile.Findings {
		var first, last int
		if n, _ := fmt.Sscanf(f.Passes, "%d-%d", &first, &last); n > 0 && f.Kind == analyze.SlowStretch {
			chart.Slow = append(chart.Slow, [2]int{first, max(first, last)})
		}
	}
	return chart
}
