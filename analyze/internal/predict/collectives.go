package predict

import (
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/collective"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/mpi"
)

// planner has the collectives that are under way, and the schedules that were made of late.
type planner struct {
	ctx        context.Context
	gatherings map[int32]*gathering
	spare      []*gathering
	shapes     *collective.Reader
	schedules  map[scheduleKey]*mpi.Schedule
	steps      int // in the schedules

	// The rest is for the collective at hand. Clocks are in the communicator's order, and arrivals and posts by message.
	byTrial                 []*mpi.Schedule
	clocks, arrivals, posts []time.Duration
}

func (r *Run) newPlanner(ctx context.Context) planner {
	return planner{ctx: ctx, gatherings: map[int32]*gathering{}, shapes: collective.NewReader(r.graph), schedules: map[scheduleKey]*mpi.Schedule{}}
}

// gathering is one collective.
type gathering struct {
	// times has each member's entry by its place. Once the collective is played, it has their returns.
	times             waits.Times
	left              int
	played, isPlanned bool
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
	for k, end := range g.times[int(o.peer)*len(now):][1:len(now)] {
		if now[k+1] = max(now[k+1], end); !g.isPlanned {
			now[k+1] += x.Exit - x.Entry - x.Wait + p.addedByTree(&p.trials[k], int(o.bytes))
		}
	}
	if g.left--; g.left == 0 {
		delete(p.gatherings, o.other)
		p.spare = append(p.spare, g)
	}
}

// playCollective reports false if there is no algorithm. All members then end when the last has entered.
func (p *player) playCollective(g *gathering, index, size int) bool {
	width, shape := 1+len(p.trials), p.shapes.Read(index, size)
	schedules := p.byTrial[:0]
	for k := 0; k < len(p.trials) && shape != nil; k++ {
		if k == 0 || p.trials[k].Machine != p.trials[k-1].Machine {
			schedules = append(schedules, p.scheduleOf(p.trials[k].Machine, shape))
		} else {
			schedules = append(schedules, schedules[k-1])
		}
	}
	if p.byTrial = schedules; shape == nil || slices.Contains(schedules, nil) {
		p.Unplanned++
		p.Unchanged = p.Unchanged || shape != nil && schedules[0] != nil
		for i := width; i < len(g.times); i++ {
			g.times[i%width] = max(g.times[i%width], g.times[i])
		}
		for i := width; i < len(g.times); i++ {
			g.times[i] = g.times[i%width]
		}
		return false
	}
	for k, schedule := range schedules {
		p.clocks = p.clocks[:0]
		for _, place := range shape.Places {
			p.clocks = append(p.clocks, g.times[place*width+k+1])
		}
		p.follow(schedule, &p.trials[k], shape.Ranks)
		for position, place := range shape.Places {
			g.times[place*width+k+1] = p.clocks[position]
		}
	}
	return true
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

// scheduleOf may return nil.
func (p *player) scheduleOf(m *Machine, s *collective.Shape) *mpi.Schedule {
	const stepsToKeep = 1 << 20
	if schedule, known := p.schedules[scheduleKey{m, string(s.Key)}]; known {
		return schedule
	}
	if p.steps > stepsToKeep {
		clear(p.schedules)
		p.steps = 0
	}
	var perProcess []int
	for i, rank := range s.Ranks {
		if i == 0 || m.Processes[rank] != m.Processes[s.Ranks[i-1]] {
			perProcess = append(perProcess, 0)
		}
		perProcess[len(perProcess)-1]++
	}
	schedule := s.Plan(p.ctx, perProcess, m.Algorithms[collective.BlockingForm(s.Function)])
	p.schedules[scheduleKey{m, string(s.Key)}] = schedule
	if p.steps += len(s.Key); schedule != nil {
		p.steps += len(schedule.Steps)
	}
	return schedule
}
