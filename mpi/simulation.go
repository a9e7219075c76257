package mpi

import (
	"context"
	"iter"
	"math/rand/v2"
	"time"
)

// Run runs program once for each rank, in virtual time, and returns when all
// have ended. The first error, panic or misuse, a deadlock, or the end of ctx
// stops every rank. Unless config is invalid, the Result then holds the run so far.
func Run(ctx context.Context, config Config, program func(*Comm) error) (*Result, error) {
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
	defer w.watch(ctx)()
	s := &simulation{world: w, network: w.config.Network, hosts: make([]simulatedRank, config.Ranks)}
	s.network.Overhead = max(s.network.Overhead, time.Nanosecond) // or polling would stop the clock
	s.run(program)
	return assemble(ctx, w.config, []*report{w.report()})
}

// simulation is a discrete-event model of a network. Ranks are coroutines. A
// running rank may get ahead of the simulation's time: matching depends only
// on the order of its receives and the order of arrivals, not on how the two interleave.
type simulation struct {
	world   *world
	network Network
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
	random rand.PCG
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool

	parked    bool
	wakeAt    time.Duration
	listening bool // the rank waits for any arrival, and not for particular requests
	idlePolls int
	lastDone  time.Duration // the latest known end of a request

	eagerUntil, sendingUntil, receivingUntil time.Duration // until when the rank's network interface is busy
	inFlight                                 []arrival     // recent sends that a new one could overtake
}

type arrival struct {
	to int
	at time.Duration
}

const (
	// lookahead is how far a sender may get ahead, which bounds the messages in flight.
	lookahead = 100 * time.Microsecond
	// pollLimit is the number of polls in a row after which a rank counts as waiting.
	pollLimit = 100_000
)

func (s *simulation) run(program func(*Comm) error) {
	running := len(s.hosts)
	for number := range s.hosts {
		h := &s.hosts[number]
		h.simulation, h.number, h.parked = s, number, true
		h.random.Seed(s.world.config.Seed, uint64(number))
		r := s.world.addRank(number, h)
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
	h.clock += min(d, max(0, endOfTime-h.clock))
	h.park(h.clock)
}

// endOfTime keeps the clock within what a trace can hold.
const endOfTime = 100 * 365 * 24 * time.Hour

func (h *simulatedRank) send(r *Request, to int, mode sendMode) {
	h.idlePolls = 0
	h.clock += h.network.Overhead
	m := h.newEnvelope()
	m.address, m.size, m.event = r.address, len(r.buffer), r.event
	at := h.clock
	switch mode {
	case eager:
		m.data = append(m.data, r.buffer...)
		at = h.travel(to, m.size)
	case rendezvous:
		m.request = r
		at = h.travel(to, 0)
	case signal:
	}
	if mode != rendezvous {
		r.finishAt(h.clock)
	}
	h.events.push(at, to, m)
	if h.clock > h.time+lookahead {
		h.park(h.clock)
	}
}

// travel returns when a message arrives, which is never before an earlier one to the same rank.
func (h *simulatedRank) travel(to, bytes int) time.Duration {
	h.eagerUntil = max(h.eagerUntil, h.clock) + h.transferTime(bytes)
	soonest := h.eagerUntil + h.network.Latency
	at := soonest + time.Duration(h.random.Uint64()%uint64(h.network.Jitter+1))
	kept := h.inFlight[:0]
	for _, earlier := range h.inFlight {
		if earlier.to == to {
			at = max(at, earlier.at)
		} else if earlier.at > soonest {
			kept = append(kept, earlier)
		}
	}
	kept = append(kept, arrival{to, at})
	h.inFlight = kept
	return at
}

func (s *simulation) transferTime(bytes int) time.Duration {
	if s.network.Bandwidth == 0 {
		return 0
	}
	return time.Duration(min(float64(bytes)/s.network.Bandwidth*float64(time.Second), float64(endOfTime)))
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
		at = max(at+h.network.Latency, sender.sendingUntil, h.receivingUntil) + h.transferTime(m.size)
		sender.sendingUntil, h.receivingUntil = at, at
		sender.finish(send, at)
		at += h.network.Latency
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
