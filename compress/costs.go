package compress

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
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
	costed.costs = make([]Cost, c.Len())
	return costed.finish(), pool.Each(ctx, len(g.Trace().Ranks()), func(rank int) error {
		costed.addCosts(run, rank)
		return nil
	})
}

func (c *Graph) addCosts(run *waits.Run, rank int) {
	g := c.data
	events := g.Trace().Ranks()[rank]
	first, end := g.OnRank(events.Number())
	counted := map[int]waits.Call{} // by thread, plus one
	for event := 0; event < events.Len() && first < end; event++ {
		call := run.CallOf(rank, event)
		if counted[events.Thread(event)] == call+1 {
			continue
		}
		counted[events.Thread(event)] = call + 1
		v, isVertex := g.VertexFrom(rank, event)
		continuesInVertex := v < end && run.CallOf(rank, g.Event(v)) == call
		if operation, ends := g.OperationEndedBy(causal.Call{Rank: rank, Event: event}); ends && !isVertex && !continuesInVertex {
			v = operation
		}
		entry, exit := run.Times(call)
		cost := &c.costs[c.NodeOf(min(v, end-1))]
		cost.Time += exit - entry
		cost.Wait += run.Waited(call)
	}
}

// Cost returns a node's cost. It reports false unless the graph is from WithCosts.
func (c *Graph) Cost(id int) (Cost, bool) {
	if c.costs == nil {
		return Cost{}, false
	}
	return c.costs[id], true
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
	for id, cost := range f.source.costs {
		sum := &f.costs[f.NodeOf(id)]
		sum.Time += cost.Time
		sum.Wait += cost.Wait
	}
}
