package predict

import (
	"context"
	"math/bits"
	"time"

	"github.com/tracecomp/tracecomp/internal/network"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// Machine is what the trials of one kind share.
type Machine struct {
	// Local is the network within a node.
	Local network.Model
	// Nodes has each rank's, counted from 0. If it is nil, even a message to the sender itself crosses the network.
	Nodes []int32
	// Processes has each rank's, for the algorithm Endpoints.
	Processes []int32
	// Algorithms are by function. One that is absent has its default.
	Algorithms map[string]mpi.Algorithm
	// Compute is a factor on all work.
	Compute float64
	Seed    uint64
}

// Trial is one way to play a run. The first of a Play is to be the run as it was.
type Trial struct {
	*Machine
	// Network is that between nodes.
	Network network.Model
	// BySite asks for InCalls. Such trials must come first.
	BySite bool
}

// Outcome is what comes of a Play.
type Outcome struct {
	// Walls has each trial's time.
	Walls []time.Duration
	// InCalls has, by trial and then by place, the time of all ranks in the calls.
	InCalls [][]time.Duration
	// Cycles counts the waits that were dropped, since the ranks would have waited for each other for ever.
	Cycles int
	// Unplanned counts the collectives for which package mpi has no algorithm.
	Unplanned int
	// Unchanged means that one of those has too many messages only under a new algorithm.
	Unchanged bool
	// Messages counts those between nodes in the second trial. Held of them are above the eager limit.
	Held, Messages int
}

// player is the waits.Model. The time of trial i has the index i+1 in a waits.Times.
type player struct {
	*Run
	Outcome
	trials  []trial
	threads []thread
	// starts has, by event, when a receive was posted, or when a message or its envelope arrives.
	starts  *waits.Moments
	scratch waits.Times
	// eagerLimit is the least of all trials.
	eagerLimit int64
	// scales means that some trial changes the work.
	scales bool
	planner
}

type trial struct {
	Trial
	ports []port // by rank
	// These are as in Outcome.
	held, messages int
}

// port is a rank's access to the network.
type port struct {
	network.Sender
	own  network.Link
	node *network.Link // nil if the rank is alone on its node
}

type thread struct {
	rank, before int
	// next is the index of the first operation of the thread's call that has not ended.
	next int
	// all has the flags of all its operations.
	all flags
	// last is the call that it has entered, or nil.
	last *waits.Tally
	// rest is the recorded time of that call beyond its waiting.
	rest time.Duration
	// entered has when that was, by trial.
	entered []time.Duration
}

// Play makes two or more trials in one sweep. It fails only if ctx ends.
func (r *Run) Play(ctx context.Context, trials []Trial) (Outcome, error) {
	p := &player{Run: r, starts: waits.NewMoments(r.uses, 1+len(trials)), scratch: make(waits.Times, 1+len(trials)), planner: r.newPlanner(ctx)}
	p.eagerLimit = int64(trials[0].Network.EagerLimit)
	for _, t := range trials {
		p.trials = append(p.trials, trial{Trial: t, ports: r.newPorts(t.Machine)})
		p.eagerLimit = min(p.eagerLimit, int64(t.Network.EagerLimit), int64(t.Local.EagerLimit))
		if p.scales = p.scales || t.Compute != 1; t.BySite {
			p.InCalls = append(p.InCalls, make([]time.Duration, len(r.Places)))
		}
	}
	for _, t := range r.Threads {
		p.threads = append(p.threads, thread{rank: t.Rank, before: r.before[t.Rank], entered: make([]time.Duration, len(trials))})
	}
	walls, err := r.Run.Play(ctx, p, len(trials))
	if err != nil {
		return Outcome{}, err
	}
	p.Walls, p.Held, p.Messages = walls[1:], p.trials[1].held, p.trials[1].messages
	return p.Outcome, ctx.Err()
}

func (r *Run) newPorts(m *Machine) []port {
	ports, firstOn := make([]port, len(r.ranks)), map[int32]*port{}
	for rank := range ports {
		own := &ports[rank]
		own.Seed(m.Seed, r.ranks[rank].Number())
		if m.Nodes == nil {
			continue
		}
		if first := firstOn[m.Nodes[rank]]; first == nil {
			firstOn[m.Nodes[rank]] = own
		} else if own.node = first.node; own.node == nil {
			own.node = &network.Link{Shared: true}
			first.node = own.node
		}
	}
	return ports
}

// route returns the network between two ranks, and the link of the first.
func (t *trial) route(rank, peer int) (*network.Model, *network.Link) {
	own := &t.ports[rank]
	switch {
	case t.Nodes != nil && t.Nodes[rank] == t.Nodes[peer]:
		return &t.Local, &own.own
	case own.node != nil:
		return &t.Network, own.node
	}
	return &t.Network, &own.own
}

func isHeld(m *network.Model, o *operation) bool {
	return o.is(synchronous) || o.is(mayHold) && o.bytes > int64(m.EagerLimit)
}

// send moves a rank's time past the start of a send, and returns when its message or envelope arrives.
func (t *trial) send(rank int, o *operation, now *time.Duration) time.Duration {
	m, link := t.route(rank, int(o.peer))
	held := isHeld(m, o)
	if m == &t.Network {
		if t.messages++; held && !o.is(synchronous) {
			t.held++
		}
	}
	*now += t.Network.Overhead
	return m.Send(&t.ports[rank].Sender, link, *now, int(o.peer), o.bytes, held)
}

// end returns when a send or a receive is done, given when its message or envelope arrives and when the receive was posted.
func (t *trial) end(rank int, o *operation, arrival, post time.Duration) time.Duration {
	m, link := t.route(rank, int(o.peer))
	switch held := isHeld(m, o); {
	case held && o.is(endsReceive):
		return m.Received(link, max(arrival, post), o.bytes)
	case held:
		return m.Sent(link, max(arrival, post), o.bytes)
	case o.is(endsReceive):
		return arrival
	}
	return -network.EndOfTime
}

// Enter starts the operations of a call: first the receives, as MPI_Sendrecv does.
func (p *player) Enter(index int, x *waits.Record, work time.Duration, now waits.Times) {
	t := &p.threads[index]
	p.passWork(t, x, work, now)
	copy(t.entered, now[1:])
	t.next = t.before + int(x.Event)
	var all flags
	for i, more := t.next, true; more; i++ {
		o := p.operations.At(i)
		if all, more = all|o.flags, o.is(continued); o.is(posts) {
			for k := range p.trials {
				now[k+1] += p.trials[k].Network.Overhead
			}
			p.starts.Keep(i, now)
		}
	}
	t.all = all
	for i, more := t.next, all&(sends|joins) != 0; more; i++ {
		o := p.operations.At(i)
		if more = o.is(continued); o.is(joins) {
			p.join(o, now)
		} else if o.is(sends) {
			for k := range p.trials {
				p.scratch[k+1] = p.trials[k].send(t.rank, o, &now[k+1])
			}
			p.starts.Keep(i, p.scratch)
		}
	}
}

// passWork ends the thread's last call, scales the work after it, and begins the next.
func (p *player) passWork(t *thread, x *waits.Record, work time.Duration, now waits.Times) {
	last, rest := t.last, t.rest
	t.last, t.rest = &p.Tallies[x.Tally], x.Exit-x.Entry-x.Wait
	if last == nil {
		return
	}
	if f := p.Places[last.Place].Function; f.Joint {
		for k := range p.trials {
			now[k+1] += p.extraTime(&p.trials[k], f, rest)
		}
	}
	for k, inCalls := range p.InCalls {
		inCalls[last.Place] += now[k+1] - work - t.entered[k]
	}
	for k := 0; p.scales && k < len(p.trials); k++ {
		now[k+1] += time.Duration((p.trials[k].Compute - 1) * float64(work))
	}
}

// Return ends the operations of a call.
func (p *player) Return(w waits.Waiter, index int, x *waits.Record, now waits.Times) (mustWait bool) {
	t := &p.threads[index]
	for more := t.all&(endsSend|endsReceive|endsCollective|probes) != 0; more; t.next++ {
		o, answer := p.operations.At(t.next), waits.Entered
		switch {
		case o.is(endsCollective):
			if answer = w.AwaitCollective(index, int(o.other), int(o.bytes)); answer == waits.Entered {
				p.leaveCollective(o, x, now)
			}
		case o.is(endsReceive | probes), o.is(endsSend) && p.holds(o):
			if answer = w.AwaitEvent(index, int(o.peer), int(o.other)); answer == waits.Entered {
				p.endMessage(t, o, now)
			}
		case o.is(endsSend) && o.is(mayHold):
			p.starts.Drop(p.before[o.peer] + int(o.other))
			p.starts.Drop(t.before + int(o.start))
		}
		if answer == waits.NotYet {
			return true
		}
		if answer == waits.Never {
			p.Cycles++
		}
		more = o.is(continued)
	}
	for k := 0; k < len(p.trials) && t.all&works != 0; k++ {
		now[k+1] += time.Duration(p.trials[k].Compute * float64(x.Exit-x.Entry))
	}
	for k := 0; k < len(p.trials) && (t.all&^continued == 0 || t.all&unmatched != 0); k++ {
		now[k+1] = max(now[k+1], t.entered[k]+t.rest)
	}
	return false
}

// holds reports whether any trial may hold a message.
func (p *player) holds(o *operation) bool {
	return o.is(synchronous) || o.is(mayHold) && o.bytes > p.eagerLimit
}

func (p *player) endMessage(t *thread, o *operation, now waits.Times) {
	arrivals := p.starts.Take(p.before[o.peer] + int(o.other))
	if o.is(probes) || !o.is(mayHold) {
		for k := 1; k < len(now); k++ {
			now[k] = max(now[k], arrivals[k])
		}
		return
	}
	posts := p.starts.Take(t.before + int(o.start))
	if o.is(endsSend) {
		arrivals, posts = posts, arrivals
	}
	for k := range p.trials {
		now[k+1] = max(now[k+1], p.trials[k].end(t.rank, o, arrivals[k+1], posts[k+1]))
	}
}

// extraTime returns how much longer a call takes that is collective without an algorithm, such as MPI_Comm_split or MPI_Win_fence.
// A slower network adds a tree's latencies. On a faster one, making a communicator shrinks as the latency does.
func (p *player) extraTime(t *trial, f *trace.Function, rest time.Duration) time.Duration {
	switch fitted := p.trials[0].Network.Latency; {
	case f.Class == trace.ClassCommunicator && f.Frees:
	case t.Network.Latency > fitted:
		return p.addedByTree(t, len(p.ranks))
	case t.Network.Latency < fitted && f.Class == trace.ClassCommunicator:
		return time.Duration(float64(rest) * float64(t.Network.Latency-fitted) / float64(fitted))
	}
	return 0
}

// addedByTree returns what a higher latency adds to a tree of some ranks.
func (p *player) addedByTree(t *trial, ranks int) time.Duration {
	return time.Duration(bits.Len(uint(ranks-1))) * max(0, t.Network.Latency-p.trials[0].Network.Latency)
}
