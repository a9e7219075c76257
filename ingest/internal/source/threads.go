package source

import (
	"cmp"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// MergeTime returns the time by which an event is ordered among those of other
// threads: the call's return if it receives or completes, and otherwise its entry.
func MergeTime(e *trace.Event, f *trace.Function) time.Duration {
	if e.Kind == trace.Recv || f.Class == trace.ClassComplete || f.Class == trace.ClassRecv && !f.NonBlocking {
		return max(e.Start, e.End)
	}
	return e.Start
}

// MergeThreads orders a rank's rows by their merge time, and keeps the order
// within each thread even where its clock runs backwards.
func MergeThreads[Row any](rows []Row, place func(*Row) (thread int, mergeTime time.Duration)) []Row {
	type key struct {
		mergeTime time.Duration
		index     int
	}
	keys := make([]key, len(rows))
	latest := map[int]time.Duration{}
	for i := range rows {
		thread, mergeTime := place(&rows[i])
		if last, ok := latest[thread]; ok {
			mergeTime = max(mergeTime, last)
		}
		latest[thread], keys[i] = mergeTime, key{mergeTime, i}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(a.mergeTime, b.mergeTime), a.index-b.index) })
	merged := make([]Row, len(rows))
	for i, k := range keys {
		merged[i] = rows[k.index]
	}
	return merged
}
