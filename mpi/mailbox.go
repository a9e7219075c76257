package mpi

import "slices"

// address is what a message and a receive are matched by. The source is a rank of the communicator.
type address struct {
	context     uint64
	source, tag int
}

func (a address) fits(b address) bool {
	return a.context == b.context &&
		(a.source == b.source || a.source == AnySource || b.source == AnySource) &&
		(a.tag == b.tag || a.tag == AnyTag || b.tag == AnyTag)
}

// envelope is a message that has no receive yet, or a receive that has no message.
type envelope struct {
	address
	request *Request // the receive, or a simulated send that waits for one
	data    []byte   // of an eager message
	size    int
	event   int // the send's position in its rank's trace
	offer   offer

	order          uint64
	previous, next *envelope
}

// offer tells a receiver on a Cluster where to fetch a message's data. Its tag is zero for an eager message.
type offer struct{ process, tag int32 }

func (e *envelope) status() Status { return Status{Source: e.source, Tag: e.tag, Bytes: e.size} }

// mailbox matches one rank's messages with its receives. Both are taken in
// order, which with ordered delivery gives MPI's non-overtaking rule.
type mailbox struct{ posted, unexpected queue }

// arrive returns the receive that takes a message, or keeps the message and returns nil.
func (m *mailbox) arrive(message *envelope) *Request {
	if post := m.posted.take(message.address); post != nil {
		return post.request
	}
	m.unexpected.add(message)
	return nil
}

// post returns the message that a receive takes, or keeps the receive and returns nil.
func (m *mailbox) post(r *Request) *envelope {
	message := m.unexpected.take(r.address)
	if message == nil {
		r.request = r
		m.posted.add(&r.envelope)
	}
	return message
}

// queue is envelopes in order. A long one is also indexed by source, so that a gather is not quadratic.
type queue struct {
	head, tail *envelope
	length     int
	added      uint64
	bySource   map[int][]*envelope
}

const longQueue = 32

func (q *queue) add(e *envelope) {
	e.order, e.previous, e.next = q.added, q.tail, nil
	if q.tail == nil {
		q.head = e
	} else {
		q.tail.next = e
	}
	q.tail = e
	q.added++
	q.length++
	if q.bySource == nil {
		if q.length < longQueue {
			return
		}
		q.bySource, e = map[int][]*envelope{}, q.head
	}
	for ; e != nil; e = e.next {
		q.bySource[e.source] = append(q.bySource[e.source], e)
	}
}

func (q *queue) find(a address) *envelope {
	if q.bySource == nil || a.source == AnySource {
		e := q.head
		for e != nil && !e.fits(a) {
			e = e.next
		}
		return e
	}
	var first *envelope
	for _, source := range [...]int{a.source, AnySource} {
		chain := q.bySource[source]
		i := slices.IndexFunc(chain, func(e *envelope) bool { return e.fits(a) })
		if i >= 0 && (first == nil || chain[i].order < first.order) {
			first = chain[i]
		}
	}
	return first
}

func (q *queue) take(a address) *envelope {
	e := q.find(a)
	if e == nil {
		return nil
	}
	if e.previous == nil {
		q.head = e.next
	} else {
		e.previous.next = e.next
	}
	if e.next == nil {
		q.tail = e.previous
	} else {
		e.next.previous = e.previous
	}
	e.previous, e.next = nil, nil
	q.length--
	if q.length == 0 {
		q.bySource = nil
	} else if q.bySource != nil {
		// The envelope is usually the first of its chain, so the front is what moves.
		chain := q.bySource[e.source]
		copy(chain[1:], chain[:slices.Index(chain, e)])
		chain[0] = nil
		q.bySource[e.source] = chain[1:]
	}
	return e
}
