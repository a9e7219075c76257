package waits

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/profile/skew"
	"github.com/tracecomp/tracecomp/internal/segment"
)

// A Survey sees all segments of a run in order, and finds the Basis for measuring each of them.
type Survey struct {
	team     *partition.Team
	events   int
	evidence evidence
	backward BackwardMessages
	// These are by rank.
	arrivals []skew.Rank
	spans    []span
}

// span is when a rank began and ended, on its own clock.
type span struct {
	Start, End time.Duration
	Known      bool
}

func (s *span) extend(later span) {
	if !s.Known {
		*s = later
	} else if later.Known {
		s.End = later.End
	}
}

// Basis is what no segment can tell by itself.
type Basis struct {
	Clocks Clocks
	// Backward and LateSenders are totals of the whole run. The second is by rank, on the corrected clocks.
	Backward    BackwardMessages
	LateSenders []time.Duration

	eagerLimit int64
	// length is the time from the first rank's start to the last one's end.
	length time.Duration
	events int
}

// NewSurvey returns the survey of a run that has clocks.
// With a team, each process surveys one stretch of the run's time, and they are in the order of the processes.
func NewSurvey(ranks, events int, team *partition.Team) *Survey {
	return &Survey{team: team, events: events, evidence: noEvidence, arrivals: make([]skew.Rank, ranks), spans: make([]span, ranks)}
}

// Add takes the next segment of a walk.
func (s *Survey) Add(ctx context.Context, g *graphdata.Graph) error {
	r, err := read(ctx, segment.Segment{Graph: g})
	if err != nil {
		return err
	}
	if err := s.add(ctx, r); err != nil {
		return err
	}
	waits, err := r.lateSenders(ctx)
	if err != nil {
		return err
	}
	s.evidence.add(evidence{EagerLimit: noEvidence.EagerLimit, LateSenders: waits})
	return s.backward.Add(ctx, g)
}

// lateSenders returns each rank's waits of that kind. They need no Basis, because a late sender hides any late receiver.
func (r *Run) lateSenders(ctx context.Context) ([]time.Duration, error) {
	r.basis = &Basis{eagerLimit: noEvidence.EagerLimit}
	if err := r.findWaits(ctx); err != nil {
		return nil, err
	}
	waits := make([]time.Duration, len(r.ranks))
	for c, kind := range r.kind {
		if kind == LateSender {
			waits[r.RankOf(Call(c))] += r.Waited(Call(c))
		}
	}
	return waits, nil
}

func (s *Survey) add(ctx context.Context, r *Run) error {
	found, err := r.examineWith(ctx, nil)
	if err != nil {
		return err
	}
	s.evidence.add(found)
	for rank := range s.spans {
		start, end := r.RankSpan(rank)
		s.spans[rank].extend(span{start, end, len(r.ThreadsOf(rank)) > 0})
	}
	if isWhole := r.graph.Trace().Len() == s.events; isWhole && found.Backward == 0 {
		return nil
	}
	return r.addArrivals(ctx, s.arrivals, skew.SampleOf(len(s.arrivals), s.events))
}

// Revisit visits each segment of a run once more, in any order and perhaps several at a time.
type Revisit func(ctx context.Context, visit func(context.Context, segment.Segment) error) error

// Finish returns the basis. If the clocks disagree, it takes the segments once more, to try their correction.
func (s *Survey) Finish(ctx context.Context, revisit Revisit) (*Basis, error) {
	s.joinStretches()
	return s.settle(ctx, func(corrections []skew.Correction) (evidence, error) {
		var mu sync.Mutex
		all := noEvidence
		err := revisit(ctx, func(ctx context.Context, part segment.Segment) error {
			r, err := read(ctx, part)
			if err != nil {
				return err
			}
			found, err := r.examineWith(ctx, corrections)
			if err != nil {
				return err
			}
			found.LateSenders, err = r.lateSenders(ctx)
			mu.Lock()
			defer mu.Unlock()
			all.add(found)
			return err
		})
		if err != nil {
			return all, err
		}
		partition.Collect(s.team, all, all.add)
		return partition.Broadcast(s.team, all), nil
	})
}

// joinStretches gives every process the survey of the whole run, but only the first its arrivals.
func (s *Survey) joinStretches() {
	type stretch struct {
		Evidence evidence
		Backward BackwardMessages
		Arrivals []skew.Rank
		Spans    []span
	}
	partition.Collect(s.team, stretch{s.evidence, s.backward, s.arrivals, s.spans}, func(later stretch) {
		s.evidence.add(later.Evidence)
		s.backward.merge(later.Backward)
		for rank := range s.spans {
			s.arrivals[rank].Append(&later.Arrivals[rank])
			s.spans[rank].extend(later.Spans[rank])
		}
	})
	whole := partition.Broadcast(s.team, stretch{Evidence: s.evidence, Backward: s.backward, Spans: s.spans})
	s.evidence, s.backward, s.spans = whole.Evidence, whole.Backward, whole.Spans
}

// settle decides on the clocks. It calls try at most once, for the evidence of the whole run under some corrections.
func (s *Survey) settle(ctx context.Context, try func([]skew.Correction) (evidence, error)) (*Basis, error) {
	before := s.evidence
	b := &Basis{
		Clocks: Clocks{Backward: before.Backward, Remaining: before.Backward}, Backward: s.backward,
		LateSenders: before.LateSenders, eagerLimit: before.EagerLimit, events: s.events,
	}
	if before.Backward > 0 {
		corrections, err := s.estimate(ctx)
		if err != nil {
			return nil, err
		}
		after, err := try(corrections)
		if err != nil {
			return nil, err
		}
		// Otherwise the clocks are not the reason. Perhaps some messages are wrongly paired.
		if after.Seconds <= before.Seconds/2 {
			b.Clocks.Remaining, b.Clocks.Corrections = after.Backward, corrections
			b.LateSenders, b.eagerLimit = after.LateSenders, after.EagerLimit
		}
	}
	b.length = s.lengthWith(b.Clocks.Corrections)
	return b, nil
}

func (s *Survey) estimate(ctx context.Context) (corrections []skew.Correction, err error) {
	if s.team.IsOwn(0) {
		for rank := range s.arrivals {
			s.arrivals[rank].Start = s.spans[rank].Start
		}
		if corrections, err = skew.Estimate(ctx, s.arrivals); err != nil {
			return nil, err
		}
	}
	s.arrivals = nil
	return partition.Broadcast(s.team, corrections), nil
}

func (s *Survey) lengthWith(corrections []skew.Correction) time.Duration {
	start, end := time.Duration(math.MaxInt64), time.Duration(math.MinInt64)
	for rank, own := range s.spans {
		var clock skew.Correction
		if corrections != nil {
			clock = corrections[rank]
		}
		if own.Known {
			start, end = min(start, clock.Apply(own.Start)), max(end, clock.Apply(own.End))
		}
	}
	return end - min(start, end)
}

// Measure finds the wait of every call in a segment. It fails only if ctx ends.
func (b *Basis) Measure(ctx context.Context, s segment.Segment) (*Run, error) {
	r, err := read(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := r.correct(ctx, b.Clocks.Corrections); err != nil {
		return nil, err
	}
	return r, r.finish(ctx, b)
}
