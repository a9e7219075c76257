package waits

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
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

// evidence is what the times say, with the clocks set one way.
type evidence struct {
	// Backward counts the certain needs whose entry is after the return, and Seconds adds up by how much.
	Backward int
	Seconds  float64
	// EagerLimit is the size of the largest send that ended before its receive was posted, or negative.
	EagerLimit int64
	// LateSenders has each rank's waits of that kind. Only a Survey fills it in.
	LateSenders []time.Duration
}

var noEvidence = evidence{EagerLimit: -1}

func (e *evidence) add(other evidence) {
	e.Backward += other.Backward
	e.Seconds += other.Seconds
	e.EagerLimit = max(e.EagerLimit, other.EagerLimit)
	if e.LateSenders == nil {
		e.LateSenders = other.LateSenders
		return
	}
	for rank, wait := range other.LateSenders {
		e.LateSenders[rank] += wait
	}
}

// correct is step 3.
func (r *Run) correct(ctx context.Context, corrections []skew.Correction) error {
	if corrections == nil {
		return nil
	}
	err := r.eachThread(ctx, func(t Thread) {
		clock := corrections[t.Rank]
		for c := t.First; c < t.End; c++ {
			r.entry[c], r.exit[c] = clock.Apply(r.entry[c]), clock.Apply(r.exit[c])
		}
	})
	r.findLatest()
	return err
}

// examineWith corrects the clocks, and returns what the times then say.
func (r *Run) examineWith(ctx context.Context, corrections []skew.Correction) (evidence, error) {
	if err := r.correct(ctx, corrections); err != nil {
		return noEvidence, err
	}
	each := make([]evidence, len(r.ranks))
	err := pool.Each(ctx, len(r.ranks), func(rank int) error {
		each[rank] = r.examine(rank)
		return nil
	})
	all := noEvidence
	for _, own := range each {
		all.add(own)
	}
	return all, err
}

func (r *Run) examine(rank int) evidence {
	e := noEvidence
	r.eachEvent(rank, func(event int, n *need) {
		if n.kind == NoWait {
			return
		}
		last := r.lastOf(*n)
		switch late := r.entry[last] - r.exit[r.CallOf(rank, event)]; {
		case n.certain && late > 0 && r.RankOf(last) != rank:
			e.Backward++
			e.Seconds += late.Seconds()
		case !n.certain && late >= 0 && n.kind == LateReceiver:
			e.EagerLimit = max(e.EagerLimit, r.sentBytes(rank, event))
		}
	})
	return e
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

// addArrivals gives package skew what it needs.
// A collective has a linear number of arrivals: from its last member to all, and from all to that one.
func (r *Run) addArrivals(ctx context.Context, ranks []skew.Rank, sample skew.Sample) error {
	shortest := r.findShortestCalls()
	return pool.Each(ctx, len(ranks), func(rank int) error {
		threads := r.ThreadsOf(rank)
		if len(threads) == 0 {
			return nil
		}
		// Counting needs, of which each event has one, gives a call the same number however the run is cut.
		base := r.graph.Trace().Ranks()[rank].Offset() - int(r.firstNeed[threads[0].First])
		for _, t := range threads {
			for c := t.First; c < t.End; c++ {
				number := base + int(r.firstNeed[c])
				r.visitArrivals(t, c, shortest, func(a skew.Arrival) {
					a.Call = number
					ranks[rank].Add(a, sample.Keeps(rank, number))
				})
			}
		}
		return nil
	})
}

func (r *Run) visitArrivals(t Thread, c Call, shortest []Call, visit func(skew.Arrival)) {
	for _, n := range r.needsOf(c) {
		if !n.certain {
			continue
		}
		sources := []Call{n.on}
		if n.shared {
			sources = r.sourcesOf(c, n, shortest)
		}
		// A loop of polls counts as one call.
		first := c
		for first > t.First && r.Places[r.place[first-1]].Failed {
			first--
		}
		for _, source := range sources {
			visit(skew.Arrival{Source: r.RankOf(source), Sent: r.entry[source], Entered: r.entry[first], Returned: r.exit[c]})
		}
	}
}

func (r *Run) sourcesOf(c Call, n need, shortest []Call) []Call {
	group := r.groups.groupAt[n.on]
	members := r.groups.membersOf(group)
	switch f := r.Places[r.place[members[0]]].Function; {
	case f.Flow == trace.FlowPrefix:
		return r.groups.members[n.on : n.on+1]
	case f.Rooted(), r.RankOf(shortest[group]) == r.RankOf(c):
		return r.groups.members[r.groups.firstSeat[group] : n.on+1]
	}
	return shortest[group : group+1]
}
