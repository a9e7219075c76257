package source

import (
	"cmp"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// Moment returns the time by which an event takes its place among those of
// other threads: a call's return if it receives or completes, else its entry.
func Moment(e *trace.Event, f *trace.Function) time.Duration {
	if e.Kind == trace.Recv || f.Class == trace.ClassComplete || f.Class == trace.ClassRecv && !f.NonBlocking {
		return max(e.Start, e.End)
	}
	return e.Start
}

// MergeThreads orders a rank's rows by their moment, and keeps the order
// within each thread even where its clock runs backwards.
func MergeThreads[Row any](rows []Row, place func(*Row) (thread int, moment time.Duration)) []Row {
	type key struct {
		moment time.Duration
		index  int
	}
	keys := make([]key, len(rows))
	latest := map[int]time.Duration{}
	for i := range rows {
		thread, moment := place(&rows[i])
		if last, ok := latest[thread]; ok {
			moment = max(moment, last)
		}
		latest[thread], keys[i] = moment, key{moment, i}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(a.moment, b.moment), a.index-b.index) })
	merged := make([]Row, len(rows))
	for i, k := range keys {
		merged[i] = rows[k.index]
	}
	return merged
}
