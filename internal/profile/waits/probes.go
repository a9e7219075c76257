package waits

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

type envelope struct{ comm, source, tag int }

// openProbes is the events of a rank's probes whose messages are still to be received.
type openProbes map[envelope][]int

// FindProbedSends returns, by event, the vertex of the send that each successful probe saw, plus one.
// That is the send of the first receive with its envelope that the rank posts from then on.
func FindProbedSends(ctx context.Context, g *graphdata.Graph) (*spool.Column[int], error) {
	if !hasClass(g.Trace(), trace.ClassProbe) {
		return spool.NewColumn[int](nil, 0), nil
	}
	sends, byRank := spool.NewColumn[int](g.Cache(), g.Trace().Len()), make([]openProbes, len(g.Trace().Ranks()))
	return sends, engine.Walk(ctx, g, func(_ *struct{}, p engine.Piece) {
		if p.First == 0 {
			byRank[p.Rank] = openProbes{}
		}
		open := byRank[p.Rank]
		for event, e := range stream.Rows(p.Events, p.First, p.End) {
			isProbe := e.Function().Class == trace.ClassProbe
			if isProbe && e.Status() != trace.Returned || !isProbe && (len(open) == 0 || e.Kind() != trace.Recv) {
				continue
			}
			own := envelope{p.Events.Comm(event), e.Peer(), e.Tag()}
			if isProbe {
				open[own] = append(open[own], event)
			} else if v, isVertex := g.VertexFrom(p.Rank, event); isVertex {
				if send, matched := g.Partner(v); matched {
					open.take(own, p.Events.Origin(event), func(probe int) { *sends.Edit(indexOf(p.Events, probe)) = send + 1 })
				}
			}
		}
	}, sends)
}

// take removes and visits the probes that saw the message of a receive with some envelope and post.
func (open openProbes) take(e envelope, post int, visit func(probe int)) {
	// Some tracers give only what the probe asked for.
	for _, asked := range []envelope{e, {e.comm, trace.AnyPeer, e.tag}, {e.comm, e.source, trace.AnyTag}, {e.comm, trace.AnyPeer, trace.AnyTag}} {
		probes := open[asked]
		for ; len(probes) > 0 && probes[0] <= post; probes = probes[1:] {
			visit(probes[0])
		}
		if len(probes) == 0 {
			delete(open, asked)
		} else {
			open[asked] = probes
		}
	}
}

// addProbed gives a probe the need for the send that it saw.
func (f *finder) addProbed(c *call, sends *spool.Column[int]) {
	for i := range c.rows {
		if send := *sends.At(indexOf(c.events, c.first+i)) - 1; send >= 0 {
			c.add(i, Probe, false).last = f.momentOf(f.graph.CallOf(send))
		}
	}
}
