package analyze

import (
	"context"
	"fmt"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/text/words"
)

// Timing is what comes of comparing the clocks of different ranks.
type Timing struct {
	// LateSenders is the time that receiving calls waited before their last message was sent, as Profile finds it.
	LateSenders time.Duration `json:"late_sender_ns"`
	// SkewedMessages were received before they were sent, by at most MaxSkew, if the ranks' own clocks are believed.
	SkewedMessages int           `json:"skewed_messages"`
	MaxSkew        time.Duration `json:"max_skew_ns"`
	// Clocks says how they were corrected for LateSenders.
	Clocks Clocks `json:"clocks"`
}

// addTiming needs PerRank to have all ranks.
func (s *Stats) addTiming(ctx context.Context, g *graphdata.Graph) error {
	if !waits.HasClocks(g.Trace()) {
		return nil
	}
	found, err := waits.Survey(ctx, g)
	if err != nil {
		return err
	}
	s.Timing = Timing{SkewedMessages: g.Backward().Count, MaxSkew: g.Backward().Furthest, Clocks: clocksOf(found.Clocks)}
	for rank, wait := range found.LateSenders {
		s.PerRank[rank].LateSenders = wait
		s.LateSenders += wait
	}
	return nil
}

func describeSkew(b graphdata.Backward) string {
	return fmt.Sprintf("clock skew: the ranks' clocks put %s at the receiver before the sender, by up to %v; matching does not use clocks",
		words.Count(b.Count, "message"), b.Furthest)
}
