package predict

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// planner has the collectives that are under way, and the schedules that were made of late.
type planner struct {
	ctx        context.Context
	gatherings map[int32]*gathering
	spare      []*gathering
	orders     map[int]*order // by communicator
	schedules  map[scheduleKey]*mpi.Schedule
	steps      int // in the schedules

	// The rest is for the collective at hand. Places, clocks and shape.members are in the communicator's order.
	shape                   shape
	key                     []byte
	places                  []int
	clocks, arrivals, posts []time.Duration
}

func newPlanner(ctx context.Context) planner {
	return planner{ctx: ctx, gatherings: map[int32]*gathering{}, orders: map[int]*order{}, schedules: map[scheduleKey]*mpi.Schedule{}}
}

// gathering is one collective.
type gathering struct {
	// times has each member's entry by its place. Once the collective is played, it has their returns.
	times             waits.Times
	left              int
	played, isPlanned bool
}

// order is the members of a communicator.
type order struct {
	ranks    []int32     // as indexes
	position map[int]int // by world rank
	isWhole  bool        // it has one group, and every member left events
}

type scheduleKey struct {
	machine *Machine
	shape   string
}

func (p *player) join(o *operation, now waits.Times) {
	g := p.gatherings[o.other]
	if g == nil {
		if g = new(gathering); len(p.spare) > 0 {
			g, p.spare = p.spare[len(p.spare)-1], p.spare[:len(p.spare)-1]
		}
		length := int(o.bytes) * len(now)
		*g = gathering{times: slices.Grow(g.times[:0], length)[:length], left: int(o.bytes)}
		p.gatherings[o.other] = g
	}
	copy(g.times[int(o.peer)*len(now):], now)
}

// leaveCollective is for one whose members have all entered it.
func (p *player) leaveCollective(o *operation, x *waits.Record, now waits.Times) {
	g := p.gatherings[o.other]
	if g == nil {
		return // only in a damaged trace
	}
	if !g.played {
		g.played, g.isPlanned = true, p.playCollective(g, int(o.other), int(o.bytes))
	}
	var recorded time.Duration
	if !g.isPlanned {
		recorded = x.Exit - x.Entry - x.Wait
	}
	for k, end := range g.times[int(o.peer)*len(now):][1:len(now)] {
		now[k+1] = max(now[k+1], end) + recorded
	}
	if g.left--; g.left == 0 {
		delete(p.gatherings, o.other)
		p.spare = append(p.spare, g)
	}
}

// playCollective reports false if there is no algorithm. All members then end when the last has entered.
func (p *player) playCollective(g *gathering, index, size int) bool {
	width, members := 1+len(p.trials), p.readShape(index, size)
	var machine *Machine
	var schedule *mpi.Schedule
	for k := range p.trials {
		if t := &p.trials[k]; members != nil && t.Machine != machine {
			machine, schedule = t.Machine, p.scheduleOf(t.Machine, members)
		}
		p.clocks = p.clocks[:0]
		for position := range size {
			p.clocks = append(p.clocks, g.times[p.places[position]*width+k+1])
		}
		if schedule == nil {
			members = nil
			last := slices.Max(p.clocks)
			for position := range p.clocks {
				p.clocks[position] = last
			}
		} else {
			p.follow(schedule, &p.trials[k], members.ranks)
		}
		for position, end := range p.clocks {
			g.times[p.places[position]*width+k+1] = end
		}
	}
	if members == nil {
		p.Unplanned++
	}
	return members != nil
}

// follow moves the clocks through a schedule.
func (p *player) follow(s *mpi.Schedule, t *trial, ranks []int32) {
	if len(p.arrivals) < len(s.Messages) {
		p.arrivals, p.posts = make([]time.Duration, len(s.Messages)), make([]time.Duration, len(s.Messages))
	}
	for _, step := range s.Steps {
		m := &s.Messages[step.Message]
		own, o := m.From, operation{bytes: m.Bytes, peer: ranks[m.To], flags: mayHold}
		if step.Receives {
			own, o.peer, o.flags = m.To, ranks[m.From], mayHold|endsReceive
		}
		switch now := &p.clocks[own]; {
		case step.Waits:
			*now = max(*now, t.end(int(ranks[own]), &o, p.arrivals[step.Message], p.posts[step.Message]))
		case step.Receives:
			*now += t.Network.Overhead
			p.posts[step.Message] = *now
		case m.Signal:
			*now += t.Network.Overhead
			p.arrivals[step.Message] = *now
		default:
			p.arrivals[step.Message] = t.send(int(ranks[own]), &o, now)
		}
	}
}

func (p *player) orderOf(comm int) *order {
	if known := p.orders[comm]; known != nil {
		return known
	}
	t := p.graph.Trace()
	o := &order{position: map[int]int{}, isWhole: len(t.Comms()[comm].Remote) == 0}
	p.orders[comm] = o
	if comm == 0 && t.WorldSize() != len(p.ranks) {
		o.isWhole = false
		return o
	}
	for position, number := range t.Members(comm) {
		rank, hasEvents := p.graph.RankIndex(number)
		o.ranks, o.position[number], o.isWhole = append(o.ranks, int32(rank)), position, o.isWhole && hasEvents
	}
	return o
}

// readShape fills in the shape, key and places of a collective. It returns nil if the trace lacks a member.
func (p *player) readShape(index, size int) *order {
	first := p.graph.Member(index, 0)
	events := p.ranks[first.Rank]
	comm, f := events.Comm(first.Event), events.Operation(first.Event)
	members := p.orderOf(comm)
	p.places = p.places[:0]
	for place := range size {
		p.places = append(p.places, place)
	}
	if !members.isWhole || len(members.ranks) != size {
		return nil
	}
	s := &p.shape
	*s = shape{function: f, order: members, root: members.position[events.Peer(first.Event)], members: slices.Grow(s.members[:0], size)[:size]}
	for place := range size {
		call := p.graph.Member(index, place)
		own, position := p.ranks[call.Rank], call.Rank
		if comm != 0 {
			position = members.position[own.Number()]
		}
		p.places[position], s.members[position] = place, member{bytes: own.Bytes(call.Event)}
		if !f.HasEqualShares() || f.UnevenResults {
			s.members[position].to = own.Arguments(call.Event).To
		}
	}
	p.key = binary.AppendUvarint(binary.AppendUvarint(append(p.key[:0], f.Name...), uint64(comm)), uint64(s.root))
	for _, m := range s.members {
		p.key = binary.AppendVarint(binary.AppendVarint(p.key, m.bytes), int64(len(m.to)))
		for _, block := range m.to {
			p.key = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(p.key, block.Bytes), int64(block.Rank)), int64(block.More))
		}
	}
	return members
}

// scheduleOf returns that of the shape at hand, or nil.
func (p *player) scheduleOf(m *Machine, members *order) *mpi.Schedule {
	const stepsToKeep = 1 << 20
	if schedule, known := p.schedules[scheduleKey{m, string(p.key)}]; known {
		return schedule
	}
	if p.steps > stepsToKeep {
		clear(p.schedules)
		p.steps = 0
	}
	config := mpi.Config{Ranks: len(members.ranks)}
	for i, rank := range members.ranks {
		if i == 0 || m.Processes[rank] != m.Processes[members.ranks[i-1]] {
			config.RanksPerProcess = append(config.RanksPerProcess, 0)
		}
		config.RanksPerProcess[len(config.RanksPerProcess)-1]++
	}
	schedule := p.shape.plan(p.ctx, config, m.Algorithms[BlockingForm(p.shape.function)])
	p.schedules[scheduleKey{m, string(p.key)}] = schedule
	if p.steps += len(p.key); schedule != nil {
		p.steps += len(schedule.Steps)
	}
	return schedule
}

// BlockingForm returns the name of the collective whose algorithms a function has, such as MPI_Reduce for MPI_Ireduce.
func BlockingForm(f *trace.Function) string {
	name := strings.TrimSuffix(f.Name, "_block")
	if f.NonBlocking {
		return trace.Lookup(strings.TrimPrefix(name, "MPI_I")).Name
	}
	return name
}
