package distributed

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/internal/graphdata"
)

// count works out the statistics of the whole run.
func (p *process) count(ctx context.Context) (*analyze.Stats, error) {
	if err := p.finishBare(ctx, graphdata.Remote{Team: p.team, SendStarts: p.sendStarts()}); err != nil {
		return nil, err
	}
	return analyze.Summarize(ctx, p.condensed)
}

// sendStarts tells each receive from another process when its send was entered. The result is by vertex.
func (p *process) sendStarts() []time.Duration {
	if !p.run.Times {
		return nil
	}
	outgoing := make([][]time.Duration, p.processes)
	for other, sends := range p.sent {
		outgoing[other] = each(sends, func(v *int32) time.Duration {
			r, event := p.draft.Locate(int(*v))
			start, _ := r.Times(event)
			return start
		})
	}
	starts := make([]time.Duration, p.draft.Len())
	for from, batch := range exchange(p.outward, outgoing) {
		for i, start := range batch {
			if receive := p.received[from][i]; receive >= 0 {
				starts[receive] = start
			}
		}
	}
	return starts
}
