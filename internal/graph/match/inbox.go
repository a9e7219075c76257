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

	sends, receives int // how many wait

	// deferred are the first vague receive and all after it. They are matched at the end, by Infer.
	deferred []stream.Op
}

// recentChannels covers the neighbours of a usual rank, which then need no hashing.
const recentChannels = 8

type queue struct {
	Envelope
	holdsSends bool
	source     int // the index of the sender, once it holds sends
	// ops has those that wait from head on. They lie in order, so the processor fetches them ahead.
	ops  []stream.Op
	head int
}

func (q *queue) isEmpty() bool { return len(q.ops) == 0 }

// entry is a send that is left over, with the index of its rank.
type entry struct {
	*stream.Op
	source int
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
		maps.DeleteFunc(in.channels, func(_ Envelope, q *queue) bool { return q.isEmpty() })
		in.idle, in.recent = 0, [recentChannels][2]*queue{}
	}
}

func (in *inbox) push(q *queue, op *stream.Op) {
	if q.isEmpty() {
		in.idle--
	} else if len(q.ops) == cap(q.ops) && 2*q.head >= len(q.ops) {
		q.ops, q.head = slices.Delete(q.ops, 0, q.head), 0
	}
	q.ops = append(q.ops, *op)
}

// take uses up as much as it can of an operation and of the oldest in a channel. It reports whether that one is gone.
func (in *inbox) take(q *queue, op *stream.Op) bool {
	oldest := &q.ops[q.head]
	n := min(op.Count, oldest.Count)
	op.Count -= n
	if oldest.Count -= n; oldest.Count > 0 {
		return false
	}
	if q.head++; q.head == len(q.ops) {
		q.ops, q.head = q.ops[:0], 0
		in.idle++
	}
	return true
}

func (m *matcher) addSend(source int, number int32, dest int, send *stream.Op) {
	in := &m.ranks[dest].inbox
	q := in.channel(Envelope{number, send.Comm, send.Tag})
	for send.Count > 0 && !q.isEmpty() && !q.holdsSends {
		m.sink.Pair(source, dest, send, &q.ops[q.head])
		if in.take(q, send) {
			in.receives--
		}
	}
	if send.Count > 0 {
		in.push(q, send)
		q.holdsSends, q.source = true, source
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
	for receive.Count > 0 && !q.isEmpty() && q.holdsSends {
		m.sink.Pair(q.source, dest, &q.ops[q.head], receive)
		if in.take(q, receive) {
			in.sends--
		}
	}
	if receive.Count > 0 {
		in.push(q, receive)
		q.holdsSends = false
		in.receives++
	}
}

// finish settles what still waits at a rank when the run is over.
func (m *matcher) finish(dest int) {
	in := m.ranks[dest].inbox
	m.ranks[dest].inbox = inbox{}
	var sends []entry
	var receives []*stream.Op
	for _, q := range in.channels {
		for i := q.head; i < len(q.ops); i++ {
			if q.holdsSends {
				sends = append(sends, entry{&q.ops[i], q.source})
			} else {
				receives = append(receives, &q.ops[i])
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
		m.sink.Loose(send.source, send.Op, false)
	}
	for _, receive := range receives {
		m.sink.Loose(dest, receive, false)
	}
}

func (m *matcher) infer(dest int, sends []entry, receives []*stream.Op) {
	slices.SortStableFunc(sends, func(a, b entry) int { return cmp.Or(a.source-b.source, a.Start-b.Start) })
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
			m.sink.Loose(s.source, s.Op, end.With == Uncertain)
		} else if receiveEnds[end.With].With != int32(i) {
			// That receive stands for several, and names only the last of its sends.
			m.sink.Pair(s.source, dest, s.Op, receives[end.With])
		}
	}
	for i, end := range receiveEnds {
		if end.With < 0 {
			m.sink.Loose(dest, receives[i], end.With == Uncertain)
		} else {
			m.sink.Pair(sends[end.With].source, dest, sends[end.With].Op, receives[i])
		}
	}
}
