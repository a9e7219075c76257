package dumpi

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/trace"
)

// maxDepth is how many nested user functions are remembered.
const maxDepth = 1 << 16

// sink takes a rank's events. A trace.RankBuilder is one.
type sink interface {
	Append(trace.Event) error
	Started(trace.Request) (trace.Operation, bool)
	Enter(region string)
	Position() int
}

// call is a record with its handles looked up.
type call struct {
	*record
	comm        *binding
	bytes       int64
	sizeUnknown bool
	stack       string
	object      object
	group       []int // of an epoch
}

// translator turns one rank's records into events.
type translator struct {
	world   *world
	process *process
	out     sink
	remarks remarks.Log

	// These follow the order of the file.
	handles handles
	made    []*step
	types   typeSizes
	objects map[objectHandle]object
	epochs  []*step
	samples callStacks

	// These follow the order of the events.
	requests requests
	stacks   map[int][]string // user functions, by thread
	event    trace.Event      // what the current call's events share
	err      error
}

func newTranslator(w *world, p *process, out sink) *translator {
	return &translator{
		world: w, process: p, out: out, types: newTypeSizes(p.typeSizes), objects: map[objectHandle]object{}, epochs: p.epochs,
		handles: handles{worldHandle: p.made[0], selfHandle: p.made[1]}, made: p.made[2:],
		requests: newRequests(), stacks: map[int][]string{},
	}
}

func (t *translator) translate(ctx context.Context, s *scanner, file io.ReaderAt) error {
	threads := t.process.threads
	m := merger{lag: threads.lag, last: map[int]time.Duration{}}
	var c call
	_, err := s.scan(ctx, file, t.process.metadata, func(r *record) error {
		t.bind(&c, r)
		if threads.several {
			return m.add(&c, t.emit)
		}
		return t.emit(&c)
	})
	if err != nil {
		return err
	}
	return m.release(math.MaxInt64, t.emit)
}

// nextMade returns the survey's result for the next communicator.
func (t *translator) nextMade() *step {
	if len(t.made) == 0 { // the file has changed since the survey
		return &step{result: binding{comm: &comm{name: "unknown"}}}
	}
	s := t.made[0]
	t.made = t.made[1:]
	return s
}

func (t *translator) bind(c *call, r *record) {
	*c = call{record: r, stack: t.samples.next(r)}
	if r.has(argComm) {
		c.comm = &t.handles.lookup(r.arg[argComm], t.nextMade).result
	}
	if r.role == onObject || r.role == epochGroup {
		t.bindObject(c)
	}
	switch {
	case r.role.makesComm():
		t.handles.update(r, t.nextMade())
	case r.role == freeComm:
		t.handles.update(r, nil)
	case r.role == deriveType || r.role == opaqueType || r.role == typeSize:
		t.types.learn(r)
	case r.has(argType) || r.hasList(listTypes):
		t.types.missed = false
		bytes := t.types.volume(r)
		if r.role == alltoall {
			bytes = times(bytes, len(c.comm.peers()))
		}
		c.bytes, c.sizeUnknown = int64(bytes), t.types.missed
	}
}

// emit gives the events of one call, of which there is at least one.
func (t *translator) emit(c *call) error {
	t.event = trace.Event{Function: c.Name, Kind: trace.Local, Peer: trace.NoPeer, Thread: c.thread}
	if c.timed {
		t.event.Start, t.event.End = c.start-t.process.zero, c.end-t.process.zero
	}
	if c.role == enter || c.role == leave || len(t.stacks) > 0 {
		t.event.Site = t.site(c)
	}
	t.event.Site = cmp.Or(c.stack, t.event.Site)
	switch c.role {
	case send:
		t.send(c)
	case sendrecv:
		t.send(c)
		t.receive(c)
	case recv:
		t.receive(c)
	case post, prepareRecv:
		t.post(c)
	case prepareSend:
		t.send(c)
	case start:
		t.start(c)
	case completeAll, completeAny, completeSome:
		t.complete(c)
	case freeRequest:
		t.free(c)
	case cancel:
		t.requests.cancelled[t.requests.name(c.arg[argRequest])] = true
	case probe:
		t.probe(c)
	case collective, alltoall:
		t.collective(c)
	case onObject, epochGroup:
		t.describeObjectCall(c)
	default:
		if c.Class == trace.ClassCommunicator && c.comm != nil {
			t.event.Comm = c.comm.name
		}
	}
	if !t.event.Continues {
		t.add(&t.event)
	}
	return t.err
}

func (t *translator) add(e *trace.Event) {
	if t.err == nil {
		t.err = t.out.Append(*e)
	}
	t.event.Continues = true
}

func (t *translator) remark(kind trace.NoteKind, format string, arguments ...string) {
	t.remarks.Add(kind, t.process.rank, t.out.Position(), format, arguments...)
}

// site follows the user functions that the tracer recorded, and returns the innermost.
func (t *translator) site(c *call) string {
	stack := t.stacks[c.thread]
	if c.role == enter && len(stack) < maxDepth {
		label, ok := t.process.labels[c.arg[argAddress]]
		if !ok || label == "" {
			label = fmt.Sprintf("%#x", uint64(c.arg[argAddress]))
		}
		stack = append(stack, label)
		t.stacks[c.thread] = stack
		t.out.Enter(label)
	}
	if len(stack) == 0 {
		return ""
	}
	if c.role == leave {
		t.stacks[c.thread] = stack[:len(stack)-1]
	}
	return stack[len(stack)-1]
}

// worldRank translates a rank of a communicator, or gives NoPeer and takes note.
func (t *translator) worldRank(b *binding, rank int) int {
	if peers := b.peers(); rank < len(peers) {
		if b.assumption != "" {
			t.remark(trace.NoteUncertain, "a communicator was made by %s, and %s", b.origin, b.assumption)
		}
		return peers[rank]
	}
	switch {
	case b.origin != "" && b.own() == nil:
		t.remark(trace.NoteUncertain, "the members of a communicator made by %s are unknown, so a call on it is left unmatched", b.origin)
	default:
		t.remark(trace.NoteUncertain, "a call names a rank that its communicator, made by %s, lacks; it is left unmatched", cmp.Or(b.origin, "MPI_Init"))
	}
	return trace.NoPeer
}

func (t *translator) send(c *call) {
	e := t.event
	e.Kind, e.Peer, e.Tag, e.Comm, e.Bytes = trace.Send, trace.NullPeer, max(c.arg[argTag], 0), c.comm.name, c.bytes
	if c.arg[argDest] >= 0 {
		e.Peer = t.worldRank(c.comm, c.arg[argDest])
	}
	if e.Peer == trace.NoPeer {
		e.Kind = trace.Local
	} else if c.sizeUnknown {
		t.remark(trace.NoteRemark, "the size of a datatype is not recorded, so a message of it counts as empty")
	}
	t.begin(c, &e)
}

// envelope returns an event with the source and tag that a call asks for.
func (t *translator) envelope(c *call, kind trace.Kind) trace.Event {
	e := t.event
	e.Kind, e.Peer, e.Tag, e.Comm = kind, trace.NullPeer, max(c.arg[argRecvTag], anyTag), c.comm.name
	switch source := c.arg[argSource]; {
	case source == anySource && c.comm.own() != nil:
		if !t.process.nulls[channel{e.Comm, e.Tag}] {
			e.Peer = trace.AnyPeer
		}
	case source >= anySource:
		e.Peer = t.worldRank(c.comm, max(source, 0))
		if e.Peer == trace.NoPeer {
			e.Kind = trace.Local
		}
	}
	return e
}

func (t *translator) receive(c *call) {
	e := t.envelope(c, trace.Recv)
	var open trace.Wildcard
	if e.Peer == trace.AnyPeer {
		open |= trace.WildSource
	}
	if e.Tag == trace.AnyTag {
		open |= trace.WildTag
	}
	if s, ok := c.status(0); ok && e.Kind == trace.Recv {
		t.applyStatus(&e, s, c.comm)
	}
	if e.Kind == trace.Recv && e.Peer != trace.NullPeer {
		e.Wildcard = open
	}
	t.add(&e)
}

// applyStatus fills in a receive from its status. Under MPICH, what looked like a wildcard may prove
// to be MPI_PROC_NULL: its status then has no source, or is all zeros.
func (t *translator) applyStatus(e *trace.Event, s status, b *binding) {
	if e.Peer == trace.AnyPeer && (s.source < 0 || s == status{} && e.Tag > 0) {
		e.Peer = trace.NullPeer
	}
	if e.Peer == trace.NullPeer {
		return
	}
	if e.Peer == trace.AnyPeer && s.source < len(b.peers()) {
		e.Peer = t.worldRank(b, s.source)
	}
	if e.Tag == trace.AnyTag {
		e.Tag = max(s.tag, anyTag)
	}
	e.Bytes = int64(max(s.bytes, 0))
}

func (t *translator) post(c *call) {
	e := t.envelope(c, trace.Post)
	e.Bytes = c.bytes
	if e.Peer == trace.AnyPeer {
		t.requests.comms[e.Comm] = c.comm
	}
	t.begin(c, &e)
}

func (t *translator) probe(c *call) {
	e := t.envelope(c, trace.Local)
	if c.has(argFlag) && c.arg[argFlag] == 0 {
		e.Status = trace.Failed
	} else if s, ok := c.status(0); ok && e.Peer != trace.NoPeer {
		t.applyStatus(&e, s, c.comm)
	}
	t.add(&e)
}

func (t *translator) collective(c *call) {
	e := &t.event
	e.Kind, e.Comm, e.Bytes = trace.Collective, c.comm.name, c.bytes
	// On the root's side of an intercommunicator, MPI_ROOT and MPI_PROC_NULL may be stored alike.
	if c.has(argRoot) && c.arg[argRoot] >= 0 {
		e.Peer = t.worldRank(c.comm, c.arg[argRoot])
	} else if c.comm.own() == nil || c.comm.assumption != "" {
		t.worldRank(c.comm, 0)
	}
}
