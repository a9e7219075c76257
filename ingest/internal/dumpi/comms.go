package dumpi

import (
	"context"
	"fmt"
	"strconv"

	"github.com/tracecomp/tracecomp/trace"
)

// maxMemberships bounds the members of all communicators together.
const maxMemberships = 1 << 28

// comm is a communicator of the run.
type comm struct {
	name string
	// sides are the members as world ranks. The second is the other group of an intercommunicator.
	// Both are nil if the trace does not settle them.
	sides [2][]int
	dims  []int
	// origin names the call that made it. assumption says what had to be guessed about its members.
	origin, assumption string
	// constructions are the collective calls that make communicators from this one, in order.
	constructions []*construction
}

// binding is a communicator as one member sees it.
type binding struct {
	*comm
	side, rank int
	calls      int // how many of the constructions this member has joined
}

func (b *binding) own() []int {
	if b.comm == nil {
		return nil
	}
	return b.sides[b.side]
}

// peers returns the group that the ranks in a call's arguments refer to.
func (b *binding) peers() []int {
	if b.comm == nil || b.sides[1] == nil {
		return b.own()
	}
	return b.sides[1-b.side]
}

// construction is one collective call that makes communicators, with the step of each member that has reached it.
type construction struct {
	parent  *comm
	steps   []*step
	groups  map[*step][]int // the group that each gave to MPI_Comm_create
	settled bool
}

// replay is one rank's progress through its steps.
type replay struct {
	next   int
	groups groups
	// guessed counts the communicators so far that no recorded call made. unknown counts those whose members are unknown.
	guessed, unknown int
}

// rebuilder replays the steps of all ranks together. A rank goes on until it needs a
// communicator that waits for other ranks, so the order of a rank's threads does not matter.
type rebuilder struct {
	world         *world
	everyone      []int
	replays       map[*process]*replay
	ready         []*process
	constructions []*construction
	halves        map[intercommKey][]*construction
	hosts         map[string][]int
	guessed       map[guessKey]*comm
	comms         []*comm
	memberships   int
}

// rebuildComms gives every step its result, and returns the communicators whose members are known.
func rebuildComms(ctx context.Context, w *world) ([]*comm, error) {
	r := &rebuilder{
		world: w, everyone: make([]int, w.size), replays: map[*process]*replay{}, halves: map[intercommKey][]*construction{},
		hosts: map[string][]int{}, guessed: map[guessKey]*comm{},
	}
	for rank := range r.everyone {
		r.everyone[rank] = rank
	}
	all := &comm{sides: [2][]int{r.everyone}}
	for _, p := range w.processes {
		r.replays[p] = &replay{groups: groups{emptyGroup: {}}}
		r.hosts[p.host] = append(r.hosts[p.host], p.rank)
		r.settle(p.made[0], binding{comm: all, rank: p.rank})
		r.settle(p.made[1], binding{comm: &comm{name: trace.Self, sides: [2][]int{{p.rank}}}})
	}
	for oldest := 0; ; {
		for ; len(r.ready) > 0; r.ready = r.ready[1:] {
			r.advance(r.ready[0])
			if r.memberships > maxMemberships {
				return nil, fmt.Errorf("the run's communicators have over %d members together, the limit", maxMemberships)
			}
		}
		for oldest < len(r.constructions) && r.constructions[oldest].settled {
			oldest++
		}
		// What is still open waits for a rank whose file ends too early.
		if oldest < len(r.constructions) && ctx.Err() == nil {
			r.construct(r.constructions[oldest])
		} else if ctx.Err() != nil || !r.abandonIntercomms() {
			return r.comms, ctx.Err()
		}
	}
}

func (r *rebuilder) advance(p *process) {
	state := r.replays[p]
	for ; state.next < len(p.steps); state.next++ {
		s := p.steps[state.next]
		switch {
		case s.parent != nil && !s.parent.settled, s.peer != nil && !s.peer.settled:
			return
		case s.role.makesGroup():
			state.groups.apply(s)
		case s.role == unrecordedConstructor:
			r.guess(s, state.guessed)
			state.guessed++
		case s.role == connect || s.parent.result.own() == nil:
			r.giveUp(s)
		default:
			r.join(s, state.groups[s.arg[argGroup]])
		}
	}
}

func (r *rebuilder) join(s *step, group []int) {
	parent := &s.parent.result
	if parent.calls == len(parent.constructions) {
		m := &construction{parent: parent.comm, groups: map[*step][]int{}}
		parent.constructions, r.constructions = append(parent.constructions, m), append(r.constructions, m)
	}
	m := parent.constructions[parent.calls]
	parent.calls++
	if m.settled || len(m.steps) > 0 && m.steps[0].role != s.role {
		r.giveUp(s)
		return
	}
	m.steps = append(m.steps, s)
	if s.role == create {
		m.groups[s] = group
	}
	if len(m.steps) == len(parent.sides[0])+len(parent.sides[1]) {
		r.construct(m)
	}
}

func (r *rebuilder) settle(s *step, result binding) {
	s.result, s.settled = result, true
	r.ready = append(r.ready, s.process)
}

// giveUp settles a step with a communicator of its own, whose members are unknown.
func (r *rebuilder) giveUp(s *step) {
	state := r.replays[s.process]
	name := fmt.Sprintf("unknown-%d-%d", s.process.rank, state.unknown)
	state.unknown++
	r.settle(s, binding{comm: &comm{name: name, origin: s.origin()}})
}

func (s *step) origin() string {
	if s.layout == nil {
		return "a call that DUMPI does not record"
	}
	return s.Name
}

// define numbers a new communicator.
func (r *rebuilder) define(c *comm) *comm {
	r.comms = append(r.comms, c)
	r.memberships += len(c.sides[0]) + len(c.sides[1])
	c.name = strconv.Itoa(len(r.comms))
	return c
}

// defineAndBind defines a communicator, and makes it the result of each step whose rank is a member.
func (r *rebuilder) defineAndBind(c *comm, steps []*step) {
	byRank := make(map[int]*step, len(steps))
	for _, s := range steps {
		byRank[s.process.rank] = s
	}
	c.origin = steps[0].origin()
	r.define(c)
	for side, members := range c.sides {
		for rank, member := range members {
			if s := byRank[member]; s != nil && !s.settled {
				r.settle(s, binding{comm: c, side: side, rank: rank})
			}
		}
	}
}
