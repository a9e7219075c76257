package waits

import (
	"context"
	"math"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/skew"
)

// A Survey sees all segments of a run in order, and finds the Basis for measuring each of them.
type Survey struct {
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

// newSurvey returns the survey of a run that has clocks.
// With a team, each process surveys one stretch of the run's time, and they are in the order of the processes.
func newSurvey(ranks, events int) *Survey {
	return &Survey{events: events, evidence: noEvidence, arrivals: make([]skew.Rank, ranks), spans: make([]span, ranks)}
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
	if true {
		for rank := range s.arrivals {
			s.arrivals[rank].Start = s.spans[rank].Start
		}
		if corrections, err = skew.Estimate(ctx, s.arrivals); err != nil {
			return nil, err
		}
	}
	s.arrivals = nil
	return corrections, nil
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
