package compress

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// Cost is the time in some calls, and the part of it that they waited for other ranks.
type Cost struct{ Time, Wait time.Duration }

// WithCosts returns the same graph with a Cost for each node, which Fold then adds up. A run without times is returned as it is.
//
// The times are those of analyze.Profile. A call without a vertex counts for the send or
// collective that it completes, or else for the rank's next vertex. It fails only if ctx ends.
func WithCosts(ctx context.Context, c *Graph) (*Graph, error) {
	g := c.data
	if !waits.HasClocks(g.Trace()) {
		return c, nil
	}
	run, err := waits.Measure(ctx, g)
	if err != nil {
		return nil, err
	}
	costed := *c
	costed.costs = spool.NewColumn[Cost](g.Cache(), c.Len())
	return costed.finish(), engine.Walk(ctx, g, func(_ *struct{}, p engine.Piece) { costed.addCosts(run, p) }, costed.costs)
}

func (c *Graph) addCosts(run *waits.Run, p engine.Piece) {
	g := c.data
	first, end := g.OnRank(p.Events.Number())
	for event := p.First; event < p.End && first < end; event++ {
		call := run.CallOf(p.Rank, event)
		x := run.At(call)
		if int(x.Event) != event {
			continue
		}
		v, isVertex := g.VertexFrom(p.Rank, event)
		if !isVertex && (v == end || run.CallOf(p.Rank, g.Event(v)) != call) {
			if operation, ends := g.OperationEndedBy(causal.Call{Rank: p.Rank, Event: event}); ends {
				v = operation
			}
		}
		cost := c.costs.Edit(c.NodeOf(min(v, end-1)))
		cost.Time += x.Exit - x.Entry
		cost.Wait += x.Wait
	}
}

// Cost returns a node's cost. It reports false unless the graph is from WithCosts.
func (c *Graph) Cost(id int) (Cost, bool) {
	if c.costs == nil {
		return Cost{}, false
	}
	return *c.costs.At(id), true
}

// Cost returns the total cost of a node's passes and ranks. It reports false unless the condensed graph is from WithCosts.
func (f *Folded) Cost(id int) (Cost, bool) {
	if f.costs == nil {
		return Cost{}, false
	}
	return f.costs[id], true
}

func (f *Folded) addCosts() {
	if f.source.costs == nil {
		return
	}
	f.costs = make([]Cost, f.Len())
	for id, cost := range f.source.costs.All(0, f.source.Len()) {
		sum := &f.costs[f.NodeOf(id)]
		sum.Time += cost.Time
		sum.Wait += cost.Wait
	}
}
