package dumpi

import (
	"strconv"

	"github.com/tracecomp/tracecomp/trace"
)

// requests holds what the rank's builder does not know about the live operations.
type requests struct {
	// renamed has the handles that were used again while an earlier operation with them seemed live.
	renamed    map[int]trace.Request
	persistent map[trace.Request]trace.Event
	cancelled  map[trace.Request]bool
	// comms has the communicators of wildcard receives, whose statuses need translating.
	comms map[string]*binding
}

func newRequests() requests {
	return requests{map[int]trace.Request{}, map[trace.Request]trace.Event{}, map[trace.Request]bool{}, map[string]*binding{}}
}

// name returns the request for a handle. The CSV format then shows DUMPI's own number.
func (r *requests) name(handle int) trace.Request {
	if len(r.renamed) > 0 {
		if request, ok := r.renamed[handle]; ok {
			return request
		}
	}
	return trace.Request(uint32(handle)) + 1
}

// live returns the oldest operation that a request stands for.
func (t *translator) live(request trace.Request) (trace.Operation, bool) {
	e, ok := t.out.Started(request)
	return e, ok && e.Kind != trace.Local
}

// begin adds a send or a post, with its request if it has one.
func (t *translator) begin(c *call, e *trace.Event) {
	if c.has(argRequest) {
		handle := c.arg[argRequest]
		e.Request = t.requests.name(handle)
		// A pending receive has a handle of its own. If the handle seems to be in use,
		// the earlier operation must have ended in a call that was not recorded.
		if e.Kind == trace.Post && e.Peer >= 0 && !t.process.threads.several {
			if _, taken := t.live(e.Request); taken {
				e.Request += 1 << 32
				t.requests.renamed[handle] = e.Request
			}
		}
		if c.role == prepareSend || c.role == prepareRecv {
			t.requests.persistent[e.Request] = *e
			e.Kind = trace.Local
		}
	}
	t.add(e)
}

// handle returns the i-th request of a call that takes one or a list.
func (c *call) handle(i int) int {
	if c.has(argRequest) {
		return c.arg[argRequest]
	}
	return c.element(listRequests, i)
}

func (c *call) handleCount() int {
	if c.has(argRequest) {
		return 1
	}
	return c.length(listRequests)
}

func (t *translator) start(c *call) {
	for i := range c.handleCount() {
		prepared, ok := t.requests.persistent[t.requests.name(c.handle(i))]
		if !ok {
			t.remark(trace.NoteRemark, unknownRequest)
			continue
		}
		e := t.event
		e.Kind, e.Peer, e.Tag, e.Comm, e.Bytes, e.Request = prepared.Kind, prepared.Peer, prepared.Tag, prepared.Comm, prepared.Bytes, prepared.Request
		t.add(&e)
	}
}

const unknownRequest = "a request comes from a call that is not a recorded send or receive, such as a non-blocking collective"

func (t *translator) complete(c *call) {
	switch {
	case c.has(argFlag) && c.arg[argFlag] == 0, c.role == completeSome && c.arg[argCount] == 0 && c.NonBlocking:
		t.event.Status = trace.Failed
	case c.role == completeAll:
		for i := range c.handleCount() {
			t.finish(c, i, i)
		}
	case c.role == completeAny:
		if c.arg[argIndex] != undefined {
			t.finish(c, c.arg[argIndex], 0)
		}
	default:
		for k := range min(c.arg[argCount], c.length(listNumbers)) {
			t.finish(c, c.element(listNumbers, k), k)
		}
	}
}

// finish completes the call's i-th request, which has its k-th status.
func (t *translator) finish(c *call, i, k int) {
	if i < 0 || i >= c.handleCount() {
		t.remark(trace.NoteUncertain, "%s reports index %s, outside its list of requests, so it completes none", c.Name, strconv.Itoa(i))
		return
	}
	handle := c.handle(i)
	request := t.requests.name(handle)
	origin, ok := t.live(request)
	if !ok {
		if _, inactive := t.requests.persistent[request]; !inactive && handle != nullRequest && handle != 0 {
			t.remark(trace.NoteRemark, unknownRequest)
		}
		return
	}
	e := t.event
	e.Request = request
	s, known := c.status(k)
	asked := t.takeCancel(request)
	if origin.Kind == trace.Post {
		e.Kind, e.Peer, e.Tag, e.Comm = trace.Recv, origin.Peer, origin.Tag, origin.Comm
	}
	switch {
	case known && s.cancelled && asked:
		e.Status = trace.Cancelled
	case origin.Kind != trace.Post:
	case known && e.Peer == trace.AnyPeer:
		t.applyStatus(&e, s, t.requests.comms[e.Comm])
	case known:
		t.applyStatus(&e, s, nil)
	case asked:
		e.Status = t.assumeCancelled()
	}
	t.add(&e)
}

func (t *translator) takeCancel(request trace.Request) bool {
	if len(t.requests.cancelled) == 0 {
		return false
	}
	defer delete(t.requests.cancelled, request)
	return t.requests.cancelled[request]
}

func (t *translator) assumeCancelled() trace.Status {
	t.remark(trace.NoteUncertain, "no status says whether MPI_Cancel stopped a receive; it is taken to have")
	return trace.Cancelled
}

func (t *translator) free(c *call) {
	request := t.requests.name(c.arg[argRequest])
	delete(t.requests.persistent, request)
	asked := t.takeCancel(request)
	if origin, ok := t.live(request); ok {
		t.event.Request, t.event.Status = request, trace.Freed
		if asked && origin.Kind == trace.Post {
			t.event.Status = t.assumeCancelled()
		}
	}
}
