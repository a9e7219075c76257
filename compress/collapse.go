// Package compress condenses an execution graph. Collapse makes one node of
// each run of like calls; Fold goes on to find loops and ranks that are alike.
package compress

import (
	"context"
	"slices"
	"sync"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// Collapse returns the condensed graph, working on one rank a task.
//
// On each rank, a longest run of vertices with the same point-to-point
// function becomes one node, and any other vertex a node of its own. A run
// that both sends and receives becomes two: its sends, and then the rest.
// It fails only if ctx ends.
func Collapse(ctx context.Context, g *graph.Graph) (*Graph, error) {
	ranks := g.Trace().Ranks()
	c := &Graph{source: g, nodeOf: make([]int32, g.Len()), remote: (*graphdata.Graph)(g).Remote()}
	c.outEdges = sync.OnceValue(c.indexOutEdges)
	byRank := make([][]node, len(ranks))
	err := pool.EachWith(ctx, len(ranks), func(scratch *[]node, i int) error {
		*scratch = collapseRank(g, ranks[i], (*scratch)[:0])
		byRank[i] = slices.Clone(*scratch)
		return nil
	})
	if err != nil {
		return nil, err
	}
	first := make([]int, len(ranks)+1)
	for i, nodes := range byRank {
		first[i+1] = first[i] + len(nodes)
	}
	c.nodes = make([]node, first[len(ranks)])
	err = pool.Each(ctx, len(ranks), func(i int) error {
		copy(c.nodes[first[i]:], byRank[i])
		byRank[i] = nil
		for id := first[i]; id < first[i+1]; id++ {
			for v := range c.Vertices(id) {
				c.nodeOf[v] = int32(id)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

func collapseRank(g *graph.Graph, r *trace.Rank, nodes []node) []node {
	functionOf := func(v int) *trace.Function { return r.Function(g.EventIndex(v)) }
	first, end := g.OnRank(r.Number())
	for v := first; v < end; {
		run, f, sends := v, functionOf(v), 0
		collapses := f.PointToPoint() && g.Kind(v) != trace.Collective
		for ; v == run || collapses && v < end && functionOf(v) == f && g.Kind(v) != trace.Collective; v++ {
			if g.Kind(v) == trace.Send {
				sends++
			}
		}
		n := node{first: int32(run), end: int32(v), level: int32(len(nodes))}
		if sends > 0 && sends < v-run {
			n.part = sendsOfRun
			nodes = append(nodes, n)
			n.part, n.level = restOfRun, n.level+1
		}
		nodes = append(nodes, n)
	}
	return nodes
}
