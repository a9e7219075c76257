package mpi

import (
	"context"
	"encoding/json"
	"iter"
	"math"
	"time"

	"github.com/tracecomp/tracecomp/internal/network"
	"github.com/tracecomp/tracecomp/trace"
)

// Run runs program once for each rank, in virtual time, and returns when all
// have ended. The first error, panic or misuse, a deadlock, or the end of ctx
// stops every rank. Unless config is invalid, the Result then holds the run so far.
func Run(ctx context.Context, config Config, program func(*Comm) error) (*Result, error) {
	s, err := newSimulation(config)
	if err != nil {
		return nil, err
	}
	s.run(ctx, program, func(h *simulatedRank) transport { return h })
	return assemble(ctx, s.world.config, []*report{s.world.report()}, s.note())
}

func newSimulation(config Config) (*simulation, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	if len(config.RanksPerProcess) == 0 {
		config.RanksPerProcess = []int{2}
	}
	processOf, err := placeRanks(config.Ranks, config.Ranks, config.RanksPerProcess)
	if err != nil {
		return nil, err
	}
	w := newWorld(config, processOf)
	s := &simulation{world: w, network: network.Model(w.config.Network), hosts: make([]simulatedRank, config.Ranks)}
	s.network.Overhead = max(s.network.Overhead, time.Nanosecond) // or polling would stop the clock
	return s, nil
}

// note tells a prediction what the times of a few collectives could not.
func (s *simulation) note() trace.Note {
	config := &s.world.config
	made := network.Simulation{Network: s.network, Seed: config.Seed, RanksPerProcess: config.RanksPerProcess, Algorithms: map[string]string{}}
	if math.IsInf(made.Network.Bandwidth, 0) {
		made.Network.Bandwidth = 0
	}
	for f, algorithm := range s.world.algorithms {
		made.Algorithms[f.String()] = algorithm.text()
	}
	text, _ := json.Marshal(made) // it holds only finite numbers and strings
	return trace.Note{Kind: trace.NoteSimulated, Rank: trace.AnyPeer, Text: string(text)}
}

// simulation is a discrete-event model of a network. Ranks are coroutines. A
// running rank may get ahead of the simulation's time: matching depends only
// on the order of its receives and the order of arrivals, not on how the two interleave.
type simulation struct {
	world   *world
	network network.Model
	hosts   []simulatedRank
	events  eventQueue
	time    time.Duration
	due     *simulatedRank // woken by the current arrival
	spare   []*envelope
}

// simulatedRank is the transport of one rank.
type simulatedRank struct {
	*simulation
	mailbox
	number int
	clock  time.Duration
	sender network.Sender
	link   network.Link
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool

	parked    bool
	wakeAt    time.Duration
	listening bool // the rank waits for any arrival, and not for particular requests
	idlePolls int
	lastDone  time.Duration // the latest known end of a request
}

const (
	// lookahead is how far a sender may get ahead, which bounds the messages in flight.
	lookahead = 100 * time.Microsecond
	// pollLimit is the number of polls in a row after which a rank counts as waiting.
	pollLimit = 100_000
)

func (s *simulation) run(ctx context.Context, program func(*Comm) error, transportOf func(*simulatedRank) transport) {
	defer s.world.watch(ctx)()
	running := len(s.hosts)
	for number := range s.hosts {
		h := &s.hosts[number]
		h.simulation, h.number, h.parked = s, number, true
		h.sender.Seed(s.world.config.Seed, number)
		r := s.world.addRank(number, transportOf(h))
		h.resume, h.stop = iter.Pull(func(yield func(struct{}) bool) {
			h.yield = yield
			r.main(program)
			running--
		})
		s.events.push(0, number, nil)
	}
	defer func() {
		if running > 0 {
			s.world.fail(ErrDeadlock) // unless it has failed for another reason
		}
		for i := range s.hosts {
			s.hosts[i].stop()
		}
	}()
	for len(s.events.entries) > 0 && !s.world.failed.Load() {
		next := s.events.pop()
		s.time = next.at
		h := &s.hosts[next.rank]
		if next.message != nil {
			h.deliver(next.message)
			h, s.due = s.due, nil
		}
		if h != nil && h.parked && h.wakeAt == s.time {
			h.parked, h.clock = false, max(h.clock, s.time)
			h.resume()
		}
	}
}

// park gives way to other ranks until a time, or until wake asks for an earlier one.
func (h *simulatedRank) park(until time.Duration) bool {
	if h.world.failed.Load() {
		return false
	}
	if until != never {
		if len(h.events.entries) == 0 || h.events.entries[0].at > until {
			h.time, h.clock = until, max(h.clock, until)
			return true
		}
		h.events.push(until, h.number, nil)
	}
	h.parked, h.wakeAt = true, until
	return h.yield(struct{}{})
}

func (h *simulatedRank) wake(at time.Duration) {
	at = max(at, h.time)
	if !h.parked || at >= h.wakeAt {
		return
	}
	h.wakeAt = at
	h.events.push(at, h.number, nil)
}

func (h *simulatedRank) now() time.Duration { return h.clock }

func (h *simulatedRank) compute(d time.Duration) {
	h.idlePolls = 0
	h.clock += min(d, max(0, network.EndOfTime-h.clock))
	h.park(h.clock)
}

func (h *simulatedRank) send(r *Request, to int, mode sendMode) {
	h.idlePolls = 0
	h.clock += h.network.Overhead
	m := h.newEnvelope()
	m.address, m.size, m.event = r.address, len(r.buffer), r.event
	at := h.clock
	if mode != signal {
		at = h.network.Send(&h.sender, &h.link, h.clock, to, int64(m.size), mode == rendezvous)
	}
	if mode == rendezvous {
		m.request = r
	} else {
		m.data = append(m.data, r.buffer...)
		r.finishAt(h.clock)
	}
	h.events.push(at, to, m)
	if h.clock > h.time+lookahead {
		h.park(h.clock)
	}
}

func (s *simulation) newEnvelope() *envelope {
	last := len(s.spare) - 1
	if last < 0 {
		return new(envelope)
	}
	e := s.spare[last]
	s.spare = s.spare[:last]
	return e
}

func (h *simulatedRank) receive(r *Request) {
	h.idlePolls = 0
	h.clock += h.network.Overhead
	r.postedAt = h.clock
	if m := h.post(r); m != nil {
		h.transfer(m, r)
	}
}

func (h *simulatedRank) deliver(m *envelope) {
	h.idlePolls = 0
	if r := h.arrive(m); r != nil {
		h.transfer(m, r)
	} else if h.listening {
		h.wake(h.time)
	}
}

func (h *simulatedRank) transfer(m *envelope, r *Request) {
	r.accept(m)
	at := max(h.time, r.postedAt)
	if send := m.request; send == nil {
		copy(r.buffer, m.data)
	} else {
		copy(r.buffer, send.buffer)
		sender := &h.hosts[send.owner.number]
		sender.finish(send, h.network.Sent(&sender.link, at, int64(m.size)))
		at = h.network.Received(&h.link, at, int64(m.size))
	}
	h.finish(r, at)
	m.request, m.data = nil, m.data[:0]
	h.spare = append(h.spare, m)
}

func (h *simulatedRank) finish(r *Request, at time.Duration) {
	r.finishAt(at)
	h.lastDone = max(h.lastDone, at)
	switch {
	case !r.watched && !h.listening:
	case at == h.time && h.parked && h.due == nil && r.receives:
		h.wakeAt, h.due = at, h // the usual case, which saves a trip through the event queue
	default:
		h.wake(at)
	}
}

func (h *simulatedRank) await(requests []*Request) bool {
	h.idlePolls = 0
	for alive := true; ; {
		first := never
		for _, r := range requests {
			first = min(first, r.doneAt())
		}
		if first <= h.clock || !alive {
			return first <= h.clock
		}
		for _, r := range requests {
			r.watched = true
		}
		alive = h.park(first)
		for _, r := range requests {
			r.watched = false
		}
	}
}

func (h *simulatedRank) poll() bool {
	h.clock += h.network.Overhead
	h.idlePolls++
	if h.idlePolls < pollLimit || h.lastDone >= h.clock-h.network.Overhead {
		return h.park(h.clock)
	}
	h.idlePolls = 0
	return h.listen()
}

func (h *simulatedRank) listen() bool {
	h.listening = true
	defer func() { h.listening = false }()
	return h.park(never)
}

func (h *simulatedRank) probe(want address, wait bool) (Status, bool) {
	for {
		if m := h.unexpected.find(want); m != nil {
			h.idlePolls = 0
			return m.status(), true
		}
		if !wait || !h.listen() {
			return Status{}, false
		}
	}
}
