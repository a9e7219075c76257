package otf2

import (
	"math"
	"strings"

	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/trace"
)

// translator turns one rank's calls into events.
type translator struct {
	*archive
	rank   int
	out    *trace.RankBuilder
	log    *remarks.Log
	totals totals

	live        requests
	objectNames map[*objectDef]string
	// readAhead reads the rank a second time, for the few records that depend on later ones.
	readAhead           func() (*lookahead, error)
	starts, collectives int
	frees               int

	event trace.Event
	err   error
}

func (t *translator) translate(l *location) error {
	c := &l.call
	if !c.isMPI {
		t.out.Enter(c.Name)
		return nil
	}
	t.event.Continues = false
	if c.implied && l.local.missing && t.eztrace == nil {
		t.noteUncertain("a location lacks its .def file and has MPI records outside MPI calls, so its calls and communicators may be misnamed")
	}
	failed := false
	for i := range c.operations {
		failed = failed || c.operations[i].kind == otf2spec.RequestTest
		t.addOperation(c, &c.operations[i])
	}
	if c.blocked && (!t.event.Continues || c.Class != trace.ClassSend) {
		t.block(c)
	} else if !t.event.Continues {
		e := t.blank(c)
		if c.On != trace.ObjectComm || c.Makes {
			t.describeObjectCall(c, e)
		}
		if failed {
			e.Status = trace.Failed
		} else if len(c.operations) == 0 {
			t.noteBare(c, e)
		}
		t.add(e)
	}
	return t.err
}

// noteBare is for a call that has no record of what it did.
func (t *translator) noteBare(c *call, e *trace.Event) {
	switch {
	case c.Class == trace.ClassCollective, c.Class == trace.ClassSendrecv && t.eztrace != nil:
		t.totals.countBare(c.Name, 1)
	case t.eztrace != nil:
	case c.Class == trace.ClassFree:
		t.frees++
	case c.Name == "MPI_Mrecv":
		// It took some message, and the counts often say which.
		e.Kind, e.Peer, e.Tag = trace.Recv, trace.AnyPeer, trace.AnyTag
		fallthrough
	case c.Name == "MPI_Imrecv", c.Class == trace.ClassSendrecv && c.NonBlocking, c.Joint && strings.HasSuffix(c.Name, "_init"):
		count(&t.totals.Unrecorded, c.Name, 1)
	}
}

// noteFreed is for the end of a rank.
func (t *translator) noteFreed() {
	if freed := min(t.frees, t.live.live); freed > 0 {
		count(&t.totals.Unrecorded, "MPI_Request_free", freed)
	}
}

// blank returns the call's next event, with nothing of a record in it. Filling it in place is much faster than a new value.
func (t *translator) blank(c *call) *trace.Event {
	e := &t.event
	e.Function, e.Start, e.End, e.Site, e.Thread = c.Name, c.start, c.end, c.site, c.thread
	e.Kind, e.Status, e.Peer, e.Tag, e.Bytes, e.Comm, e.Request = trace.Local, trace.Returned, trace.NoPeer, 0, 0, "", trace.NoRequest
	e.Arguments = ""
	return e
}

func (t *translator) add(e *trace.Event) {
	if t.err == nil {
		t.err = t.out.Add(e)
	}
	t.event.Continues = true
}

func (t *translator) noteUncertain(text string) {
	t.log.Add(trace.NoteUncertain, t.rank, t.out.Position(), text)
}

// block adds the call that a rank never returned from. What it waited for is recorded only on return.
func (t *translator) block(c *call) {
	e := t.blank(c)
	e.Status = trace.Blocked
	t.describeObjectCall(c, e)
	if c.Class == trace.ClassRecv || c.Class == trace.ClassSendrecv {
		e.Kind, e.Peer, e.Tag = trace.Recv, trace.AnyPeer, trace.AnyTag
	}
	t.add(e)
}

func (t *translator) addOperation(c *call, o *operation) {
	e := t.blank(c)
	switch o.kind {
	case otf2spec.Send, otf2spec.Isend:
		t.message(e, o, trace.Send)
		if o.kind == otf2spec.Isend {
			t.begin(c, e, o)
		} else if c.blocked && c.Class == trace.ClassSend {
			e.Status = trace.Blocked
		}
	case otf2spec.Recv:
		t.message(e, o, trace.Recv)
	case otf2spec.IrecvRequest:
		e.Kind = trace.Post
		t.begin(c, e, o)
		if e.Request == trace.NoRequest {
			e.Kind = trace.Local
			t.totals.LostReceives++
		}
	case otf2spec.Irecv:
		if t.eztrace.garbled(c) {
			t.totals.Garbled++
			return
		}
		t.message(e, o, trace.Recv)
		e.Request = t.live.end(o.request)
	case otf2spec.IsendComplete, otf2spec.RequestCancelled, otf2spec.CollectiveComplete:
		e.Request = t.live.end(o.request)
		if e.Request == trace.NoRequest {
			return
		}
		if o.kind == otf2spec.RequestCancelled {
			e.Status = trace.Cancelled
			if origin, _ := t.out.Started(e.Request); origin.Kind == trace.Post {
				e.Kind, e.Tag = trace.Recv, trace.AnyTag
			}
		}
	case otf2spec.CollectiveEnd:
		if c.Class == trace.ClassCommunicator && c.Joint && o.comm != nil {
			e.Comm = o.comm.name // so that the profile knows who waits for whom
			break
		}
		if int(o.collective) >= len(otf2spec.Collectives) || c.Class != trace.ClassCollective && c.Class != trace.ClassUnknown {
			return // the making of a handle, which the graph does not show
		}
		t.collective(c, e, o)
	case otf2spec.CollectiveRequest:
		t.beginCollective(c, e, o)
	default:
		return
	}
	t.add(e)
}

// message fills in a send or receive. A peer that no communicator has is MPI_PROC_NULL.
func (t *translator) message(e *trace.Event, o *operation, kind trace.Kind) {
	if kind == trace.Recv && int64(o.bytes) < 0 && t.eztrace == nil {
		t.log.Add(trace.NoteRemark, t.rank, 0, "Score-P has no size for a receive that got part of a derived type, so the sender's is taken")
		o.bytes = 0
	}
	switch {
	case int32(o.peer) < 0:
		e.Kind, e.Peer = kind, trace.NullPeer
	case o.comm == nil:
		t.noteUncertain("the definitions lack the members of a message's communicator, so it is left unmatched")
	case !o.plausible():
		t.noteUncertain("a message's record has an impossible peer, tag or size, so it is left unmatched")
	default:
		e.Kind, e.Peer, e.Tag, e.Bytes = kind, o.comm.peers[o.peer], int(o.tag), int64(o.bytes)
		if t.eztrace == nil || !t.eztrace.worldOnly || !o.comm.likeWorld {
			e.Comm = o.comm.name
		}
	}
}

// maxBytes is beyond any message.
const maxBytes = 1 << 50

func (o *operation) plausible() bool {
	return o.comm != nil && int64(o.peer) < int64(len(o.comm.peers)) && o.tag <= math.MaxInt32 && o.bytes <= maxBytes
}

func (t *translator) collective(c *call, e *trace.Event, o *operation) {
	if o.comm == nil {
		t.noteUncertain("the definitions lack the members of a collective's communicator, so it is kept as a local call")
		return
	}
	e.Kind, e.Comm = trace.Collective, o.comm.name
	f := &c.Function
	if f.Class != trace.ClassCollective {
		named := trace.Lookup(otf2spec.Collectives[o.collective])
		f = &named
	}
	e.Bytes = t.shareOf(f, o)
	switch {
	case o.peer == otf2spec.RootIsMe:
		e.Peer = t.rank
	case o.peer == otf2spec.RootOnOurSide:
		e.Peer = trace.NullPeer
	case o.peer != otf2spec.Undefined && int64(o.peer) < int64(len(o.comm.peers)):
		e.Peer = o.comm.peers[o.peer]
	}
}

// beginCollective takes a non-blocking collective's communicator from its completion.
func (t *translator) beginCollective(c *call, e *trace.Event, o *operation) {
	ahead, err := t.readAhead()
	if err != nil {
		t.err = err
		return
	}
	completion := ahead.completion(t.collectives)
	t.collectives++
	switch {
	case completion == nil:
		t.noteUncertain("a non-blocking collective never completes, and only that would name its communicator; it is kept as a local call")
	case int(completion.collective) < len(otf2spec.Collectives):
		if c.implied {
			e.Function = "MPI_I" + otf2spec.Collectives[completion.collective]
		}
		t.collective(c, e, completion)
		if e.Kind == trace.Collective {
			e.Request = t.live.begin(o.request)
		}
	}
}

// begin gives a send or post its request, unless the completion is lost: by EZTrace, or by a filter that took the send's region too.
func (t *translator) begin(c *call, e *trace.Event, o *operation) {
	t.starts++
	if t.eztrace != nil || c.implied && o.kind == otf2spec.Isend {
		ahead, err := t.readAhead()
		if err != nil {
			t.err = err
			return
		} else if !ahead.completes(t.starts - 1) {
			return
		}
	}
	if e.Kind != trace.Local {
		e.Request = t.live.begin(o.request)
	}
}
