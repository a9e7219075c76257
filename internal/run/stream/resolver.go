// Package stream reads a rank's events in order, as rows or as operations.
//
// An event is named by its position: its place among the rank's events in the whole run, from 0.
package stream

import (
	"slices"
	"time"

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

func (r *Resolver) readUntil(end int) {
	// Usually only a receive's completion matters, and that has a kind of its own.
	otherEndings := r.mayCancel || r.omitted != nil || r.events.HasStatus(trace.Freed)
	for i, e := range Rows(r.events, r.done, end) {
		flags, position := e.Field(store.FieldFlags), r.events.Offset()+i
		switch kind := trace.Kind(flags & store.KindMask); {
		case kind == trace.Send && flags&store.VertexFlag != 0:
			r.addSend(e, position)
		case kind == trace.Send:
		case kind == trace.Post:
			r.addPost(e, position)
		case kind == trace.Recv:
			r.addReceive(e, position)
		case kind == trace.Collective:
			describe(grow(&r.collectives), e, position)
		case otherEndings && e.Field(store.FieldOrigin) != 0 && e.Status() != trace.Blocked:
			r.endRequest(position-int(e.Field(store.FieldOrigin)), e.Status())
		}
	}
	r.done = end
}

func grow(ops *[]Op) *Op {
	*ops = append(*ops, Op{})
	return &(*ops)[len(*ops)-1]
}

// describe makes op the operation that an event is by itself.
func describe(op *Op, e *Row, position int) {
	op.Start, op.Event, op.State, op.Count = position, position, Stored, 1
	op.Peer, op.Tag, op.Bytes = int32(e.Field(store.FieldPeer))+trace.NoPeer, int32(e.Field(store.FieldTag)), e.Field(store.FieldBytes)
	if op.Comm = 0; e.Field(store.FieldComm) != 0 {
		op.Comm = int32(e.Comm())
	}
}

func (r *Resolver) addSend(e *Row, position int) {
	op := grow(&r.sends.ops)
	describe(op, e, position)
	op.Time = time.Duration(e.Field(store.FieldStart))
	if !r.mayCancel {
		return
	}
	switch f := e.Function(); {
	case e.Status() == trace.Cancelled:
		op.State, op.Count = Cancelled, 0
	case f.NonBlocking || f.Class == trace.ClassUnknown:
		op.State = open
	}
}

func (r *Resolver) addPost(e *Row, position int) {
	if e.Status() != trace.Cancelled && e.Status() != trace.Failed {
		op := grow(&r.receives.ops)
		describe(op, e, position)
		op.State = open
	}
}

func (r *Resolver) addReceive(e *Row, position int) {
	start := position - int(e.Field(store.FieldOrigin))
	var op *Op
	if start == position {
		op = grow(&r.receives.ops)
	} else {
		op = r.receives.findOpen(start)
	}
	if op == nil {
		return
	}
	switch postStored := op.Count > 0; {
	case e.Field(store.FieldFlags)&store.VertexFlag != 0:
		describe(op, e, position)
		op.Time = time.Duration(e.Field(store.FieldStart) + e.Field(store.FieldDuration))
	case e.Status() == trace.Freed && postStored:
		op.endWithoutMessage(Outside)
	case e.Status() != trace.Blocked:
		op.State, op.Count = Void, 0
	case postStored:
		// The post stays open, and is pending at the end.
	default:
		describe(op, e, position)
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
