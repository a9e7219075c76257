package match

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/stream"
)

// inbox is the sends to one rank, and that rank's receives, that wait for their other end.
//
// Each channel is a queue, oldest first. It holds sends or receives and never both,
// because an operation that finds the other kind there is paired at once.
type inbox struct {
	channels map[Envelope]*queue
	idle     int // how many channels are empty
	recent   [recentChannels][2]*queue

	entries         []entry // numbered from 1
	free            int32
	sends, receives int // how many wait

	// deferred are the first vague receive and all after it. They are matched at the end, by Infer.
	deferred []stream.Op
}

// recentChannels covers the neighbours of a usual rank, which then need no hashing.
const recentChannels = 8

type queue struct {
	Envelope
	head, tail int32 // 0 if it is empty
	holdsSends bool
}

type entry struct {
	stream.Op
	source int32 // of a send, the index of its rank
	next   int32
}

func (in *inbox) channel(e Envelope) *queue {
	// A channel may be in either of two slots, so that two with one hash do not drive each other out.
	slots := &in.recent[uint32(e.Source*31+e.Tag*7+e.Comm)*0x9E3779B1>>29]
	for _, q := range slots {
		if q != nil && q.Envelope == e {
			return q
		}
	}
	q := in.channels[e]
	if q == nil {
		if in.channels == nil {
			in.channels = map[Envelope]*queue{}
		}
		q = &queue{Envelope: e}
		in.channels[e] = q
		in.idle++
	}
	slots[0], slots[1] = q, slots[0]
	return q
}

// dropIdleChannels keeps a program that uses each tag once from filling the map.
func (in *inbox) dropIdleChannels() {
	const tolerated = 256
	if in.idle > tolerated+len(in.channels)/2 {
		maps.DeleteFunc(in.channels, func(_ Envelope, q *queue) bool { return q.head == 0 })
		in.idle, in.recent = 0, [recentChannels][2]*queue{}
	}
}

func (in *inbox) push(q *queue, op *stream.Op, source int) {
	number := in.free
	if number == 0 {
		in.entries = append(in.entries, entry{})
		number = int32(len(in.entries))
	}
	e := &in.entries[number-1]
	in.free = e.next
	e.Op, e.source, e.next = *op, int32(source), 0
	if q.head == 0 {
		q.head = number
		in.idle--
	} else {
		in.entries[q.tail-1].next = number
	}
	q.tail = number
}

// take uses up as much as it can of an operation and of the oldest in a channel. It reports whether that one is gone.
func (in *inbox) take(q *queue, op *stream.Op) bool {
	number := q.head
	oldest := &in.entries[number-1]
	n := min(op.Count, oldest.Count)
	op.Count -= n
	oldest.Count -= n
	if oldest.Count > 0 {
		return false
	}
	q.head = oldest.next
	oldest.next, in.free = in.free, number
	if q.head == 0 {
		in.idle++
	}
	return true
}

func (m *matcher) addSend(source, dest int, send *stream.Op) {
	in := &m.ranks[dest].inbox
	q := in.channel(Envelope{int32(m.ranks[source].Number), send.Comm, send.Tag})
	for send.Count > 0 && q.head != 0 && !q.holdsSends {
		m.sink.Pair(source, dest, send, &in.entries[q.head-1].Op)
		if in.take(q, send) {
			in.receives--
		}
	}
	if send.Count > 0 {
		in.push(q, send, source)
		q.holdsSends = true
		in.sends++
	}
}

func (m *matcher) addReceive(dest int, receive *stream.Op) {
	in := &m.ranks[dest].inbox
	if receive.State == stream.Pending {
		m.sink.Pending(dest, receive)
	}
	if receive.Count == 0 {
		return
	}
	if len(in.deferred) > 0 || receive.IsVague() {
		in.deferred = append(in.deferred, *receive)
		return
	}
	q := in.channel(Envelope{receive.Peer, receive.Comm, receive.Tag})
	for receive.Count > 0 && q.head != 0 && q.holdsSends {
		send := &in.entries[q.head-1]
		m.sink.Pair(int(send.source), dest, &send.Op, receive)
		if in.take(q, receive) {
			in.sends--
		}
	}
	if receive.Count > 0 {
		in.push(q, receive, none)
		q.holdsSends = false
		in.receives++
	}
}

// finish settles what still waits at a rank when the run is over.
func (m *matcher) finish(dest int) {
	in := m.ranks[dest].inbox
	m.ranks[dest].inbox = inbox{}
	var sends []*entry
	var receives []*stream.Op
	for _, q := range in.channels {
		for number := q.head; number != 0; number = in.entries[number-1].next {
			if e := &in.entries[number-1]; q.holdsSends {
				sends = append(sends, e)
			} else {
				receives = append(receives, &e.Op)
			}
		}
	}
	if len(in.deferred) > 0 {
		for i := range in.deferred {
			receives = append(receives, &in.deferred[i])
		}
		m.infer(dest, sends, receives)
		return
	}
	for _, send := range sends {
		m.sink.Loose(int(send.source), &send.Op, false)
	}
	for _, receive := range receives {
		m.sink.Loose(dest, receive, false)
	}
}

func (m *matcher) infer(dest int, sends []*entry, receives []*stream.Op) {
	slices.SortStableFunc(sends, func(a, b *entry) int { return cmp.Or(int(a.source-b.source), a.Start-b.Start) })
	slices.SortStableFunc(receives, func(a, b *stream.Op) int { return a.Start - b.Start })
	sendEnds, receiveEnds := make([]End, len(sends)), make([]End, len(receives))
	for i, s := range sends {
		sendEnds[i] = End{Envelope: Envelope{int32(m.ranks[s.source].Number), s.Comm, s.Tag}, Count: s.Count}
	}
	for i, r := range receives {
		receiveEnds[i] = End{Envelope: Envelope{r.Peer, r.Comm, r.Tag}, Count: r.Count}
	}
	Infer(sendEnds, receiveEnds)
	for i, end := range sendEnds {
		if s := sends[i]; end.With < 0 {
			m.sink.Loose(int(s.source), &s.Op, end.With == Uncertain)
		} else if receiveEnds[end.With].With != int32(i) {
			// That receive stands for several, and names only the last of its sends.
			m.sink.Pair(int(s.source), dest, &s.Op, receives[end.With])
		}
	}
	for i, end := range receiveEnds {
		if end.With < 0 {
			m.sink.Loose(dest, receives[i], end.With == Uncertain)
		} else {
			m.sink.Pair(int(sends[end.With].source), dest, &sends[end.With].Op, receives[i])
		}
	}
}
