package simgrid

import (
	"bytes"
	"strconv"

	"github.com/tracecomp/tracecomp/ingest/internal/remarks"
	"github.com/tracecomp/tracecomp/internal/run/requestid"
	"github.com/tracecomp/tracecomp/trace"
)

// translator turns one rank's calls into events.
type translator struct {
	*run
	rank *rank
	out  *trace.RankBuilder
	log  *remarks.Log

	requestIDs requestid.Pool
	// byEnvelope has the requests that a wait or test will name. The rest are left to the calls on arrays.
	byEnvelope       map[envelope][]trace.Request
	receives, others []trace.Request
	requests, waits  int
	grouped          int // the collectives so far that were the world's

	event trace.Event // what the current call's events share
	site  string
	err   error
}

func (t *translator) remark(kind trace.NoteKind, format string, arguments ...string) {
	t.log.Add(kind, t.rank.number, t.out.Position(), format, arguments...)
}

func (t *translator) translate(l *line) error {
	switch l.action {
	case nil:
		t.remark(trace.NoteRemark, "skipped the unknown action %s", strconv.Quote(string(l.name[:min(len(l.name), 40)])))
		return nil
	case position:
		t.site = string(bytes.Join(l.words, []byte(":")))
		return nil
	case idle:
		return nil
	}
	c, err := t.parse(l, t.rank)
	if err != nil {
		return err
	}
	t.event, t.site = trace.Event{Function: c.Name, Kind: trace.Local, Peer: trace.NoPeer, Site: t.site}, ""
	if c.sizeUnknown {
		t.remark(trace.NoteRemark, "the size of a derived datatype is not recorded, so a message of one counts as empty")
	}
	e := t.event
	e.Kind, e.Peer, e.Tag, e.Bytes = c.kind, c.peer, c.tag, c.bytes
	switch {
	case c.Class == trace.ClassComplete:
		t.complete(&c)
		return t.err
	case c.Class == trace.ClassSendrecv:
		t.sendAndReceive(&c)
		return t.err
	case c.kind == trace.Collective:
		t.place(&c, &e)
	case c.Class == trace.ClassStart && !c.starts:
		t.remark(trace.NoteOmitted, "SimGrid does not say what %s starts, so those messages are missing", c.Name)
	}
	if c.starts {
		e.Request = t.begin(&c)
	}
	t.add(e)
	return t.err
}

// sendAndReceive adds both halves. The one request of an MPI_Isendrecv goes to its receive.
func (t *translator) sendAndReceive(c *call) {
	e := t.event
	e.Kind, e.Peer, e.Tag, e.Bytes = trace.Send, c.peer, t.sendrecvTags[pair{t.rank.number, c.peer}], c.bytes
	t.add(e)
	e = t.event
	e.Kind, e.Peer, e.Tag = trace.Recv, c.source, t.sendrecvTags[pair{c.source, t.rank.number}]
	if c.starts {
		c.kind = trace.Post
		e.Kind, e.Request = trace.Post, t.begin(c)
	}
	t.add(e)
}

func (t *translator) add(e trace.Event) {
	if e.Kind == trace.Recv && e.Request == trace.NoRequest {
		if e.Peer == trace.AnyPeer {
			e.Wildcard |= trace.WildSource
		}
		if e.Tag == trace.AnyTag {
			e.Wildcard |= trace.WildTag
		}
	}
	if t.err == nil {
		t.err = t.out.Append(e)
	}
	t.event.Continues = true
}

// place puts a collective on the world, or else on a communicator that no other rank has.
func (t *translator) place(c *call, e *trace.Event) {
	if !c.args.notWorld && !t.world.uneven[c.args.signature(c.action)] && t.grouped < t.world.agreed {
		t.grouped++
		e.Peer = c.args.root
		return
	}
	e.Comm = t.rank.privateComm
	t.remark(trace.NoteUncertain, "not all ranks join a collective, so it is on a communicator that SimGrid does not name, or a mistake; it is left ungrouped")
}

func (t *translator) begin(c *call) trace.Request {
	request := t.requestIDs.Take()
	t.requests++
	switch {
	case t.rank.named.has(t.requests - 1):
		t.byEnvelope[c.envelope] = append(t.byEnvelope[c.envelope], request)
	case c.kind == trace.Post:
		t.receives = append(t.receives, request)
	default:
		t.others = append(t.others, request)
	}
	return request
}

func (t *translator) complete(c *call) {
	succeeds := t.rank.succeeds.has(t.waits)
	t.waits++
	switch {
	case c.NonBlocking && !succeeds:
		t.event.Status = trace.Failed
	case namesRequest(c.action):
		if succeeds {
			t.finishNamed(c)
		}
	case c.NonBlocking:
		t.remark(trace.NoteUncertain, "SimGrid does not say what a test of several requests completes; the last in a row is taken to complete all")
		t.finishSome(c.requests)
	case c.Name == "MPI_Waitany":
		t.finishSome(1)
	case c.requests == len(t.receives) && c.requests != len(t.others):
		t.finishOldest(&t.receives, c.requests)
	default:
		t.finishSome(c.requests)
	}
	if !t.event.Continues {
		t.add(t.event)
	}
}

func (t *translator) finishNamed(c *call) {
	key := c.envelope.among(func(e envelope) bool { return len(t.byEnvelope[e]) > 0 })
	list, source := t.byEnvelope[key], trace.AnyPeer
	if key != c.envelope {
		source = c.envelope.source
	}
	switch last := len(list) - 1; {
	case last < 0:
	case last == 0:
		t.finish(list[0], source)
		delete(t.byEnvelope, key)
	case t.old:
		t.finish(list[last], source)
		t.byEnvelope[key] = list[:last]
	default:
		t.finish(list[0], source)
		t.byEnvelope[key] = list[1:]
	}
}

// finishSome completes up to n requests that no line names. Where there are more, receives
// go last: one that completes too early could show a deadlock that never was.
func (t *translator) finishSome(n int) {
	sends := min(max(n, 0), len(t.others))
	t.finishOldest(&t.receives, min(max(n, 0)-sends, len(t.receives)))
	t.finishOldest(&t.others, sends)
}

func (t *translator) finishOldest(list *[]trace.Request, n int) {
	for _, request := range (*list)[:n] {
		t.finish(request, trace.AnyPeer)
	}
	if n == len(*list) {
		*list = (*list)[:0]
	} else {
		*list = (*list)[n:]
	}
}

// finish completes a request. A source other than AnyPeer is one that its post lacked.
func (t *translator) finish(request trace.Request, source int) {
	e := t.event
	e.Request = request
	if origin, _ := t.out.Started(request); origin.Kind == trace.Post {
		e.Kind, e.Peer, e.Tag = trace.Recv, origin.Peer, origin.Tag
		if source >= 0 {
			e.Peer = source
		}
	}
	t.add(e)
	t.requestIDs.Release(request)
}
