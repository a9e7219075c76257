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

// addTiming takes the graph of the run or of its excerpt. The stats must have all ranks.
func (c *counter) addTiming(ctx context.Context, g *graphdata.Graph, revisit waits.Revisit) error {
	basis, err := c.findBasis(ctx, g, revisit)
	if err != nil || basis == nil {
		return err
	}
	s := c.stats
	s.Timing = Timing{SkewedMessages: basis.Backward.Count, MaxSkew: basis.Backward.Furthest, Clocks: clocksOf(basis.Clocks)}
	for rank, wait := range basis.LateSenders {
		s.PerRank[rank].LateSenders = wait
		s.LateSenders += wait
	}
	return nil
}

// findBasis returns nil for a run without clocks.
func (c *counter) findBasis(ctx context.Context, g *graphdata.Graph, revisit waits.Revisit) (*waits.Basis, error) {
	if c.survey != nil {
		return c.survey.Finish(ctx, revisit)
	}
	if g.Remote().Team == nil || !g.Run().Times {
		return nil, nil
	}
	stretch, err := waits.SurveyInTeam(ctx, g)
	if err != nil {
		return nil, err
	}
	return stretch.Basis, nil
}

func describeSkew(b waits.BackwardMessages) string {
	return fmt.Sprintf("clock skew: the ranks' clocks put %s at the receiver before the sender, by up to %v; matching does not use clocks",
		words.Count(b.Count, "message"), b.Furthest)
}
