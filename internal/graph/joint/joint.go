// Package joint matches the calls that are collective without being vertices: those
// that make and free communicators, windows and files, fences, and collective file calls.
package joint

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// Call is one rank's part in a Group.
type Call struct {
	Rank  *trace.Rank
	Event int
	// Collectives counts the rank's earlier calls of kind Collective on the same
	// communicator. In a correct run, all calls of a group have the same count.
	Collectives int
}

// Group is the calls that MPI matches with each other, ordered by rank. A member that never made its call is absent.
type Group struct {
	// Comm is the communicator, window or file, as an index in the trace's Comms.
	Comm  int
	Calls []Call
}

// key names a group: it is the n-th on its communicator.
type key struct {
	comm, n int
	owner   int    // the rank, on MPI_COMM_SELF
	made    string // what tells apart the calls that only a group's own members make
}

// Match returns the groups, ordered by communicator and then as the program made them. It leaves
// out calls whose window or file the trace does not name, and ranks whose first events a selection left out.
func Match(ctx context.Context, t *trace.Trace) ([]Group, error) {
	if !slices.ContainsFunc(t.Functions(), func(f trace.Function) bool { return f.Joint || f.Makes }) {
		return nil, nil
	}
	byRank := make([][]keyedCall, len(t.Ranks()))
	err := pool.Each(ctx, len(byRank), func(i int) error {
		r := t.Ranks()[i]
		if omitted := store.Of(r).Omitted; omitted == nil || omitted.Before.Events == 0 {
			byRank[i] = callsOf(t.Comms(), r)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	calls := map[key][]Call{}
	for _, own := range byRank {
		for _, c := range own {
			calls[c.key] = append(calls[c.key], c.Call)
		}
	}
	keys := make([]key, 0, len(calls))
	for k := range calls {
		keys = append(keys, k)
	}
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(a.comm-b.comm, a.owner-b.owner, a.n-b.n, cmp.Compare(a.made, b.made))
	})
	groups := make([]Group, len(keys))
	for i, k := range keys {
		groups[i] = Group{k.comm, calls[k]}
	}
	return groups, nil
}

type keyedCall struct {
	key
	Call
}

func callsOf(comms []trace.Comm, r *trace.Rank) (calls []keyedCall) {
	joint, collectives := map[int]int{}, map[int]int{}
	for i, e := range stream.Rows(r, 0, r.Len()) {
		switch f := e.Function(); {
		case e.Kind() == trace.Collective:
			collectives[e.Comm()]++
		case f.Joint && !r.Continues(i) && comms[r.Comm(i)].Object == f.On:
			k := key{comm: r.Comm(i), n: joint[r.Comm(i)]}
			if comms[k.comm].Name == trace.Self {
				k.owner = r.Number()
			}
			joint[k.comm]++
			calls = append(calls, keyedCall{k, Call{r, i, collectives[k.comm]}})
		case f.Makes && !f.Joint && r.Arguments(i).Made != "":
			k := key{comm: r.Comm(i), made: r.Arguments(i).Made}
			calls = append(calls, keyedCall{k, Call{Rank: r, Event: i}})
		}
	}
	return calls
}
