package waits

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// Measure finds every call's wait, in a run that has clocks. It fails only if ctx ends.
func Measure(ctx context.Context, g *graphdata.Graph) (*Run, error) {
	return (&Run{graph: g}).measure(ctx)
}

func (r *Run) measure(ctx context.Context) (*Run, error) {
	g := r.graph
	if err := r.listThreads(ctx); err != nil {
		return nil, err
	}
	k, err := newClock(ctx, g.Trace())
	if err != nil {
		return nil, err
	}
	found, err := r.numberCalls(ctx, &k)
	if err != nil {
		return nil, err
	}
	timing, err := settleClocks(ctx, g, k, causal.May, found)
	if err != nil {
		return nil, err
	}
	r.Clocks, r.LargestEager = timing.Clocks, timing.eagerLimit
	return r, r.record(ctx, timing)
}

// listThreads gives each thread its room, and no calls yet.
func (r *Run) listThreads(ctx context.Context) error {
	ranks := r.graph.Trace().Ranks()
	sizes := make([][]int, len(ranks))
	err := pool.Each(ctx, len(ranks), func(rank int) error {
		sizes[rank] = threadSizes(ranks[rank])
		return nil
	})
	for i, events := range ranks {
		first := indexOf(events, 0)
		r.ranks = append(r.ranks, rank{firstThread: len(r.Threads), endThread: len(r.Threads) + len(sizes[i]), before: first})
		for _, size := range sizes[i] {
			r.Threads = append(r.Threads, Thread{i, first, first})
			first += size
		}
	}
	return err
}

// threadSizes counts the events of each of a rank's threads.
func threadSizes(events *trace.Rank) (sizes []int) {
	if !events.Threaded() && events.Len() > 0 {
		return []int{events.Len()}
	}
	var numbering callReader
	for _, e := range stream.Rows(events, 0, events.Len()) {
		thread := numbering.threadOf(e.Field(store.FieldThread))
		if thread == len(sizes) {
			sizes = append(sizes, 0)
		}
		sizes[thread]++
	}
	return sizes
}

// numberCalls gives each event its call, and a clock its shifts. It examines the times too, which saves reading the run once more.
func (r *Run) numberCalls(ctx context.Context, k *clock) (found examination, err error) {
	r.callOf = spool.NewColumn[int32](r.graph.Cache(), r.graph.Trace().Len())
	for rank := range r.ranks {
		found.Ranks.Of(rank)
	}
	f := newFinder(r.graph, new(*k), causal.May)
	*k = k.withShifts(r.graph)
	return found, engine.Walk(ctx, r.graph, func(c *call, p engine.Piece) {
		own, threads, before := found.Ranks[p.Rank], r.ThreadsOf(p.Rank), r.ranks[p.Rank].before
		own.reader.read(k, p, c, func() {
			for i := range c.rows {
				*r.callOf.Edit(before + c.first + i) = int32(threads[c.thread].End - before)
			}
			threads[c.thread].End++
			if c.isShifted() {
				k.noteShifts(c)
			}
			if !f.untidy.Load() {
				own.add(f, c)
			}
		})
	}, r.callOf, k.Shifts)
}
