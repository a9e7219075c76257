package analyze

import (
	"context"
	"fmt"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graphdata"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/waits"
	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Timing is what comes of comparing the clocks of different ranks, and is only as good as they agree.
type Timing struct {
	// LateSenders is the time that receiving calls waited before their last message was sent.
	LateSenders time.Duration `json:"late_sender_ns"`
	// SkewedMessages were received before they were sent, by at most MaxSkew.
	SkewedMessages int           `json:"skewed_messages"`
	MaxSkew        time.Duration `json:"max_skew_ns"`
}

func (t *Timing) add(other Timing) {
	t.LateSenders += other.LateSenders
	t.SkewedMessages += other.SkewedMessages
	t.MaxSkew = max(t.MaxSkew, other.MaxSkew)
}

// addRun adds all messages of a run, or of a segment.
func (t *Timing) addRun(ctx context.Context, g *graphdata.Graph) error {
	if !waits.HasClocks(g.Trace()) {
		return nil
	}
	timings := make([]Timing, len(g.Trace().Ranks()))
	err := pool.Each(ctx, len(timings), func(i int) error {
		timings[i] = new(lateSenders).timeReceives((*graph.Graph)(g), g.Trace().Ranks()[i])
		return nil
	})
	for _, own := range timings {
		t.add(own)
	}
	return err
}

func (t *Timing) describeSkew() string {
	return fmt.Sprintf("clock skew: the ranks' clocks put %s at the receiver before the sender, by up to %v; matching does not use clocks",
		words.Count(t.SkewedMessages, "message"), t.MaxSkew)
}

// lateSenders is how much of a rank's last receiving call has been counted. One that completes several receives waits only once.
type lateSenders struct{ callStart, counted time.Duration }

func (l *lateSenders) timeReceives(g *graph.Graph, r *trace.Rank) (t Timing) {
	callStart, counted := l.callStart, l.counted
	first, end := g.OnRank(r.Number())
	for v := first; v < end; v++ {
		if g.Kind(v) != trace.Recv {
			continue
		}
		sent, known := (*graphdata.Graph)(g).SendStart(v)
		if !known {
			continue
		}
		entry, exit := r.Times(g.EventIndex(v))
		if entry != callStart {
			callStart, counted = entry, 0
		}
		if waited := min(sent, exit) - entry; waited > counted {
			t.LateSenders, counted = t.LateSenders+waited-counted, waited
		}
		if sent > exit && exit != 0 {
			t.SkewedMessages, t.MaxSkew = t.SkewedMessages+1, max(t.MaxSkew, sent-exit)
		}
	}
	*l = lateSenders{callStart, counted}
	return t
}
