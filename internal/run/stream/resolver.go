// Package stream reads a rank's events in order, as rows or as operations.
//
// An event is named by its position: its place among the rank's events in the whole run, from 0.
package stream

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Resolver reads a rank's events. It follows each request from its start to its end, and
// gives the operations that matching needs. It holds only those that queue must.
type Resolver struct {
	events    *trace.Rank
	done      int            // the events that have been read
	omitted   *store.Omitted // nil if nothing is left out
	mayCancel bool           // some request may end by being cancelled
	commIndex map[string]int32
	begun     bool
	hasComms  bool // the batch at hand uses other communicators than the world

	sends, receives queue
	collectives     []Op
}

// NewResolver returns a resolver. commIndex numbers the communicators that omitted operations name.
func NewResolver(events *trace.Rank, commIndex map[string]int32) *Resolver {
	r := &Resolver{events: events, omitted: store.Of(events).Omitted, commIndex: commIndex}
	r.mayCancel = events.HasStatus(trace.Cancelled) || r.omitted != nil && slices.ContainsFunc(r.omitted.Ops, isCancelledSend)
	return r
}

func isCancelledSend(op store.OmittedOp) bool { return op.Role == store.Sends && op.Count == 0 }

// Done returns how many events have been read.
func (r *Resolver) Done() int { return r.done }

// Next reads up to limit events, and returns the operations that are settled by then, which
// are valid until the next call. The last call reports false, and returns all that are left.
// Only that call returns vague receives.
func (r *Resolver) Next(limit int) (ops Ops, more bool) {
	r.sends.dropReleased(limit)
	r.receives.dropReleased(limit)
	r.collectives = r.collectives[:0]
	if !r.begun {
		r.begun = true
		r.addEarlier()
	}
	left := r.events.Len() - r.done
	r.readUntil(r.done + min(limit, left))
	if limit > left {
		r.finish()
		return Ops{r.sends.ops, r.receives.ops, r.collectives}, false
	}
	return Ops{r.sends.release(), r.receives.release(), r.collectives}, true
}

// event is the fields of one event that every operation needs.
type event struct {
	rank      *trace.Rank
	index     int
	flags     int64
	peer, tag int32
}

func (e *event) isVertex() bool       { return e.flags&store.VertexFlag != 0 }
func (e *event) status() trace.Status { return trace.Status(e.flags >> store.StatusShift) }

func (r *Resolver) readUntil(end int) {
	events, table := r.events, &store.Of(r.events).Events
	// Usually only a receive's completion matters, and that has a kind of its own.
	otherEndings := r.mayCancel || r.omitted != nil || events.HasStatus(trace.Freed)
	r.hasComms = table.Used(store.FieldComm)
	var room [3]column.Run
	e := event{rank: events} // a new value for each event would stall on being copied
	for first := r.done; first < end; {
		flags := table.Read(store.FieldFlags, first, end, &room[0])
		peers := table.Read(store.FieldPeer, first, end, &room[1])
		tags := table.Read(store.FieldTag, first, end, &room[2])
		for j := range flags {
			e.index, e.flags, e.peer, e.tag = first+j, flags[j], int32(peers[j])+trace.NoPeer, int32(tags[j])
			switch kind := trace.Kind(e.flags & store.KindMask); {
			case kind == trace.Send:
				r.addSend(&e)
			case kind == trace.Post:
				r.addPost(&e)
			case kind == trace.Recv:
				r.addReceive(&e)
			case kind == trace.Collective:
				r.describe(grow(&r.collectives), &e)
			case otherEndings && events.Origin(e.index) != e.index && e.status() != trace.Blocked:
				r.endRequest(events.Offset()+events.Origin(e.index), e.status())
			}
		}
		first += len(flags)
	}
	r.done = end
}

func grow(ops *[]Op) *Op {
	*ops = append(*ops, Op{})
	return &(*ops)[len(*ops)-1]
}

// describe makes op the operation that an event is by itself.
func (r *Resolver) describe(op *Op, e *event) {
	op.Start = e.rank.Offset() + e.index
	op.Event = op.Start
	op.Peer, op.Comm, op.Tag = e.peer, 0, e.tag
	op.State, op.Count = Stored, 1
	if r.hasComms {
		op.Comm = int32(e.rank.Comm(e.index))
	}
}

func (r *Resolver) addSend(e *event) {
	if !e.isVertex() {
		return
	}
	op := grow(&r.sends.ops)
	r.describe(op, e)
	op.Bytes = e.rank.Bytes(e.index)
	if !r.mayCancel {
		return
	}
	switch f := e.rank.Function(e.index); {
	case e.status() == trace.Cancelled:
		op.State, op.Count = Cancelled, 0
	case f.NonBlocking || f.Class == trace.ClassUnknown:
		op.State = open
	}
}

func (r *Resolver) addPost(e *event) {
	if e.status() != trace.Cancelled && e.status() != trace.Failed {
		op := grow(&r.receives.ops)
		r.describe(op, e)
		op.State = open
	}
}

func (r *Resolver) addReceive(e *event) {
	origin := e.rank.Origin(e.index)
	start := e.rank.Offset() + origin
	var op *Op
	if origin == e.index {
		op = grow(&r.receives.ops)
	} else {
		op = r.receives.findOpen(start)
	}
	if op == nil {
		return
	}
	switch postStored := op.Count > 0; {
	case e.isVertex():
		r.describe(op, e)
		op.Bytes = e.rank.Bytes(e.index)
	case e.status() == trace.Freed && postStored:
		op.endWithoutMessage(Outside)
	case e.status() != trace.Blocked:
		op.State, op.Count = Void, 0
	case postStored:
		// The post stays open, and is pending at the end.
	default:
		r.describe(op, e)
		op.endWithoutMessage(Blocked)
	}
	op.Start = start
}

// endRequest ends the operation that began at a position, other than by receiving a message.
func (r *Resolver) endRequest(start int, status trace.Status) {
	if send := r.sends.findOpen(start); send != nil {
		send.State = Stored
		if status == trace.Cancelled {
			send.State, send.Count = Cancelled, 0
		}
		return
	}
	switch post := r.receives.findOpen(start); {
	case post == nil || status == trace.Returned && post.Count > 0:
	case status == trace.Freed && post.Count > 0:
		post.endWithoutMessage(Outside)
	default:
		post.State, post.Count = Void, 0
	}
}

// finish settles what is still open at the end of the rank.
func (r *Resolver) finish() {
	r.addLater()
	for i := range r.sends.ops {
		if op := &r.sends.ops[i]; op.State == open {
			op.State = Stored
		}
	}
	for i := range r.receives.ops {
		switch op := &r.receives.ops[i]; {
		case op.State != open:
		case op.Count == 0:
			op.State = Void
		default:
			op.endWithoutMessage(Pending)
		}
	}
}
