package compress

import (
	"maps"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// tallyArgs has the step of each event, and the number of steps.
type tallyArgs struct {
	Labels *outline.Labels
	Steps  int
}

var tallyPass = engine.NewPass("outline", (*tally).visit, (*tally).merge)

// rankTally is what is kept for each rank.
type rankTally struct {
	Peers rankPeers
	// First is the earliest start of a step, and Latest the last end of one.
	First, Latest time.Duration
	Begun         bool
	BlockedAt     []int32

	lastCalls engine.ByRank[lastCall] // by thread
}

// lastCall is the one of a thread whose events are being read.
type lastCall struct {
	start, end time.Duration
	begun      bool
}

// tally is the totals of some ranks.
type tally struct {
	Steps []stepTally
	Edges edgeTally
	Peers peerTally
	Ranks engine.ByRank[rankTally]
	// Comms has the communicators of each step, but for the world.
	Comms map[stepComm]bool
	// scratch holds the edges into one vertex.
	scratch []graphdata.Edge
}

type stepComm struct{ Step, Comm int32 }

func (t *tally) begin(steps int) {
	if t.Steps == nil {
		t.Steps, t.Edges, t.Peers = make([]stepTally, steps), newEdgeTally(steps), newPeerTally(steps)
		t.Comms = map[stepComm]bool{}
	}
}

type stepTally struct {
	Totals
	// Kinds has a bit for each kind of event.
	Kinds    uint8
	Tag      commonTag
	lastComm int32
}

// commonTag finds out whether all messages have the same tag.
type commonTag struct {
	Value       int32
	Seen, Mixed bool
}

func (t *commonTag) add(tag int32) {
	t.Mixed = t.Mixed || t.Seen && t.Value != tag
	t.Value, t.Seen = tag, true
}

// fillIn gives an outline its steps' totals and peers, and its edges.
func (t *tally) fillIn(o *Outlined, program *outline.Program) {
	t.begin(o.Len())
	program.Transitions(func(from, to int32, count int) { t.Edges.add(from, to, graph.ProgramEdge, count, 0) })
	o.setEdges(t.Edges.List)
	for id := range o.steps {
		t.Steps[id].fillIn(&o.steps[id])
	}
	for _, e := range o.edges {
		if e.From == e.To {
			o.steps[e.To].countOnce(e)
		}
	}
	t.countComms(o)
	var peers [][]stepPeer
	blocked := map[int32][]int{}
	for rank, r := range t.Ranks.All {
		r.Peers.compact()
		peers = append(peers, r.Peers.List)
		o.elapsed = max(o.elapsed, r.Latest-r.First)
		for _, step := range r.BlockedAt {
			blocked[step] = append(blocked[step], o.execution.Trace().Ranks()[rank].Number())
		}
	}
	namePeers(o.steps, o.shape, peers, t.Peers.Habits)
	for step, ranks := range blocked {
		o.steps[step].Blocked = trace.NewRankSet(ranks...)
	}
}

func (t *tally) countComms(o *Outlined) {
	run := o.execution.Trace()
	sizes := make([]int, len(run.Comms()))
	for used := range t.Comms {
		c, s := &run.Comms()[used.Comm], &o.steps[used.Step]
		if c.Object != trace.ObjectComm {
			continue
		}
		if c.Name == trace.Self {
			sizes[used.Comm] = 1
		} else if sizes[used.Comm] == 0 {
			sizes[used.Comm] = len(run.Members(int(used.Comm)))
		}
		s.Comms, s.CommSize = s.Comms+1, max(s.CommSize, sizes[used.Comm])
	}
}

func (t *tally) visit(args *tallyArgs, p engine.Piece) {
	t.begin(args.Steps)
	g, r, total := p.Graph, p.Events, t.Ranks.Of(p.Rank)
	if p.First == 0 {
		total.Peers.lastSender = trace.NoPeer
	}
	t.Peers.run, t.Peers.rank, t.Peers.own = g.Trace(), r, &total.Peers
	vertex, current, threaded := p.FirstVertex, total.lastCalls.Of(0), r.Threaded()
	for event, e := range stream.Rows(r, p.First, p.End) {
		step, peer, kind := outline.StepOf(args.Labels, r, event), e.Peer(), e.Kind()
		if vertex < p.EndVertex && int(g.At(vertex).Event) == event {
			if step != outline.NoStep {
				t.addVertex(g, args.Labels, vertex, kind, step)
			}
			peer = g.Peer(vertex)
			vertex++
		}
		if step == outline.NoStep {
			continue
		}
		if e.Status() == trace.Blocked {
			total.BlockedAt = append(total.BlockedAt, step)
		}
		if threaded {
			current = total.lastCalls.Of(r.Thread(event))
		}
		s := &t.Steps[step]
		if !e.Continues() {
			s.addCall(e, current)
			total.extend(current.start, current.end)
		}
		s.Kinds |= 1 << kind
		if comm := int32(e.Comm()); comm != s.lastComm && comm != 0 {
			s.lastComm, t.Comms[stepComm{step, comm}] = comm, true
		}
		if kind == trace.Send || kind == trace.Recv || kind == trace.Post {
			s.Tag.add(int32(e.Tag()))
		}
		t.Peers.add(step, event, kind, peer)
	}
}

func (t *rankTally) extend(start, end time.Duration) {
	if !t.Begun {
		t.First, t.Latest, t.Begun = start, end, true
	}
	t.First, t.Latest = min(t.First, start), max(t.Latest, end)
}

// addCall counts a call, which then takes the place of the thread's last.
func (s *stepTally) addCall(e *stream.Row, last *lastCall) {
	f := e.Function()
	start, end := e.Times()
	// As in the profile, a run lasts from the return of MPI_Init to the entry of MPI_Finalize.
	switch f.Class {
	case trace.ClassInit:
		start, last.begun = end, false
	case trace.ClassFinalize:
		end = start
	default:
	}
	s.Calls += e.Repeat()
	s.Time += end - start
	if f.Reads || f.Writes {
		s.Bytes = saturate.Add(s.Bytes, e.Bytes())
	}
	if last.begun {
		s.Compute += max(0, start-last.end)
	}
	*last = lastCall{start: start, end: end, begun: f.Class != trace.ClassFinalize}
}

func (t *tally) addVertex(g *graphdata.Graph, labels *outline.Labels, vertex int, kind trace.Kind, step int32) {
	stepOf := func(v int) int32 {
		r, event := g.Locate(v)
		return outline.StepOf(labels, r, event)
	}
	s, x := &t.Steps[step], g.At(vertex)
	s.Vertices++
	if kind == trace.Send || kind == trace.Recv || kind == trace.Collective {
		s.Bytes = saturate.Add(s.Bytes, g.BytesOf(vertex, x))
	}
	if !g.Trace().IsGraph() && kind != trace.Collective {
		if send, matched := x.Partner(); matched && kind == trace.Recv {
			t.Edges.add(stepOf(send), step, graph.MessageEdge, 1, g.BytesOf(vertex, x))
		}
		return
	}
	t.scratch = g.AppendTraffic(t.scratch[:0], vertex, vertex+1)
	for _, e := range t.scratch {
		t.Edges.add(stepOf(e.From), step, graph.EdgeKind(e.Kind), 1, e.Bytes)
	}
}

func (t *tally) merge(other *tally) {
	if other.Steps == nil {
		return
	}
	t.begin(len(other.Steps))
	t.Ranks.Merge(&other.Ranks)
	for id := range t.Steps {
		s, more := &t.Steps[id], &other.Steps[id]
		s.add(more.Totals)
		s.Kinds |= more.Kinds
		if more.Tag.Seen {
			s.Tag.add(more.Tag.Value)
			s.Tag.Mixed = s.Tag.Mixed || more.Tag.Mixed
		}
	}
	for _, e := range other.Edges.List {
		t.Edges.add(int32(e.From), int32(e.To), e.Kind, e.Count, e.Bytes)
	}
	maps.Copy(t.Comms, other.Comms)
	t.Peers.merge(other.Peers.Habits)
}

func (s *stepTally) fillIn(step *Step) {
	step.add(s.Totals)
	step.Kind, step.Tag = trace.Local, trace.AnyTag
	for _, kind := range []trace.Kind{trace.Other, trace.Collective, trace.Post, trace.Send, trace.Recv} {
		if s.Kinds&(1<<kind) != 0 {
			step.Kind = kind
		}
	}
	if s.Tag.Seen && !s.Tag.Mixed {
		step.Tag = int(s.Tag.Value)
	}
}
