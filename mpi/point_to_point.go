package mpi

import (
	"math"

	"github.com/tracecomp/tracecomp/trace"
)

// Values of a source, destination or tag that name no rank or tag.
const (
	AnySource = trace.AnyPeer  // a receive or probe takes any sender
	AnyTag    = trace.AnyTag   // a receive or probe takes any tag
	ProcNull  = trace.NullPeer // the call does nothing, at once
)

// Status describes a message. Source is a rank of the communicator.
type Status struct{ Source, Tag, Bytes int }

// Count returns the number of elements of type T in a message.
func Count[T any](s Status) int { return s.Bytes / max(sizeOf[T](), 1) }

// Send sends data. Above the network's EagerLimit, it waits until the receive is posted.
func Send[T any](c *Comm, data []T, to, tag int) { c.send(fnSend, bytesOf(c, fnSend, data), to, tag) }

// Ssend sends data, and waits until the receive is posted.
func Ssend[T any](c *Comm, data []T, to, tag int) {
	c.send(fnSsend, bytesOf(c, fnSsend, data), to, tag)
}

// Isend starts a Send. The data must not change until the request completes.
func Isend[T any](c *Comm, data []T, to, tag int) *Request {
	return c.isend(fnIsend, bytesOf(c, fnIsend, data), to, tag)
}

// Issend starts an Ssend. The data must not change until the request completes.
func Issend[T any](c *Comm, data []T, to, tag int) *Request {
	return c.isend(fnIssend, bytesOf(c, fnIssend, data), to, tag)
}

// Recv receives a message into the start of buffer. A longer one fails the run with ErrTruncated.
func Recv[T any](c *Comm, buffer []T, from, tag int) Status {
	call := c.self.enter(fnRecv)
	return c.self.finishBlocking(call, c.startReceive(fnRecv, bytesOf(c, fnRecv, buffer), from, tag))
}

// Irecv starts a Recv. The buffer must not be used until the request completes.
func Irecv[T any](c *Comm, buffer []T, from, tag int) *Request {
	call := c.self.enter(fnIrecv)
	return c.self.recordStart(call, c.startReceive(fnIrecv, bytesOf(c, fnIrecv, buffer), from, tag))
}

// Sendrecv sends data and receives into buffer at the same time. The two must not overlap.
func Sendrecv[T any](c *Comm, data []T, to, sendTag int, buffer []T, from, receiveTag int) Status {
	call := c.self.enter(fnSendrecv)
	receive := c.startReceive(fnSendrecv, bytesOf(c, fnSendrecv, buffer), from, receiveTag)
	return c.self.finishBlocking(call, c.startSend(fnSendrecv, bytesOf(c, fnSendrecv, data), to, sendTag), receive)
}

// Probe waits for a message that a Recv with these arguments would take, and leaves it.
func (c *Comm) Probe(from, tag int) Status {
	status, _ := c.probe(fnProbe, from, tag)
	return status
}

// Iprobe is a Probe that does not wait, and reports whether it found a message.
func (c *Comm) Iprobe(from, tag int) (Status, bool) { return c.probe(fnIprobe, from, tag) }

func (c *Comm) send(f function, data []byte, to, tag int) {
	call := c.self.enter(f)
	c.self.finishBlocking(call, c.startSend(f, data, to, tag))
}

func (c *Comm) isend(f function, data []byte, to, tag int) *Request {
	call := c.self.enter(f)
	return c.self.recordStart(call, c.startSend(f, data, to, tag))
}

func (c *Comm) startSend(f function, data []byte, to, tag int) *Request {
	self := c.self
	c.checkTag(f, tag)
	r := c.newRequest(data, to, address{c.group.context, c.rank, tag})
	if to == ProcNull {
		r.finishAt(0)
		return r
	}
	c.checkRank(f, "destination", to)
	mode := eager
	if f == fnSsend || f == fnIssend || len(data) > self.world.config.Network.EagerLimit {
		mode = rendezvous
	}
	r.event = self.log.events
	self.messages++
	self.bytes += int64(len(data))
	self.transport.send(r, c.group.members[to], mode)
	return r
}

func (c *Comm) startReceive(f function, buffer []byte, from, tag int) *Request {
	r := c.newRequest(buffer, from, c.addressOf(f, from, tag))
	r.receives = true
	if from == ProcNull {
		r.status = nullStatus
		r.finishAt(0)
	} else {
		c.self.transport.receive(r)
	}
	return r
}

var nullStatus = Status{Source: ProcNull, Tag: AnyTag}

func (c *Comm) addressOf(f function, from, tag int) address {
	if from != AnySource && from != ProcNull {
		c.checkRank(f, "source", from)
	}
	if tag != AnyTag {
		c.checkTag(f, tag)
	}
	return address{c.group.context, from, tag}
}

func (c *Comm) checkTag(f function, tag int) {
	if tag < 0 || tag > math.MaxInt32 {
		c.self.misuse(f, "tag %d is outside 0 to %d", tag, math.MaxInt32)
	}
}

func (c *Comm) probe(f function, from, tag int) (Status, bool) {
	self := c.self
	call := self.enter(f)
	want := c.addressOf(f, from, tag)
	status, found, alive := nullStatus, from == ProcNull, true
	if !found {
		alive = f == fnProbe || self.transport.poll()
		if alive {
			status, found = self.transport.probe(want, f == fnProbe)
		}
	}
	call.group, call.peer, call.tag = c.group.index, c.group.worldRank(from), tag
	switch {
	case found:
		call.peer, call.tag, call.bytes = c.group.worldRank(status.Source), status.Tag, status.Bytes
		call.wildcard = want.wildcard()
	case alive && f == fnIprobe:
		call.status = trace.Failed
	default:
		call.status = trace.Blocked
		self.record(call)
		self.block(f.String() + describe("from", c.group.worldRank(from), tag))
	}
	self.record(call)
	return status, found
}

func (a address) wildcard() (w trace.Wildcard) {
	if a.source == AnySource {
		w |= trace.WildSource
	}
	if a.tag == AnyTag {
		w |= trace.WildTag
	}
	return w
}
