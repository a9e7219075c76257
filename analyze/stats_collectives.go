package analyze

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// CollectiveStats is the totals of one collective function on all communicators of one size.
type CollectiveStats struct {
	Function string `json:"function"`
	// Members is the size. If that is 1, no byte leaves its rank.
	Members int   `json:"members"`
	Calls   int   `json:"calls"`
	Bytes   int64 `json:"bytes"`
	// Time is spent in the calls that start the collectives.
	Time time.Duration `json:"time_ns"`
}

func (c *CollectiveStats) add(other CollectiveStats) {
	c.Calls += other.Calls
	c.Bytes = saturate.Add(c.Bytes, other.Bytes)
	c.Time += other.Time
}

// collectiveKey has the size of a communicator, or else its name. Its members are then the ranks that use it.
type collectiveKey struct {
	Function, Comm string
	Members        int
}

// collectiveTally is one rank's totals.
type collectiveTally struct {
	Totals map[collectiveKey]*CollectiveStats
}

func (t *collectiveTally) count(run *trace.Trace, r *trace.Rank, event int, bytes int64) {
	if run.IsGraph() {
		return
	}
	own := CollectiveStats{Calls: 1, Bytes: bytes}
	if !r.Continues(event) {
		start, end := r.Times(event)
		own.Time = end - start
	}
	t.at(keyOf(r.Function(event), &run.Comms()[r.Comm(event)])).add(own)
}

func keyOf(f *trace.Function, comm *trace.Comm) collectiveKey {
	key := collectiveKey{Function: f.Name, Members: len(comm.Members) + len(comm.Remote)}
	if comm.Name == trace.Self {
		key.Members = 1
	}
	if key.Members == 0 {
		key.Comm = comm.Name
	}
	return key
}

func (t *collectiveTally) at(key collectiveKey) *CollectiveStats {
	if t.Totals == nil {
		t.Totals = map[collectiveKey]*CollectiveStats{}
	}
	if t.Totals[key] == nil {
		t.Totals[key] = &CollectiveStats{Function: key.Function, Members: key.Members}
	}
	return t.Totals[key]
}

// listCollectives adds up the ranks' tallies. The result is ordered by function, and then by size with the largest first.
func listCollectives(ranks []collectiveTally, worldSize int) []CollectiveStats {
	sizes := map[string]int{}
	for _, own := range ranks {
		used := map[string]bool{}
		for key := range own.Totals {
			used[key.Comm] = true
		}
		for comm := range used {
			sizes[comm]++
		}
	}
	sizes[trace.World] = worldSize
	var all collectiveTally
	for _, own := range ranks {
		for key, totals := range own.Totals {
			all.at(collectiveKey{Function: key.Function, Members: cmp.Or(key.Members, sizes[key.Comm])}).add(*totals)
		}
	}
	list := []CollectiveStats{}
	for totals := range maps.Values(all.Totals) {
		list = append(list, *totals)
	}
	slices.SortFunc(list, func(a, b CollectiveStats) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(b.Members, a.Members))
	})
	return list
}
