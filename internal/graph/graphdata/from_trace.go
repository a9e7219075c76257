package graphdata

import (
	"context"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/graph/match"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// Build returns the graph of a trace or of a graph file.
func Build(ctx context.Context, t *trace.Trace, options Options) (*Graph, error) {
	if file := store.Of(t).GraphFile; file != nil {
		return fromFile(ctx, t, file, options)
	}
	return FromTrace(ctx, t, options)
}

// FromTrace matches a trace's messages and collectives. It fails only if ctx ends.
func FromTrace(ctx context.Context, t *trace.Trace, options Options) (*Graph, error) {
	b, err := placeVertices(ctx, t, options, runOf(t))
	if err != nil {
		return nil, err
	}
	l := &linker{builder: b, meter: progress.From(ctx), backwardInto: make([]Backward, len(b.ranks))}
	l.meter.Expect(int64(t.Len()), progress.Events)
	result, err := match.Match(ctx, l.ranksToMatch(), l, b.Cache().PieceEvents())
	if err != nil {
		return nil, err
	}
	b.trim()
	b.hasLooseEnds = l.foundLoose.Load()
	for _, own := range l.backwardInto {
		b.backward = Backward{b.backward.Count + own.Count, max(b.backward.Furthest, own.Furthest)}
	}
	if err := b.groupCollectives(ctx, result.Tallies); err != nil {
		return nil, err
	}
	if options.AllEvents {
		if err := b.addSideEdges(ctx); err != nil {
			return nil, err
		}
	}
	return seal(b.columns), nil
}

func (l *linker) ranksToMatch() []match.Rank {
	commIndex := stream.CommIndex(l.trace)
	ranks := make([]match.Rank, len(l.ranks))
	for i, r := range l.trace.Ranks() {
		l.resolvers = append(l.resolvers, stream.NewResolver(r, commIndex))
		ranks[i] = match.Rank{Number: r.Number(), Events: r.Len(), Source: source{l, i}}
	}
	return ranks
}

// source fills in a rank's vertices as the matcher reads their events, so that both use the same pages.
type source struct {
	linker *linker
	rank   int
}

func (s source) Next(limit int) (stream.Ops, bool) {
	resolver := s.linker.resolvers[s.rank]
	ops, more := resolver.Next(limit)
	s.linker.fill(s.rank, resolver.Done())
	return ops, more
}

// linker is the matcher's Sink: it writes each result into the vertices.
type linker struct {
	*builder
	resolvers    []*stream.Resolver
	backwardInto []Backward // by rank
	foundLoose   atomic.Bool
	meter        *progress.Meter
	// done counts the events that were read by the last round, and doneAtCut those by the last cut.
	done, doneAtCut int
}

// EndRound cuts the run wherever the ranks have read a piece's worth of events.
func (l *linker) EndRound() {
	l.trim()
	done := 0
	for _, r := range l.resolvers {
		done += r.Done()
	}
	l.meter.Add(int64(done - l.done))
	l.done = done
	if piece := l.Cache().PieceEvents(); piece == 0 || done-l.doneAtCut < piece {
		return
	}
	cut := make([]int32, len(l.ranks))
	for i, r := range l.resolvers {
		cut[i] = int32(r.Done())
	}
	l.cuts, l.doneAtCut = append(l.cuts, cut), done
}

// vertexOf returns the vertex of an operation that has one.
func (l *linker) vertexOf(rank int, op *stream.Op) int {
	v, _ := l.VertexFrom(rank, op.Event-l.ranks[rank].events.Offset())
	return v
}

func (l *linker) Pair(source, dest int, send, receive *stream.Op) {
	sendVertex := outside
	if send.State == stream.Stored {
		sendVertex = l.vertexOf(source, send)
	}
	link := l.receive(dest, receive, sendVertex, l.ranks[source].events.Number(), send.Bytes)
	if sendVertex >= 0 {
		l.vertices.Edit(sendVertex).setLink(link)
	}
	// A row that was typed without times has zeros.
	if send.Time > receive.Time && receive.Time != 0 && min(sendVertex, link) >= 0 {
		own := &l.backwardInto[dest]
		own.Count, own.Furthest = own.Count+1, max(own.Furthest, send.Time-receive.Time)
	}
}

// receive gives a receive its link to a send, and returns the send's link to it.
func (l *linker) receive(dest int, receive *stream.Op, link, source int, size int64) int {
	if receive.State == stream.Outside {
		return outside
	}
	if receive.State != stream.Stored {
		l.foundLoose.Store(true)
		return abandoned
	}
	v := l.vertexOf(dest, receive)
	x := l.vertices.Edit(v)
	x.setLink(link)
	x.Peer = int32(source)
	// Only the sender knows the size for sure.
	if size != receive.Bytes && size != store.UnknownSize {
		l.resize(v, x, size)
	}
	return v
}

func (l *linker) Loose(rank int, op *stream.Op, isUncertain bool) {
	if op.State != stream.Stored && op.State != stream.Cancelled {
		return
	}
	l.foundLoose.Store(true)
	x := l.vertices.Edit(l.vertexOf(rank, op))
	peer, present := l.RankIndex(int(op.Peer))
	switch {
	case op.State == stream.Cancelled:
		x.setLink(cancelled)
	case isUncertain:
		x.setLink(uncertain)
	case present && l.ranks[peer].unread:
		x.setLink(outside)
	}
}

func (l *linker) Pending(rank int, post *stream.Op) {
	events := l.ranks[rank].events
	l.report(diagnose.Finding{Cause: diagnose.NeverCompleted, At: diagnose.Call{Rank: events, Event: post.Start - events.Offset()}})
}

// Join links a collective to its turn, from which groupOf finds its group.
func (l *linker) Join(rank int, op *stream.Op, n int) {
	x := l.vertices.Edit(l.vertexOf(rank, op))
	function := store.Of(l.ranks[rank].events).Events.At(int(x.Event), store.FieldFunction)
	x.linkLow, x.linkHigh = uint32(n), int16(min(function, manyFunctions))
	if op.Comm == 0 {
		x.flags |= onWorld
	}
	if op.Bytes == 0 {
		x.flags |= sizeless
	}
}
