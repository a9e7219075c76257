// Package predict replays a run with its work as recorded, and with its messages on other networks.
//
// Read turns each event into an operation, and gathers the times to which a network is fitted.
// Play then follows the operations in the replay of package waits, by the rules of package network.
package predict

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// Run is a run that is ready to be played.
type Run struct {
	*waits.Run
	graph *graphdata.Graph
	ranks []*trace.Rank
	// operations and uses are by event. Before has, by rank, the index of its first event.
	operations *spool.Column[operation]
	uses       waits.Uses
	before     []int
	// No send of up to alwaysEager bytes is held in any trial.
	alwaysEager int64
	samples     samples
	lost        atomic.Int64
}

// operation is what one event does on the network.
type operation struct {
	bytes int64
	// Peer is the index of the rank at the other end, and other the event there that sent the message or posted its receive.
	// For a collective, they are the member's place and the collective's index, and bytes is the number of members.
	peer, other int32
	// start is the rank's own event that began the operation.
	start int32
	flags flags
}

type flags uint16

const (
	posts flags = 1 << iota
	sends
	joins // a collective
	endsSend
	endsReceive
	endsCollective
	probes
	// free means that it takes no time: its peer is MPI_PROC_NULL, or it is failed polls that only waited for the call after them.
	free
	works // it is failed polls with work between them
	// unmatched means that the other end is not in the trace, so that the call takes as long as it did.
	unmatched
	synchronous
	mayHold // the message's receive and send need each other's starts
	// continued means that the call has a further event.
	continued
)

func (o *operation) is(f flags) bool { return o.flags&f != 0 }

// reader fills in the operations.
type reader struct {
	*Run
	probed   *spool.Column[int]
	hosts    []int32
	hasModes bool // some send is synchronous or buffered
}

// Read prepares a run from waits.MeasureForModel. No trial may have an eager limit below alwaysEager.
// Hosts is nil, or has each rank's. It fails only if ctx ends.
func Read(ctx context.Context, g *graphdata.Graph, measured *waits.Run, alwaysEager int64, hosts []int32) (*Run, error) {
	t := g.Trace()
	run := &Run{
		Run: measured, graph: g, ranks: t.Ranks(), alwaysEager: alwaysEager,
		operations: spool.NewColumn[operation](g.Cache(), t.Len()), uses: waits.NewUses(t.Len()),
	}
	for _, events := range run.ranks {
		run.before = append(run.before, store.Of(events).Before)
	}
	probed, err := waits.FindProbedSends(ctx, g)
	if err != nil {
		return nil, err
	}
	defer probed.Free()
	hasModes := slices.ContainsFunc(t.Functions(), func(f trace.Function) bool { return f.Synchronous || f.Buffered })
	r := &reader{run, probed, hosts, hasModes}
	run.samples.classes = map[class]*sums{}
	return run, engine.Walk(ctx, g, r.visit, run.operations)
}

// Free gives up the run's memory and disk.
func (r *Run) Free() { r.operations.Free() }

func (r *reader) visit(s *sampler, p engine.Piece) {
	next := waits.None
	for event, e := range stream.Rows(p.Events, p.First, p.End) {
		c, o := next, r.operations.Edit(r.before[p.Rank]+event)
		if event == p.First {
			c = r.CallOf(p.Rank, event)
		}
		if next = waits.None; event+1 < p.Events.Len() {
			next = r.CallOf(p.Rank, event+1)
		}
		r.describe(o, causal.Call{Rank: p.Rank, Event: event}, e)
		s.add(o, r.hosts != nil && o.is(sends|endsSend|endsReceive) && r.hosts[o.peer] != r.hosts[p.Rank])
		if next == c {
			o.flags |= continued
		} else {
			s.endCall(r.At(c), e.Function(), e.Bytes)
		}
	}
	r.samples.take(s)
}

func (r *reader) describe(o *operation, own causal.Call, e *stream.Row) {
	o.start = int32(own.Event) - int32(e.Field(store.FieldOrigin))
	f, kind := e.Function(), e.Kind()
	switch status := e.Status(); {
	case status == trace.Failed:
		if waits.IsSpin(r.ranks[own.Rank], own.Event) {
			o.flags = free
		} else if e.Repeat() > 1 {
			o.flags = works
		}
		return
	case status != trace.Returned:
		return
	case f.PointToPoint() && e.Peer() == trace.NullPeer:
		o.flags = free
		return
	case kind == trace.Post:
		o.flags = posts
	case kind == trace.Send || kind == trace.Collective:
		r.describeStart(o, own, e)
	}
	if f.Class == trace.ClassProbe && kind != trace.Recv {
		if send := *r.probed.At(r.before[own.Rank] + own.Event) - 1; send >= 0 {
			sender := r.graph.CallOf(send)
			o.bytes = r.graph.BytesOf(send, r.graph.At(send))
			o.flags |= probes | r.modeOf(sender, o.bytes)
			r.need(o, sender)
		}
	} else if kind == trace.Recv || int(o.start) != own.Event || o.is(sends|joins) && !f.NonBlocking {
		r.describeEnd(o, own)
	}
}

func (r *reader) describeStart(o *operation, own causal.Call, e *stream.Row) {
	v, isVertex := r.graph.VertexFrom(own.Rank, own.Event)
	if !isVertex {
		return
	}
	if e.Kind() == trace.Collective {
		r.describeMember(o, v, joins)
		return
	}
	x := r.graph.At(v)
	if peer, isKnown := r.graph.RankIndex(int(x.Peer)); isKnown {
		o.flags, o.peer, o.bytes = sends, int32(peer), r.graph.BytesOf(v, x)
		if o.flags |= r.modeOf(own, o.bytes); !hasPartner(x) {
			r.lost.Add(1)
		}
	}
}

func hasPartner(x *graphdata.Vertex) bool {
	_, has := x.Partner()
	return has
}

// Lost returns the number of messages whose receive the trace lacks.
func (r *Run) Lost() int { return int(r.lost.Load()) }

func (r *reader) describeMember(o *operation, v int, role flags) {
	if m, isMember := r.graph.MembershipOf(v); isMember && m.Consistent && m.Size > 1 {
		o.flags, o.peer, o.other, o.bytes = o.flags|role, int32(m.Place), int32(m.Index), int64(m.Size)
	}
}

// modeOf returns whether a send is synchronous, and whether it may be held.
func (r *reader) modeOf(send causal.Call, bytes int64) flags {
	if r.hasModes {
		if f := r.ranks[send.Rank].Function(send.Event); f.Synchronous {
			return synchronous | mayHold
		} else if f.Buffered {
			return 0
		}
	}
	if bytes > r.alwaysEager {
		return mayHold
	}
	return 0
}

// describeEnd is for an event that may end a send, a receive or a collective.
func (r *reader) describeEnd(o *operation, own causal.Call) {
	v, ends := r.graph.OperationEndedBy(own)
	if !ends {
		return
	}
	x := r.graph.At(v)
	if x.Kind == trace.Collective {
		r.describeMember(o, v, endsCollective)
		return
	}
	partner, isMatched := x.Partner()
	if !isMatched || x.Kind == trace.Send && r.graph.At(partner).Kind != trace.Recv {
		o.flags |= unmatched
		return
	}
	o.bytes = r.graph.BytesOf(v, x)
	if x.Kind == trace.Recv {
		r.describeReceive(o, own, r.graph.CallOf(partner))
		return
	}
	o.flags |= endsSend | r.modeOf(causal.Call{Rank: own.Rank, Event: int(o.start)}, o.bytes)
	if o.is(mayHold) {
		r.need(o, r.postOf(r.graph.CallOf(partner)))
		r.uses.Add(r.before[own.Rank] + int(o.start))
	} else {
		o.peer = int32(r.graph.RankIndexOf(partner))
	}
}

func (r *reader) describeReceive(o *operation, own, send causal.Call) {
	if r.ranks[send.Rank].HasStatus(trace.Blocked) && r.ranks[send.Rank].Status(send.Event) != trace.Returned {
		o.flags |= unmatched
		return
	}
	o.flags |= endsReceive | r.modeOf(send, o.bytes)
	r.need(o, send)
	if int(o.start) != own.Event {
		o.start = int32(r.postOf(own).Event)
	}
	if int(o.start) == own.Event {
		o.flags |= posts
	}
	if o.is(mayHold) {
		r.uses.Add(r.before[own.Rank] + int(o.start))
	}
}

// postOf returns the event that posted a receive, which is the receive itself if the trace has no other.
func (r *reader) postOf(receive causal.Call) causal.Call {
	events := r.ranks[receive.Rank]
	if origin := events.Origin(receive.Event); origin >= 0 && events.Kind(origin) == trace.Post {
		receive.Event = origin
	}
	return receive
}

// need makes an operation depend on the start of another.
func (r *reader) need(o *operation, other causal.Call) {
	o.peer, o.other = int32(other.Rank), int32(other.Event)
	r.uses.Add(r.before[other.Rank] + other.Event)
}
