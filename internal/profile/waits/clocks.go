package waits

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/skew"
	"github.com/tracecomp/tracecomp/trace"
)

// Clocks says how the ranks' clocks disagreed, and what was done about it.
type Clocks struct {
	// Backward counts the messages and collective calls that seemed to end before they began.
	// Remaining counts those that still do.
	Backward, Remaining int
	// Corrections has one for each rank. It is nil if the times are left as they are.
	Corrections []skew.Correction
}

// settleClocks is step 3. It takes what the first examination has found, and reads the run again only if that shows a fault.
func settleClocks(ctx context.Context, g *graphdata.Graph, k clock, sends causal.Level, found examination) (_ *Timing, err error) {
	if found.sum().Untidy {
		if found, err = examine(ctx, g, k, sends); err != nil {
			return nil, err
		}
	}
	before := found.sum()
	if before.Backward > 0 {
		corrected := k
		if corrected.Corrections, err = estimate(ctx, g, &k); err != nil {
			return nil, err
		}
		after, err := examine(ctx, g, corrected, sends)
		if err != nil {
			return nil, err
		}
		// Otherwise the clocks are not the reason. Perhaps some messages are wrongly paired.
		if after.sum().Seconds <= before.Seconds/2 {
			k, found = corrected, after
		}
	}
	final := found.sum()
	t := &Timing{
		Clocks:      Clocks{before.Backward, final.Backward, k.Corrections},
		LateSenders: make([]time.Duration, len(k.Ranks)), clock: k, eagerLimit: int64(final.EagerBelow - 1),
	}
	for rank, e := range found.Ranks {
		t.LateSenders[rank] = e.LateSenders
	}
	return t, nil
}

// arrivals is what package skew needs of one rank.
type arrivals struct {
	reader  callReader
	threads []threadArrivals
}

type threadArrivals struct {
	skew.Rank
	// entered is when the call at hand began. A loop of polls counts as one call.
	entered time.Duration
	polls   bool
}

// estimate returns the corrections for a clock that has none.
func estimate(ctx context.Context, g *graphdata.Graph, k *clock) ([]skew.Correction, error) {
	f, byRank := newFinder(g, k, causal.Must), make([]arrivals, len(k.Ranks))
	sample := skew.SampleOf(len(byRank), g.Trace().Len())
	err := engine.Walk(ctx, g, func(c *call, p engine.Piece) {
		own := &byRank[p.Rank]
		own.reader.read(k, p, c, func() { own.add(f, c, sample) })
	})
	if err != nil {
		return nil, err
	}
	ranks := make([]skew.Rank, len(byRank))
	for rank, own := range byRank {
		for i := range own.threads {
			if i == 0 {
				ranks[rank] = own.threads[i].Rank
			} else {
				ranks[rank].Append(&own.threads[i].Rank)
			}
		}
	}
	return skew.Estimate(ctx, ranks)
}

func (a *arrivals) add(f *finder, c *call, sample skew.Sample) {
	if c.thread == len(a.threads) {
		a.threads = append(a.threads, threadArrivals{Rank: skew.Rank{Start: c.entry}})
	}
	own, position := &a.threads[c.thread], c.events.Position(c.first)
	if !own.polls {
		own.entered = c.entry
	}
	own.polls = c.failed
	arrive := func(source moment) {
		arrival := skew.Arrival{Call: position, Source: source.Rank, Sent: source.entry, Entered: own.entered, Returned: c.exit}
		own.Add(arrival, sample.Keeps(c.rank, position))
	}
	f.findNeeds(c, 0)
	for i := range c.needs {
		// A collective has a linear number of arrivals: from its last member to all, and from all to that one.
		switch n := &c.needs[i]; {
		case !n.certain:
		case n.group == nil:
			arrive(n.last)
		case n.group.function.Flow == trace.FlowPrefix:
			arrive(n.group.members[n.members-1].moment)
		case n.group.function.Rooted(), f.shortestOf(n.group).Rank == c.rank:
			for _, m := range n.group.members[:n.members] {
				arrive(m.moment)
			}
		default:
			arrive(f.shortestOf(n.group))
		}
	}
}
