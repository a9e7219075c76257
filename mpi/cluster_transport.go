package mpi

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/wire"
)

// clusterTransport carries the messages of one process's ranks on a Cluster. The real
// MPI knows only processes, so envelopes travel as packets and are matched here. Any
// rank that waits also makes progress for the other ranks of its process.
type clusterTransport struct {
	world *world
	start time.Time

	mu           sync.Mutex
	channel      wire.Channel
	mailboxes    map[int]*mailbox
	pending      int
	reports      []*report      // by process, once it has ended
	reportPieces map[int][]byte // by process, the pieces of its report so far
}

// The first byte of a packet.
const (
	packetMessage    = iota // an envelope, and eager data
	packetReport            // a piece of the sender's report
	packetLastReport        // the last piece, and the sender's last packet
)

// clusterRank is the transport of one rank.
type clusterRank struct {
	*clusterTransport
	mailbox *mailbox
}

func (s *clusterTransport) now() time.Duration { return time.Since(s.start) }

func (s *clusterTransport) compute(d time.Duration) {
	const sleepTime = 10 * time.Millisecond
	for end := time.Now().Add(d); time.Now().Before(end) && !s.world.failed.Load(); {
		time.Sleep(min(sleepTime, time.Until(end)))
	}
}

func (s *clusterTransport) send(r *Request, to int, mode sendMode) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if mode == signal {
		s.deliver(&envelope{address: r.address}, to)
		r.finishAt(0)
		return
	}
	process, data, offerTag := int(s.world.processOf[to]), r.buffer, 0
	if mode == rendezvous || len(data) > wire.MaxPacket/2 {
		data, offerTag = nil, s.channel.Offer(data, process, func() { r.finishAt(0) })
	}
	packet := append(make([]byte, 0, headerBytes+len(data)), packetMessage)
	for _, n := range [headerFields]int{int(r.context), r.source, r.tag, len(r.buffer), r.event, offerTag, to} {
		packet = binary.LittleEndian.AppendUint64(packet, uint64(n))
	}
	s.channel.Post(append(packet, data...), process)
	if offerTag == 0 {
		r.finishAt(0)
	}
	_, s.pending = s.channel.Progress()
}

const (
	headerFields = 7
	headerBytes  = 1 + 8*headerFields
)

var errForeignPacket = errors.New("a process sent what this one cannot read; do all run the same build and config?")

func (s *clusterTransport) handle(packet []byte, from int) {
	switch {
	case len(packet) >= headerBytes && packet[0] == packetMessage:
		field := func(i int) int { return int(binary.LittleEndian.Uint64(packet[1+8*i:])) }
		s.deliver(&envelope{
			address: address{uint64(field(0)), field(1), field(2)}, size: field(3), event: field(4),
			offer: offer{int32(from), int32(field(5))}, data: packet[headerBytes:],
		}, field(6))
	case len(packet) > 0 && (packet[0] == packetReport || packet[0] == packetLastReport):
		s.reportPieces[from] = append(s.reportPieces[from], packet[1:]...)
		if packet[0] == packetLastReport {
			s.takeReport(from)
		}
	default:
		s.world.fail(errForeignPacket)
	}
}

func (s *clusterTransport) takeReport(from int) {
	p := new(report)
	if err := gob.NewDecoder(bytes.NewReader(s.reportPieces[from])).Decode(p); err != nil {
		p = &report{Cause: fmt.Sprintf("the report of process %d: %v", from, err)}
	}
	delete(s.reportPieces, from)
	s.reports[from] = p
	if p.Cause != "" {
		s.world.fail(errors.New(p.Cause))
	}
}

func (s *clusterTransport) deliver(m *envelope, to int) {
	box := s.mailboxes[to]
	if box == nil {
		s.world.fail(errForeignPacket)
	} else if r := box.arrive(m); r != nil {
		s.transfer(m, r)
	}
}

func (t clusterRank) receive(r *Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m := t.mailbox.post(r); m != nil {
		t.transfer(m, r)
	}
}

func (s *clusterTransport) transfer(m *envelope, r *Request) {
	r.accept(m)
	if m.offer.tag == 0 {
		copy(r.buffer, m.data)
		r.finishAt(0)
		return
	}
	into := r.buffer
	if m.size > len(into) {
		into = make([]byte, m.size) // the run will fail, but not inside MPI
	}
	s.channel.Fetch(into[:m.size], int(m.offer.process), int(m.offer.tag), func() { r.finishAt(0) })
}

// progress reports whether anything happened.
func (s *clusterTransport) progress() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	const batch = 64 // then the caller looks at what it waits for
	packets := 0
	for ; packets < batch; packets++ {
		packet, from := s.channel.Collect()
		if packet == nil {
			break
		}
		s.handle(packet, from)
	}
	var ended int
	ended, s.pending = s.channel.Progress()
	return packets+ended > 0
}

// progressUntil makes progress until a condition holds. It spins at first, and then leaves the core to others.
func (s *clusterTransport) progressUntil(condition func() bool) {
	// The shortest sleep takes about a millisecond, so it pays only after a longer wait.
	const spin, sleepTime = 2 * time.Millisecond, time.Millisecond
	var idleSince time.Time
	for !condition() {
		switch {
		case s.progress():
			idleSince = time.Time{}
		case idleSince.IsZero():
			idleSince = time.Now()
		case time.Since(idleSince) < spin:
			runtime.Gosched()
		default:
			time.Sleep(sleepTime)
		}
	}
}

func (s *clusterTransport) await(requests []*Request) (done bool) {
	s.progressUntil(func() bool {
		done = slices.ContainsFunc(requests, func(r *Request) bool { return r.doneAt() != never })
		return done || s.world.failed.Load()
	})
	return done
}

func (s *clusterTransport) poll() bool {
	if !s.progress() {
		runtime.Gosched()
	}
	return !s.world.failed.Load()
}

func (t clusterRank) probe(want address, wait bool) (status Status, found bool) {
	t.progressUntil(func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		if m := t.mailbox.unexpected.find(want); m != nil {
			status, found = m.status(), true
		}
		return found || !wait || t.world.failed.Load()
	})
	return status, found
}

// exchangeReports swaps reports with every process, once this one's ranks have ended.
// Packets keep their order, so no packet is in flight after the last report has arrived.
func (s *clusterTransport) exchangeReports(self int) []*report {
	own := s.world.report()
	summary := *own
	summary.Logs, summary.Comms = nil, nil
	for process := range s.reports {
		if process == 0 && self != 0 {
			s.postReport(own, process)
		} else {
			s.postReport(&summary, process)
		}
	}
	s.progressUntil(func() bool { return !slices.Contains(s.reports, nil) })
	s.reports[self] = own

	for _, box := range s.mailboxes {
		for m := box.unexpected.head; m != nil; m = m.next {
			s.transfer(m, new(Request)) // releases a sender that nobody answered
		}
	}
	s.progress()
	s.progressUntil(func() bool { return s.pending == 0 })
	s.channel.Close()
	return s.reports
}

func (s *clusterTransport) postReport(p *report, to int) {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(p) // the receiver reports one that is cut short
	for kind := byte(packetReport); kind != packetLastReport; {
		piece := data.Next(wire.MaxPacket - 1)
		if data.Len() == 0 {
			kind = packetLastReport
		}
		s.channel.Post(append([]byte{kind}, piece...), to)
	}
}
