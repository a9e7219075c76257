package simgrid

import (
	"math"

	"github.com/tracecomp/tracecomp/trace"
)

// The values that stand for MPI's constants.
const (
	undefinedPeer = -333 // any source in a receive, and the null process in a send
	anyTag        = -444
	anySource     = -555
	nullProcess   = -666
)

// envelope is all that a wait says about its request.
type envelope struct{ source, dest, tag int }

// ofCollective stands for every non-blocking collective, whose waits have meaningless ranks.
var ofCollective = envelope{tag: math.MinInt}

// call is a line with its arguments understood.
type call struct {
	*action
	// kind is Send, Recv, Post, Collective or Local.
	kind      trace.Kind
	peer, tag int
	bytes     int64
	source    int // of the receiving half of an MPI_Sendrecv
	args      collectiveArgs
	// starts says that the call makes a request, with the envelope that a wait for it has.
	starts   bool
	envelope envelope
	// requests is the length of a wait's array.
	requests    int
	sizeUnknown bool
}

func (t *run) parse(l *line, r *rank) (call, error) {
	a := arguments{line: l, worldSize: t.size, complete: r.file.traced && !t.old, usualSize: r.usualSize}
	c := call{action: l.action, kind: trace.Local, peer: trace.NoPeer}
	switch c.Class {
	case trace.ClassInit:
		r.usualSize = 1
		if len(l.words) > 0 {
			r.usualSize = typeSizes[0]
		}
	case trace.ClassSend, trace.ClassRecv:
		t.parseMessage(&c, &a)
	case trace.ClassSendrecv:
		c.kind, c.peer, c.source, c.bytes = trace.Send, a.destination(1), a.source(3), a.bytes(a.number(0), 4)
		c.starts = c.NonBlocking
	case trace.ClassStart:
		if len(l.words) == 0 {
			break
		}
		c.kind, c.peer, c.tag, c.bytes, c.starts = trace.Send, a.destination(0), a.tag(1), int64(max(a.number(2), 0)), true
		if c.peer == l.rank { // a receive, whose source is lost
			c.kind, c.peer = trace.Post, trace.AnyPeer
		}
	case trace.ClassComplete:
		t.parseWait(&c, &a)
	case trace.ClassCollective:
		c.kind, c.starts, c.args.notWorld = trace.Collective, c.NonBlocking, true
		if c.readArgs != nil {
			c.args = c.readArgs(&a)
		}
		c.bytes, c.args.notWorld = c.args.bytes, c.args.notWorld || c.args.root < 0 || c.args.root >= t.size
	case trace.ClassOneSided:
		c.peer, c.bytes = a.destination(0), a.bytes(a.optional(2), 3)
	default:
	}
	switch {
	case !c.starts || t.old:
	case c.Class == trace.ClassSendrecv:
		c.envelope = envelope{max(c.source, trace.AnyPeer), l.rank, 0}
	case c.kind == trace.Send:
		c.envelope = envelope{l.rank, max(c.peer, trace.AnyPeer), c.tag}
	case c.kind == trace.Post:
		c.envelope = envelope{max(c.peer, trace.AnyPeer), l.rank, c.tag}
	default:
		c.envelope = ofCollective
	}
	c.sizeUnknown = a.sizeUnknown && c.kind == trace.Send
	return c, a.err
}

func (t *run) parseMessage(c *call, a *arguments) {
	peer, countAt := a.destination, 2
	c.kind, c.starts = trace.Send, c.NonBlocking
	if c.Class == trace.ClassRecv {
		c.kind, peer = trace.Recv, a.source
		if c.NonBlocking {
			c.kind = trace.Post
		}
	}
	switch {
	case !t.old:
		c.peer, c.tag = peer(0), a.tag(1)
	case len(a.words) == 1 || c.kind != trace.Send && len(a.words) == 2 && a.number(0) >= t.size:
		// The old tracer leaves out a negative peer.
		c.peer, countAt = trace.AnyPeer, 0
		if c.kind == trace.Send {
			c.peer = trace.NullPeer
		}
	default:
		c.peer, countAt = peer(0), 1
	}
	// A receive's count is only the room that it has.
	if bytes := a.bytes(a.number(countAt), countAt+1); c.kind != trace.Recv {
		c.bytes = bytes
	}
}

func (t *run) parseWait(c *call, a *arguments) {
	switch {
	case !namesRequest(c.action):
		c.requests = math.MaxInt
		if len(a.words) > 0 {
			c.requests = a.number(0)
		}
	case t.old:
	case a.number(2) < 0 && a.number(2) != anyTag:
		c.envelope = ofCollective
	default:
		shift := 0
		if t.shifted {
			shift = 1
		}
		c.envelope = envelope{max(a.number(0)-shift, trace.AnyPeer), max(a.number(1)-shift, trace.AnyPeer), a.tag(2)}
	}
}

func (a *arguments) destination(i int) int {
	if peer := a.source(i); peer >= 0 {
		return peer
	}
	return trace.NullPeer
}

func (a *arguments) source(i int) int {
	switch peer := a.number(i); {
	case peer == undefinedPeer || peer == anySource:
		return trace.AnyPeer
	case peer == nullProcess:
		return trace.NullPeer
	case peer < 0 || peer >= trace.MaxRanks:
		a.fail("argument %d of %s is %d, which is no rank", i+1, a.name, peer)
		return 0
	default:
		return peer
	}
}

func (a *arguments) tag(i int) int {
	tag := a.number(i)
	if tag == anyTag {
		return trace.AnyTag
	} else if tag < 0 || tag > math.MaxInt32 {
		a.fail("argument %d of %s is %d, which is no tag", i+1, a.name, tag)
	}
	return tag
}
