package waits

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// BackwardMessages are those that seem to arrive before they leave, on the ranks' own clocks.
type BackwardMessages struct {
	Count int
	// Furthest is the most that one seems to arrive early.
	Furthest time.Duration
}

func (b *BackwardMessages) merge(other BackwardMessages) {
	b.Count += other.Count
	b.Furthest = max(b.Furthest, other.Furthest)
}

// Add counts those of a run, or of one of its segments. It fails only if ctx ends.
func (b *BackwardMessages) Add(ctx context.Context, g *graphdata.Graph) error {
	if !HasClocks(g.Trace()) {
		return nil
	}
	byRank := make([]BackwardMessages, len(g.Trace().Ranks()))
	err := pool.Each(ctx, len(byRank), func(i int) error {
		byRank[i] = backwardInto(g, g.Trace().Ranks()[i])
		return nil
	})
	for _, own := range byRank {
		b.merge(own)
	}
	return err
}

func backwardInto(g *graphdata.Graph, r *trace.Rank) (found BackwardMessages) {
	first, end := g.OnRank(r.Number())
	for v := first; v < end; v++ {
		if g.Kind(v) != trace.Recv {
			continue
		}
		send, matched := g.Partner(v)
		if !matched {
			continue
		}
		sender, event := g.Locate(send)
		sent, _ := sender.Times(event)
		// A row that was typed without times has zeros.
		if _, received := r.Times(g.Event(v)); sent > received && received != 0 {
			found.merge(BackwardMessages{1, sent - received})
		}
	}
	return found
}
