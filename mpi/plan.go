package mpi

import (
	"context"
	"errors"
	"fmt"
)

// Blank is an element that takes no memory, for the buffers of a program that is only planned.
type Blank struct{}

// Schedule is the messages of a program, and what each rank does about them. It holds on any network.
type Schedule struct {
	Messages []Message
	// Steps has each rank's in order. A wait comes after both the send and the post of its message.
	Steps []Step
}

// Message is one of a Schedule.
type Message struct {
	From, To int32
	Bytes    int64
	// Signal means that it only wakes a rank of the same process, and does not use the network.
	Signal bool
}

// Step is what the sender or the receiver of a message does next.
type Step struct {
	// Message is an index into the Messages.
	Message int32
	// Receives tells the receiver from the sender, and Waits the end of its operation from the start.
	Receives, Waits bool
}

// mostSteps is enough for an alltoall of 2,048 ranks.
const mostSteps = 1 << 24

// Plan runs a program without data, and returns its Schedule. A Blank counts as elementBytes.
// The program must not poll, probe, compute or use wildcards, and must work if no message is eager.
// Plan fails beyond four million messages.
func Plan(ctx context.Context, config Config, elementBytes int, program func(*Comm) error) (*Schedule, error) {
	if elementBytes < 1 {
		return nil, fmt.Errorf("an element needs at least one byte, not %d", elementBytes)
	}
	config.Network, config.Tracing = Network{Overhead: 1}, TraceNothing
	s, err := newSimulation(config)
	if err != nil {
		return nil, err
	}
	schedule, posts := new(Schedule), map[*Request]int{}
	s.world.blankBytes = elementBytes
	s.run(ctx, program, func(h *simulatedRank) transport { return planner{h, schedule, posts} })
	if s.world.failed.Load() {
		return nil, s.world.report().cause
	}
	return schedule, nil
}

// planner is a transport that notes what it is asked for.
type planner struct {
	*simulatedRank
	*Schedule
	// posts has the steps of the receives that do not know their message yet.
	posts map[*Request]int
}

func (p planner) send(r *Request, to int, mode sendMode) {
	if len(p.Steps) > mostSteps {
		p.world.fail(errors.New("the program has too many messages to plan"))
	}
	m := Message{From: int32(p.number), To: int32(to), Signal: mode == signal}
	if !m.Signal {
		m.Bytes, mode = int64(len(r.buffer)+r.owner.blanks*p.world.blankBytes), rendezvous
	}
	r.event = len(p.Messages) // its receive learns that
	p.Messages, p.Steps = append(p.Messages, m), append(p.Steps, Step{Message: int32(r.event)})
	p.simulatedRank.send(r, to, mode)
}

func (p planner) receive(r *Request) {
	p.posts[r] = len(p.Steps)
	p.Steps = append(p.Steps, Step{Receives: true})
	p.simulatedRank.receive(r)
}

func (p planner) await(requests []*Request) bool {
	alive, r := p.simulatedRank.await(requests), requests[0]
	if !alive || r.peer == ProcNull {
		return alive
	}
	if r.receives {
		p.Steps[p.posts[r]].Message = int32(r.event)
		delete(p.posts, r)
	}
	p.Steps = append(p.Steps, Step{Message: int32(r.event), Receives: r.receives, Waits: true})
	return true
}
