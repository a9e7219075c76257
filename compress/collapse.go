// Package compress condenses an execution graph. Collapse makes one node of
// each run of like calls; Fold goes on to find loops and ranks that are alike.
package compress

import (
	"context"
	"iter"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Collapse returns the condensed graph, working on one rank a task.
//
// On each rank, a longest run of vertices with the same point-to-point
// function becomes one node, and any other vertex a node of its own. A run
// that both sends and receives becomes two: its sends, and then the rest.
// It fails only if ctx ends.
func Collapse(ctx context.Context, execution *graph.Graph) (*Graph, error) {
	g := graphdata.Of(execution)
	ranks := g.Trace().Ranks()
	c := &Graph{source: execution, data: g, firstNode: make([]int, len(ranks)+1)}
	// A rank's nodes are numbered once those of the lower ranks are counted.
	err := pool.Each(ctx, len(ranks), func(rank int) error {
		for range nodesOf(g, rank) {
			c.firstNode[rank+1]++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for rank := range ranks {
		c.firstNode[rank+1] += c.firstNode[rank]
	}
	c.nodes, c.nodeOf.Own = spool.NewColumn[node](g.Cache(), c.Len()), spool.NewColumn[int](g.Cache(), g.Len())
	err = pool.Each(ctx, len(ranks), func(rank int) error {
		c.fill(rank)
		return nil
	})
	c.nodes.Trim()
	c.nodeOf.Own.Trim()
	if err == nil {
		err = c.nodeOf.findSources(ctx, g)
	}
	if err != nil {
		return nil, err
	}
	return c.finish(), nil
}

func (c *Graph) fill(rank int) {
	first, _ := c.data.OnRank(c.data.Run().Ranks[rank])
	id, nodes, nodeOf := c.firstNode[rank], c.nodes.Fill(c.firstNode[rank]), c.nodeOf.Own.Fill(first)
	for n := range nodesOf(c.data, rank) {
		nodes.Add(n)
		for v := n.first; v < n.end() && n.part != restOfRun; v++ {
			if n.part == sendsOfRun && c.data.Kind(v) != trace.Send {
				nodeOf.Add(id + 1)
			} else {
				nodeOf.Add(id)
			}
		}
		id++
	}
}

// nodesOf yields the nodes of the rank with an index.
func nodesOf(g *graphdata.Graph, rank int) iter.Seq[node] {
	return func(yield func(node) bool) {
		r := g.Trace().Ranks()[rank]
		first, end := g.OnRank(r.Number())
		var (
			room      column.Run
			functions []int64 // the numbers of those of the events from offset on
			offset    int
			function  int64
			collapses bool
			sends     int32
		)
		run := node{first: first}
		for v := first; v < end; v++ {
			x := g.At(v)
			event := int(x.Event)
			if event >= offset+len(functions) {
				offset, functions = event, store.Of(r).Events.Read(store.FieldFunction, event, r.Len(), &room)
			}
			if !collapses || functions[event-offset] != function || x.Kind == trace.Collective {
				if v > first && !run.yieldParts(sends, yield) {
					return
				}
				run, sends = node{first: v}, 0
				function, collapses = functions[event-offset], x.Kind != trace.Collective && r.Function(event).PointToPoint()
			}
			run.length++
			if x.Kind == trace.Send {
				sends++
			}
		}
		if end > first {
			run.yieldParts(sends, yield)
		}
	}
}

// yieldParts yields the one or two nodes of a run that has so many sends.
func (n node) yieldParts(sends int32, yield func(node) bool) bool {
	if sends == 0 || sends == n.length {
		return yield(n)
	}
	return yield(node{n.first, n.length, sendsOfRun}) && yield(node{n.first, n.length, restOfRun})
}
