package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
)

// Stretch is a time in which every call is held.
type Stretch struct{ From, Until time.Duration }

// stretchesAround shares the room for some events among the anchors. It always keeps a stretch in
// the middle of the run too, because anchors tend to lie where the run is least typical.
func (r *Run) stretchesAround(anchors []graph.Call, room int) []Stretch {
	if r.graph.Trace().Len() <= room {
		return []Stretch{{r.Start, r.End}}
	}
	centres := []time.Duration{r.middle()}
	for _, anchor := range anchors {
		centres = append(centres, r.entry(r.callOf(anchor)))
	}
	calls := int(float64(room) * float64(callsIn(r.rows)) / float64(r.graph.Trace().Len()))
	var stretches []Stretch
	for _, centre := range centres {
		if s, fits := r.widestAround(centre, calls/len(centres)); fits {
			stretches = append(stretches, s)
		}
	}
	return join(stretches)
}

// middle returns when the row with most calls had made half of them.
func (r *Run) middle() time.Duration {
	busiest := r.rows[0]
	for _, row := range r.rows {
		if row.End-row.First > busiest.End-busiest.First {
			busiest = row
		}
	}
	return r.entry(busiest.First + (busiest.End-busiest.First)/2)
}

// widestAround returns the longest stretch around a time that has at most some calls.
func (r *Run) widestAround(centre time.Duration, calls int) (Stretch, bool) {
	around := func(reach time.Duration) Stretch {
		return Stretch{centre - min(reach, centre-r.Start), centre + min(reach, r.End-centre)}
	}
	// No later search looks beyond a reach that was too far, which saves loading pages.
	fitting, tooFar, rows := time.Duration(0), r.End-r.Start, r.rows
	for tooFar-fitting > 1 {
		reach, within := fitting+(tooFar-fitting)/2, make([]waits.Thread, len(rows))
		for i, row := range rows {
			within[i] = r.during(row, around(reach))
		}
		if callsIn(within) <= calls {
			fitting = reach
		} else {
			tooFar, rows = reach, within
		}
	}
	return around(fitting), fitting > 0
}

func callsIn(rows []waits.Thread) (calls int) {
	for _, row := range rows {
		calls += row.End - row.First
	}
	return calls
}

// join orders stretches, and makes one of those that overlap.
func join(stretches []Stretch) (joined []Stretch) {
	slices.SortFunc(stretches, func(a, b Stretch) int { return cmp.Compare(a.From, b.From) })
	for _, s := range stretches {
		if last := len(joined) - 1; last >= 0 && s.From <= joined[last].Until {
			joined[last].Until = max(joined[last].Until, s.Until)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}
