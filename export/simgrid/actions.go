package simgrid

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tracecomp/tracecomp/export/internal/script"
	"github.com/tracecomp/tracecomp/internal/collective"
	"github.com/tracecomp/tracecomp/mpi"
	"github.com/tracecomp/tracecomp/trace"
)

// byteType is SimGrid's number for MPI_BYTE.
const byteType = 6

// writer turns scripts into actions.
type writer struct {
	*script.Run
	ctx    context.Context
	shapes *collective.Reader
	// The format has no communicators. So tags has a new one for each pair of a communicator and a tag, of which -1 is for collectives.
	tags map[[2]int]int
	// plans are by the key of a shape, and have so many steps.
	plans map[string]*plan
	steps int

	out     *bufio.Writer
	rank    int
	pending map[int]request
}

// request is a message, as a wait names it, or else a collective.
type request struct {
	from, to, tag int
	// collective is its event, or negative.
	collective int
}

// plan is the messages of a collective, with the steps of each member.
type plan struct {
	messages []mpi.Message
	steps    [][]mpi.Step
}

func (w *writer) action(name string, arguments ...int) {
	line := append(append(strconv.AppendInt(w.out.AvailableBuffer(), int64(w.rank), 10), ' '), name...)
	for _, a := range arguments {
		line = strconv.AppendInt(append(line, ' '), int64(a), 10)
	}
	_, _ = w.out.Write(append(line, '\n')) // Flush reports it
}

func (w *writer) compute(work time.Duration) {
	if work > 0 {
		w.action("compute", int(work))
	}
}

// tagOf keeps the tags of the world, and counts the others down from the largest.
func (w *writer) tagOf(comm, tag int) int {
	const mostTags = 1 << 30
	if comm == 0 && 0 <= tag && tag < mostTags {
		return tag
	}
	if _, known := w.tags[[2]int{comm, tag}]; !known {
		w.Remark("SimGrid's traces have no communicators, so the messages on others than the world get new tags.")
		w.tags[[2]int{comm, tag}] = math.MaxInt32 - len(w.tags)
	}
	return w.tags[[2]int{comm, tag}]
}

func (w *writer) add(c *script.Call) error {
	w.compute(c.Work)
	if max(c.Bytes, c.Second.Bytes) > math.MaxInt32 {
		return fmt.Errorf("rank %d has a call of %d bytes, and SimGrid's counts end at 2 GiB", w.rank, max(c.Bytes, c.Second.Bytes))
	}
	switch f := c.Function; {
	case f == script.Wait || f == script.Waitall || f == script.Release:
		return w.end(c)
	case f == script.Sendrecv:
		receive := w.message("irecv", c.Second)
		w.message("send", c.Envelope)
		w.wait(receive)
	case f.Class == trace.ClassCollective && f.NonBlocking:
		w.Remark("SimGrid replays no non-blocking collective, so each is a blocking one at its completion.")
		w.pending[c.Requests[0]] = request{collective: c.Event}
	case f.Class == trace.ClassCollective:
		return w.collective(c.Event)
	case f.Class == trace.ClassSend || f.Class == trace.ClassRecv:
		name := map[bool]string{true: "send", false: "recv"}[f.Class == trace.ClassSend]
		if f.NonBlocking || f.Buffered {
			name = "i" + name
		}
		if f.Synchronous {
			w.Remark("SimGrid replays no synchronous send, so those are standard ones.")
		}
		if started := w.message(name, c.Envelope); f.NonBlocking && !f.Buffered {
			w.pending[c.Requests[0]] = started
		}
	}
	return nil
}

// message leaves out one whose peer is MPI_PROC_NULL.
func (w *writer) message(action string, e script.Envelope) request {
	r := request{from: w.rank, to: e.Peer, tag: w.tagOf(e.Comm, max(e.Tag, 0)), collective: -1}
	if strings.HasSuffix(action, "recv") {
		r.from, r.to = r.to, r.from
	}
	if e.Peer >= 0 {
		w.action(action, e.Peer, r.tag, int(e.Bytes), byteType)
	}
	return r
}

func (w *writer) wait(r request) {
	if min(r.from, r.to) >= 0 {
		w.action("wait", r.from, r.to, r.tag)
	}
}

func (w *writer) end(c *script.Call) error {
	for _, number := range c.Requests {
		r, isPending := w.pending[number]
		delete(w.pending, number)
		switch {
		case !isPending:
		case r.collective >= 0:
			if err := w.collective(r.collective); err != nil {
				return err
			}
		case c.Function != script.Release:
			w.wait(r)
		}
	}
	return nil
}

// collective leaves the plain ones of the whole world to SimGrid's own algorithms.
func (w *writer) collective(event int) error {
	events := w.Graph.Trace().Ranks()[w.rank]
	v, _ := w.Graph.VertexFrom(w.rank, event)
	m, isMember := w.Graph.MembershipOf(v)
	if !isMember || m.Size == 1 {
		return nil
	}
	ranks, root := len(w.Graph.Trace().Ranks()), events.Peer(event)
	bytes := int(max(w.Graph.Bytes(w.Graph.MemberAt(m.Index, 0)), 0))
	switch name := strings.ToLower(strings.TrimPrefix(collective.BlockingForm(events.Operation(event)), "MPI_")); {
	case m.Size != ranks || m.TwoSided || bytes < ranks && name == "alltoall" || bytes == 0 && name != "barrier":
		return w.asMessages(event, m.Index, m.Size)
	case name == "barrier":
		w.action(name)
	case name == "bcast":
		w.action(name, bytes, root, byteType)
	case name == "reduce":
		w.action(name, bytes, 0, root, byteType)
	case name == "allreduce" || name == "scan" || name == "exscan":
		w.action(name, bytes, 0, byteType)
	case name == "gather" || name == "scatter":
		w.action(name, bytes, bytes, root, byteType, byteType)
	case name == "allgather":
		w.action(name, bytes, bytes, byteType, byteType)
	case name == "alltoall":
		w.action(name, bytes/ranks, bytes/ranks, byteType, byteType)
	default:
		return w.asMessages(event, m.Index, m.Size)
	}
	return nil
}

func (w *writer) asMessages(event, index, size int) error {
	s := w.shapes.Read(index, size)
	p := w.planOf(s)
	if p == nil {
		w.Remark("Collectives on intercommunicators, and those whose neighbours the trace lacks, are left out.")
		return w.ctx.Err()
	}
	w.Remark("Collectives on a part of the world, and those with a count for each rank, are the messages of tracecomp's algorithms.")
	tag := w.tagOf(w.Graph.Trace().Ranks()[w.rank].Comm(event), -1)
	for _, step := range p.steps[s.Position[w.rank]] {
		m := p.messages[step.Message]
		switch from, to := int(s.Ranks[m.From]), int(s.Ranks[m.To]); {
		case step.Waits:
			w.action("wait", from, to, tag)
		case step.Receives:
			w.action("irecv", from, tag, int(m.Bytes), byteType)
		default:
			w.action("isend", to, tag, int(m.Bytes), byteType)
		}
	}
	return nil
}

func (w *writer) planOf(s *collective.Shape) *plan {
	const stepsToKeep = 1 << 22
	if s == nil {
		return nil
	}
	if known, isKnown := w.plans[string(s.Key)]; isKnown {
		return known
	}
	if w.steps > stepsToKeep {
		clear(w.plans)
		w.steps = 0
	}
	var p *plan
	if schedule := s.Plan(w.ctx, nil, nil); schedule != nil {
		p = &plan{schedule.Messages, make([][]mpi.Step, len(s.Ranks))}
		for _, step := range schedule.Steps {
			own := schedule.Messages[step.Message].From
			if step.Receives {
				own = schedule.Messages[step.Message].To
			}
			p.steps[own] = append(p.steps[own], step)
		}
		w.steps += len(schedule.Steps)
	}
	w.plans[string(s.Key)], w.steps = p, w.steps+len(s.Key)
	return p
}
