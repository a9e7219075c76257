package waits

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/skew"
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

// correctClocks is step 3.
func (r *Run) correctClocks(ctx context.Context) error {
	count, before, err := r.findBackwardNeeds(ctx)
	r.Clocks = Clocks{Backward: count, Remaining: count}
	if err != nil || count == 0 {
		return err
	}
	corrections, err := skew.Estimate(ctx, skewedRun{r, r.findShortestCalls()})
	if err != nil {
		return err
	}
	entry, exit := r.entry, r.exit
	r.entry, r.exit = make([]time.Duration, len(entry)), make([]time.Duration, len(exit))
	err = r.eachThread(ctx, func(t Thread) {
		for c := t.First; c < t.End; c++ {
			r.entry[c], r.exit[c] = corrections[t.Rank].Apply(entry[c]), corrections[t.Rank].Apply(exit[c])
		}
	})
	if err != nil {
		return err
	}
	r.findLatest()
	remaining, after, err := r.findBackwardNeeds(ctx)
	if after > before/2 {
		// The clocks are not the reason. Perhaps some messages are wrongly paired.
		r.entry, r.exit = entry, exit
		r.findLatest()
		return err
	}
	r.Clocks.Remaining, r.Clocks.Corrections = remaining, corrections
	return err
}

// findBackwardNeeds counts the certain needs whose entry is after the return, and adds up by how many seconds.
func (r *Run) findBackwardNeeds(ctx context.Context) (count int, seconds float64, err error) {
	counts, sums := make([]int, len(r.Threads)), make([]float64, len(r.Threads))
	err = pool.Each(ctx, len(r.Threads), func(i int) error {
		for c := r.Threads[i].First; c < r.Threads[i].End; c++ {
			for _, n := range r.needsOf(c) {
				if n.certain && r.entry[r.lastOf(n)] > r.exit[c] && r.RankOf(r.lastOf(n)) != r.RankOf(c) {
					counts[i]++
					sums[i] += float64(r.entry[r.lastOf(n)]-r.exit[c]) / 1e9
				}
			}
		}
		return nil
	})
	for i := range counts {
		count += counts[i]
		seconds += sums[i]
	}
	return count, seconds, err
}

// findShortestCalls returns each group's shortest call. Whatever the clocks say, that is likely its last member.
func (r *Run) findShortestCalls() []Call {
	shortest := make([]Call, len(r.groups.firstSeat)-1)
	for seat, c := range r.groups.members {
		group := r.groups.groupAt[seat]
		if s := shortest[group]; int32(seat) == r.groups.firstSeat[group] || r.exit[c]-r.entry[c] < r.exit[s]-r.entry[s] {
			shortest[group] = c
		}
	}
	return shortest
}

// skewedRun gives package skew what it needs.
type skewedRun struct {
	*Run
	shortest []Call
}

func (r skewedRun) Ranks() int { return len(r.ranks) }

func (r skewedRun) Start(rank int) time.Duration {
	start, _ := r.RankSpan(rank)
	return start
}

// Arrivals has a linear number of them for a collective: from its last member to all, and from all to that one.
func (r skewedRun) Arrivals(rank int, sample skew.Sample, visit func(skew.Arrival)) {
	for _, t := range r.ThreadsOf(rank) {
		for c := t.First; c < t.End; c++ {
			if sample.Keeps(int(c)) {
				r.visitArrivals(t, c, visit)
			}
		}
	}
}

func (r skewedRun) visitArrivals(t Thread, c Call, visit func(skew.Arrival)) {
	for _, n := range r.needsOf(c) {
		if !n.certain {
			continue
		}
		sources := []Call{n.on}
		if n.shared {
			sources = r.sourcesOf(c, n)
		}
		// A loop of polls counts as one call.
		first := c
		for first > t.First && r.Places[r.place[first-1]].Failed {
			first--
		}
		for _, source := range sources {
			visit(skew.Arrival{Call: int(c), Source: r.RankOf(source), Sent: r.entry[source], Entered: r.entry[first], Returned: r.exit[c]})
		}
	}
}

func (r skewedRun) sourcesOf(c Call, n need) []Call {
	group := r.groups.groupAt[n.on]
	members := r.groups.membersOf(group)
	switch f := r.Places[r.place[members[0]]].Function; {
	case f.Flow == trace.FlowPrefix:
		return r.groups.members[n.on : n.on+1]
	case f.Rooted(), r.RankOf(r.shortest[group]) == r.RankOf(c):
		return members
	}
	return r.shortest[group : group+1]
}
