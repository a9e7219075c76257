package compress

import (
	"context"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// Fold finds the nested loops of each rank, one rank a task, and merges the
// ranks that then make the same calls. Two nodes are the same call if their
// functions, communicators and peers are. Nothing of that is lost: see Unfold.
// It takes near-linear time, and fails only if ctx ends.
func Fold(ctx context.Context, c *Graph) (*Folded, error) {
	f, err := findLanes(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := f.addUp(ctx); err != nil {
		return nil, err
	}
	f.addCosts()
	return f, nil
}

func findLanes(ctx context.Context, c *Graph) (*Folded, error) {
	ranks := c.source.Trace().Ranks()
	f := &Folded{
		source: c, leafOf: spool.NewColumn[int32](c.data.Cache(), c.Len()), laneOf: slices.Repeat([]int32{-1}, len(ranks)),
		roles: make([][]int32, len(ranks)),
	}
	programs, err := rollRanks(ctx, c.data, func(rank int, leafOf []int32) {
		leaves := f.leafOf.Fill(c.runs.FirstNode[rank])
		for _, leaf := range leafOf {
			leaves.Add(leaf)
		}
	})
	if err != nil {
		return nil, err
	}
	f.leafOf.Trim()
	for i, p := range programs {
		p.index, f.roles[i] = i, p.roles
	}
	f.members = membersOf(c.source.Trace(), programs)
	for _, merged := range mergeRanks(programs, c.source.Trace().WorldSize(), f.members) {
		f.addLane(merged)
	}
	return f, nil
}

// membersOf returns the members of those communicators of some programs for which the trace states them.
func membersOf(t *trace.Trace, programs []*program) map[int32][]int {
	members := map[int32][]int{}
	for _, p := range programs {
		for _, comm := range p.roles {
			if stated := t.Comms()[comm]; stated.Members != nil && stated.Remote == nil {
				members[comm] = stated.Members
			}
		}
	}
	return members
}

func (f *Folded) addLane(merged alike) {
	model, first, firstLoop := merged.programs[0], f.Len(), len(f.loops)
	numbers := make([]int, len(merged.programs))
	for i, p := range merged.programs {
		numbers[i], f.laneOf[p.index] = p.rank, int32(len(f.lanes))
	}
	for _, loop := range model.loops {
		if loop.First, loop.End = first+loop.First, first+loop.End; loop.Parent >= 0 {
			loop.Parent += firstLoop
		}
		f.loops = append(f.loops, loop)
	}
	model.distances = nil
	f.lanes = append(f.lanes, Lane{trace.NewRankSet(numbers...), first, first + len(model.leaves)})
	f.details = append(f.details, laneDetails{ranks: len(numbers), model: model, peers: merged.peers})
}

// A rank is added up leaf by leaf, in stretches of nodes that stay in a core's cache between one leaf and the next.
const shortestStretch, passesInStretch = 2048, 16

func (f *Folded) addUp(ctx context.Context) error {
	c := f.source
	locks, sums, next := make([]sync.Mutex, len(f.lanes)), make([]partialSums, len(f.lanes)), slices.Clone(c.runs.FirstNode)
	err := engine.Walk(ctx, c.data, func(a *adder, p engine.Piece) {
		if p.FirstVertex == p.EndVertex {
			return
		}
		lane, end, reached := f.laneOf[p.Rank], c.runs.FirstNode[p.Rank+1], c.NodeOf(p.EndVertex-1)
		if _, last := c.data.OnRank(p.Events.Number()); p.EndVertex == last {
			reached = end
		}
		stretch := max(shortestStretch, passesInStretch*(f.lanes[lane].End-f.lanes[lane].First))
		for from := &next[p.Rank]; *from < end && min(*from+stretch, end) <= reached; *from += stretch {
			part := a.addUp(f, f.lanes[lane], *from, min(*from+stretch, end))
			locks[lane].Lock()
			sums[lane].push(part)
			locks[lane].Unlock()
		}
	})
	if err != nil {
		return err
	}
	return pool.Each(ctx, len(f.lanes), func(lane int) error {
		f.details[lane].totals = sums[lane].sum()
		return nil
	})
}
