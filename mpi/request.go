package mpi

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tracecomp/tracecomp/trace"
)

// Request is a send or receive in progress. A wait or test call completes it;
// after that such calls pass over it, as they do over nil.
type Request struct {
	envelope
	owner  *rank
	group  *group
	peer   int // in the group, as the program gave it
	buffer []byte
	status Status
	number int // in the trace, or 0

	end      atomic.Int64 // on a Cluster, another rank of the process may set it
	postedAt time.Duration

	receives, completed, watched bool
}

// Status describes the message that a completed receive took. For any other request it is zero.
func (r *Request) Status() Status {
	if r == nil || !r.completed {
		return Status{}
	}
	return r.status
}

func (r *Request) doneAt() time.Duration     { return time.Duration(r.end.Load()) }
func (r *Request) finishAt(at time.Duration) { r.end.Store(int64(at)) }
func (r *Request) done() bool                { return r.doneAt() <= r.owner.transport.now() }

// accept tells a receive which message it takes.
func (r *Request) accept(m *envelope) { r.status, r.event = m.status(), m.event }

func (c *Comm) newRequest(buffer []byte, peer int, a address) *Request {
	var r *Request
	if last := len(c.self.spare) - 1; last >= 0 {
		r, c.self.spare = c.self.spare[last], c.self.spare[:last]
	} else {
		r = new(Request)
	}
	r.address, r.owner, r.group, r.peer, r.buffer = a, c.self, c.group, peer, buffer
	r.finishAt(never)
	return r
}

// recordStart traces the start of a non-blocking call.
func (r *rank) recordStart(call *row, request *Request) *Request {
	if r.collective == nil {
		request.number = int(r.requestIDs.Take())
	}
	request.fill(call)
	call.kind = trace.Send
	if request.receives {
		call.kind = trace.Post
	}
	r.record(call)
	return request
}

// fill describes the request as it was started.
func (r *Request) fill(call *row) {
	call.group, call.request = r.group.index, r.number
	call.peer, call.tag, call.bytes = r.group.worldRank(r.peer), r.tag, len(r.buffer)
}

// finishBlocking completes the requests of a blocking call, and returns the status of the last.
func (r *rank) finishBlocking(call *row, requests ...*Request) Status {
	r.active = append(r.active[:0], requests...)
	r.completeAll(call, r.active, r.awaitAll(r.active))
	status := requests[len(requests)-1].status
	for _, request := range requests {
		*request = Request{}
		r.spare = append(r.spare, request)
	}
	return status
}

func (r *rank) awaitAll(requests []*Request) bool {
	for i := range requests {
		if !r.transport.await(requests[i : i+1]) {
			return false
		}
	}
	return true
}

// completeAll traces the end of a call. If the run has failed, requests that are not done are blocked.
func (r *rank) completeAll(call *row, requests []*Request, alive bool) {
	if len(requests) == 0 {
		r.record(call)
	}
	var blocked, truncated *Request
	for _, request := range requests {
		done := alive || request.done()
		if request.completed {
			continue // it is listed twice
		}
		if !done && blocked == nil {
			blocked = request
		} else if done && request.status.Bytes > len(request.buffer) {
			truncated = request
		}
		r.complete(call, request, done)
	}
	if t := truncated; t != nil {
		r.misuse(call.function, "%w: rank %d sent %d bytes with tag %d, and the buffer holds %d",
			ErrTruncated, t.group.worldRank(t.status.Source), t.status.Bytes, t.status.Tag, len(t.buffer))
	}
	if blocked != nil {
		r.block(call.function.String() + blocked.describe())
	}
	if !alive {
		r.abandon()
	}
}

func (r *rank) complete(call *row, request *Request, done bool) {
	request.completed = done
	if r.collective != nil {
		return
	}
	switch {
	case request.receives:
		request.fill(call)
		call.kind = trace.Recv
		if request.number == 0 {
			call.wildcard = request.wildcard()
		}
		if done {
			s := request.status
			call.peer, call.tag, call.bytes, call.sendEvent = request.group.worldRank(s.Source), s.Tag, s.Bytes, request.event
		}
	case request.number == 0:
		request.fill(call)
		call.kind = trace.Send
	default:
		call.request = request.number
	}
	if !done {
		call.status = trace.Blocked
	} else if request.number != 0 {
		r.requestIDs.Release(trace.Request(request.number))
	}
	r.record(call)
}

func (r *Request) describe() string {
	direction := "to"
	if r.receives {
		direction = "from"
	}
	return describe(direction, r.group.worldRank(r.peer), r.tag)
}

func describe(direction string, peer, tag int) string {
	spell := func(n int) string {
		if n < 0 {
			return "any"
		}
		return strconv.Itoa(n)
	}
	return fmt.Sprintf(" %s %s (tag %s)", direction, spell(peer), spell(tag))
}
