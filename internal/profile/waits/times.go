package waits

import (
	"math"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// tidyTimes cuts a rank's calls to the time between MPI_Init and MPI_Finalize, and keeps a thread's calls from overlapping.
// A call of the program's own becomes an instant at its end, so that its time counts as work.
func (r *Run) tidyTimes(rank int, places []Place) {
	threads := r.ThreadsOf(rank)
	if len(threads) == 0 {
		return
	}
	start, end := time.Duration(math.MinInt64), time.Duration(math.MaxInt64)
	first, last := threads[0].First, threads[len(threads)-1].End
	firstOf := func(class trace.Class) int {
		place := slices.IndexFunc(places, func(p Place) bool { return p.Function.Class == class })
		if place < 0 {
			return -1
		}
		return slices.Index(r.place[first:last], int32(place))
	}
	if i := firstOf(trace.ClassInit); i >= 0 {
		start = r.exit[int(first)+i]
	}
	// A row that was typed without times has zeros.
	if i := firstOf(trace.ClassFinalize); i >= 0 && r.entry[int(first)+i] != 0 {
		end = max(start, r.entry[int(first)+i])
	}
	isOwn := make([]bool, len(places))
	for i := range places {
		isOwn[i] = !places[i].isMPI()
	}
	for _, t := range threads {
		now := start
		for c := t.First; c < t.End; c++ {
			entry, exit := r.entry[c], r.exit[c]
			if isOwn[r.place[c]] && c+1 < t.End {
				exit = min(exit, r.entry[c+1])
			}
			if isOwn[r.place[c]] {
				entry = exit
			}
			r.entry[c] = min(max(entry, now), end)
			now = min(max(exit, r.entry[c]), end)
			r.exit[c] = now
		}
	}
}
