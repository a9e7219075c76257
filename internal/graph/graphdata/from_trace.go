package graphdata

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/match"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// Build returns the graph of a trace or of a graph file.
func Build(ctx context.Context, t *trace.Trace, options Options) (*Graph, error) {
	if file := store.Of(t).FileEdges; file != nil {
		return FromFile(ctx, t, file, options)
	}
	return FromTrace(ctx, t, options)
}

// FromTrace matches a trace's messages and collectives. It fails only if ctx ends.
func FromTrace(ctx context.Context, t *trace.Trace, options Options) (*Graph, error) {
	b, err := placeVertices(ctx, t, options, runOf(t))
	if err != nil {
		return nil, err
	}
	result, err := match.Match(ctx, b.ranksToMatch(), linker{b})
	if err != nil {
		return nil, err
	}
	b.settled = !result.HasLeftovers
	b.groupCollectives(result.Tallies)
	b.settled = b.settled && len(b.findings) == 0
	if options.AllEvents {
		b.addSideEdges()
	}
	return seal(b.columns), nil
}

func (b *builder) ranksToMatch() []match.Rank {
	commIndex := stream.CommIndex(b.trace)
	ranks := make([]match.Rank, len(b.ranks))
	for i, r := range b.trace.Ranks() {
		ranks[i] = match.Rank{Number: r.Number(), Source: stream.NewResolver(stream.Over(r), commIndex)}
	}
	return ranks
}

// linker is the matcher's Sink: it writes each result into the column of links.
type linker struct{ *builder }

// vertexOf returns the vertex of an operation that has one.
func (l linker) vertexOf(rank int, op *stream.Op) int32 {
	r := &l.ranks[rank]
	v, _ := r.vertexFrom(op.Event - r.events.Offset())
	return v
}

func (l linker) Pair(source, dest int, send, receive *stream.Op) {
	sendVertex := int32(outside)
	if send.State == stream.Stored {
		sendVertex = l.vertexOf(source, send)
	}
	link := l.receive(dest, receive, sendVertex, l.ranks[source].events.Number(), send.Bytes)
	if sendVertex >= 0 {
		l.link[sendVertex] = link
	}
}

// receive gives a receive its link to a send, and returns the send's link to it.
func (l linker) receive(dest int, receive *stream.Op, link int32, source int, size int64) int32 {
	if receive.State == stream.Outside {
		return outside
	}
	if receive.State != stream.Stored {
		return abandoned
	}
	v := l.vertexOf(dest, receive)
	l.link[v], l.peer[v] = link, int32(source)
	// Only the sender knows the size for sure.
	if size != store.UnknownSize {
		l.setSize(v, size)
	}
	return v
}

func (l linker) Loose(rank int, op *stream.Op, isUncertain bool) {
	if op.State != stream.Stored && op.State != stream.Cancelled {
		return
	}
	link := &l.link[l.vertexOf(rank, op)]
	peer, present := l.RankIndex(int(op.Peer))
	switch {
	case op.State == stream.Cancelled:
		*link = cancelled
	case isUncertain:
		*link = uncertain
	case present && l.ranks[peer].unread:
		*link = outside
	}
}

func (l linker) Pending(rank int, post *stream.Op) {
	events := l.ranks[rank].events
	l.report(diagnose.Finding{Cause: diagnose.NeverCompleted, At: diagnose.Call{Rank: events, Event: post.Start - events.Offset()}})
}

// Join leaves n in the link, for groupCollectives.
func (l linker) Join(rank int, op *stream.Op, n int) { l.link[l.vertexOf(rank, op)] = int32(n) }
