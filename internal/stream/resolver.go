package stream

import "github.com/tracecomp/tracecomp/trace"

// Resolver is a filter on a cursor. It follows each request from its start to its end, and
// gives the operations that matching needs. It holds only those that queue must.
type Resolver struct {
	cursor    *Cursor
	commIndex map[string]int32
	begun     bool

	sends, receives queue
	collectives     []Op
}

// NewResolver returns a resolver. commIndex numbers the communicators that omitted operations name.
func NewResolver(c *Cursor, commIndex map[string]int32) *Resolver {
	return &Resolver{cursor: c, commIndex: commIndex}
}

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
	for limit > 0 {
		batch, ok := r.cursor.Next(limit)
		if !ok {
			r.finish()
			return Ops{r.sends.ops, r.receives.ops, r.collectives}, false
		}
		r.add(batch)
		limit -= batch.To - batch.From
	}
	return Ops{r.sends.release(), r.receives.release(), r.collectives}, true
}

func (r *Resolver) add(b Batch) {
	events := b.Events
	// Usually only a receive's completion matters, and that has a kind of its own.
	otherEndings := r.cursor.mayCancel || r.cursor.omitted != nil || events.HasStatus(trace.Freed)
	for i := b.From; i < b.To; i++ {
		switch kind := events.Kind(i); {
		case kind == trace.Send:
			r.addSend(events, i)
		case kind == trace.Post:
			r.addPost(events, i)
		case kind == trace.Recv:
			r.addReceive(events, i)
		case kind == trace.Collective:
			describe(grow(&r.collectives), events, i)
		case otherEndings && events.Origin(i) != i && events.Status(i) != trace.Blocked:
			r.endRequest(events.Offset()+events.Origin(i), events.Status(i))
		}
	}
}

func grow(ops *[]Op) *Op {
	*ops = append(*ops, Op{})
	return &(*ops)[len(*ops)-1]
}

// describe makes op the operation that event i is by itself.
func describe(op *Op, events *trace.Rank, i int) {
	op.Start = events.Offset() + i
	op.Event = op.Start
	op.Peer, op.Comm, op.Tag = int32(events.Peer(i)), int32(events.Comm(i)), int32(events.Tag(i))
	op.State, op.Count = Stored, 1
}

func (r *Resolver) addSend(events *trace.Rank, i int) {
	if !events.IsVertex(i) {
		return
	}
	op := grow(&r.sends.ops)
	describe(op, events, i)
	op.Bytes = events.Bytes(i)
	if !r.cursor.mayCancel {
		return
	}
	switch f := events.Function(i); {
	case events.Status(i) == trace.Cancelled:
		op.State, op.Count = Cancelled, 0
	case f.NonBlocking || f.Class == trace.ClassUnknown:
		op.State = open
	}
}

func (r *Resolver) addPost(events *trace.Rank, i int) {
	if status := events.Status(i); status != trace.Cancelled && status != trace.Failed {
		op := grow(&r.receives.ops)
		describe(op, events, i)
		op.State = open
	}
}

func (r *Resolver) addReceive(events *trace.Rank, i int) {
	start := events.Offset() + events.Origin(i)
	var op *Op
	if start == events.Offset()+i {
		op = grow(&r.receives.ops)
	} else {
		op = r.receives.findOpen(start)
	}
	if op == nil {
		return
	}
	switch postStored := op.Count > 0; {
	case events.IsVertex(i):
		describe(op, events, i)
	case events.Status(i) == trace.Freed && postStored:
		op.endWithoutMessage(Outside)
	case events.Status(i) != trace.Blocked:
		op.State, op.Count = Void, 0
	case postStored:
		// The post stays open, and is pending at the end.
	default:
		describe(op, events, i)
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
