package compress

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// tallies adds up the segments of a run, in any order.
type tallies struct {
	steps int
	ranks []rankTally
	// all has a tally for each goroutine that has been at work at one time, and idle those that are not in use.
	mu        sync.Mutex
	all, idle []*tally
}

// rankTally is what is kept for each rank.
type rankTally struct {
	Peers rankPeers
	// First is the earliest start of a step, and Latest the last end of one.
	First, Latest time.Duration
	Begun         bool
	BlockedAt     []int32
}

// tally is what one goroutine has added up.
type tally struct {
	*labelled
	steps []stepTally
	edges edgeTally
	peers peerTally
	// scratch holds the edges into one vertex.
	scratch []graph.Edge
}

type stepTally struct {
	Totals
	// Kinds has a bit for each kind of event.
	Kinds uint8
	Tag   commonTag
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

// add makes one pass over each rank of a segment. No other segment may be added meanwhile.
func (ts *tallies) add(ctx context.Context, s *labelled) error {
	ranks := s.Trace().Ranks()
	err := pool.EachWith(ctx, len(ranks), func(own **tally, i int) error {
		if *own == nil {
			*own = ts.take()
			(*own).labelled = s
		}
		(*own).addRank(ranks[i], s.stepOf[i], &ts.ranks[i])
		return nil
	})
	for _, t := range ts.all {
		t.labelled = nil
		t.peers.beginRank(nil, nil, nil)
	}
	ts.idle = slices.Clone(ts.all)
	return err
}

func (ts *tallies) take() *tally {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if n := len(ts.idle); n > 0 {
		t := ts.idle[n-1]
		ts.idle = ts.idle[:n-1]
		return t
	}
	t := &tally{steps: make([]stepTally, ts.steps), edges: newEdgeTally(ts.steps), peers: newPeerTally(ts.steps)}
	ts.all = append(ts.all, t)
	return t
}

// sum merges all tallies into one.
func (ts *tallies) sum() *tally {
	sum := ts.take()
	for _, t := range ts.all {
		if t != sum {
			sum.merge(t.totals())
		}
	}
	ts.all, ts.idle = []*tally{sum}, []*tally{sum}
	return sum
}

// fillIn gives an outline its steps' totals and peers, and its edges.
func (ts *tallies) fillIn(ctx context.Context, o *Outlined, program *outline.Program) error {
	sum := ts.sum()
	program.Transitions(func(from, to int32, count int) { sum.edges.add(from, to, graph.ProgramEdge, count, 0) })
	o.setEdges(sum.edges.edges)
	for id := range o.steps {
		sum.steps[id].fillIn(&o.steps[id])
	}
	for _, e := range o.edges {
		if e.From == e.To {
			o.steps[e.To].countOnce(e)
		}
	}
	peers := make([][]stepPeer, len(ts.ranks))
	err := pool.Each(ctx, len(peers), func(i int) error {
		ts.ranks[i].Peers.compact()
		peers[i] = ts.ranks[i].Peers.List
		return nil
	})
	namePeers(o.steps, o.shape, peers, sum.peers.habits)
	blocked := map[int32][]int{}
	for i, r := range ts.ranks {
		o.elapsed = max(o.elapsed, r.Latest-r.First)
		for _, step := range r.BlockedAt {
			blocked[step] = append(blocked[step], (*graphdata.Graph)(o.execution).Run().Ranks[i])
		}
	}
	for step, ranks := range blocked {
		o.steps[step].Blocked = trace.NewRankSet(ranks...)
	}
	return err
}

// call is the call of a thread whose events are being read.
type call struct {
	start, end time.Duration
	begun      bool
}

func (t *tally) addRank(r *trace.Rank, stepOf []int32, total *rankTally) {
	g := t.Graph
	vertex, end := g.OnRank(r.Number())
	current, mayBlock := new(call), r.HasStatus(trace.Blocked)
	var threads map[int]*call
	if r.Threaded() {
		threads = map[int]*call{}
	}
	t.peers.beginRank(g.Trace(), r, &total.Peers)
	for event, step := range stepOf {
		own := noVertex
		if vertex < end && g.EventIndex(vertex) == event {
			own = vertex
			vertex++
		}
		if step == outline.NoStep {
			continue
		}
		if event == 0 && t.resumes {
			current.start, current.end = r.Times(event)
			current.begun = true
			continue
		}
		if mayBlock && r.Status(event) == trace.Blocked {
			total.BlockedAt = append(total.BlockedAt, step)
		}
		if threads != nil {
			current = callOf(threads, r.Thread(event))
		}
		s := &t.steps[step]
		if !r.Continues(event) {
			s.addCall(r, event, current)
			total.extend(current.start, current.end)
		}
		kind := r.Kind(event)
		s.Kinds |= 1 << kind
		peer := r.Peer(event)
		if own != noVertex {
			t.addVertex(own, kind, step)
			peer = g.Peer(own)
		}
		if kind == trace.Send || kind == trace.Recv || kind == trace.Post {
			s.Tag.add(int32(r.Tag(event)))
		}
		t.peers.add(step, event, kind, peer)
	}
}

func (t *rankTally) extend(start, end time.Duration) {
	if !t.Begun {
		t.First, t.Latest, t.Begun = start, end, true
	}
	t.First, t.Latest = min(t.First, start), max(t.Latest, end)
}

func (t *rankTally) merge(other *rankTally) {
	if other.Begun {
		t.extend(other.First, other.Latest)
	}
	t.BlockedAt = append(t.BlockedAt, other.BlockedAt...)
	t.Peers.add(other.Peers.List...)
}

const noVertex = -1

func callOf(threads map[int]*call, thread int) *call {
	if threads[thread] == nil {
		threads[thread] = new(call)
	}
	return threads[thread]
}

// addCall counts a call, which then takes the place of the thread's last.
func (s *stepTally) addCall(r *trace.Rank, event int, last *call) {
	f := r.Function(event)
	start, end := r.Times(event)
	// As in the profile, a run lasts from the return of MPI_Init to the entry of MPI_Finalize.
	switch f.Class {
	case trace.ClassInit:
		start, last.begun = end, false
	case trace.ClassFinalize:
		end = start
	default:
	}
	s.Calls += r.Repeat(event)
	s.Time += end - start
	if f.Reads || f.Writes {
		s.Bytes = saturate.Add(s.Bytes, r.Bytes(event))
	}
	if last.begun {
		s.Compute += max(0, start-last.end)
	}
	*last = call{start: start, end: end, begun: f.Class != trace.ClassFinalize}
}

func (t *tally) addVertex(vertex int, kind trace.Kind, step int32) {
	g, s := t.Graph, &t.steps[step]
	s.Vertices++
	if kind == trace.Send || kind == trace.Recv || kind == trace.Collective {
		s.Bytes = saturate.Add(s.Bytes, g.Bytes(vertex))
	}
	if !g.Trace().IsGraph() && kind != trace.Collective {
		if send, matched := g.Partner(vertex); matched && kind == trace.Recv {
			t.edges.add(t.stepOfVertex(send), step, graph.MessageEdge, 1, g.Bytes(vertex))
		}
		return
	}
	t.scratch = g.AppendEdgesInto(t.scratch[:0], vertex)
	for _, e := range t.scratch {
		if e.Kind != graph.ProgramEdge {
			t.edges.add(t.stepOfVertex(e.From), step, e.Kind, 1, e.Bytes)
		}
	}
}

// tallied is the result of a tally.
type tallied struct {
	Steps  []stepTally
	Edges  []StepEdge
	Habits []habit
}

func (t *tally) totals() tallied { return tallied{t.steps, t.edges.edges, t.peers.habits} }

func (t *tally) merge(other tallied) {
	for id := range t.steps {
		s, more := &t.steps[id], &other.Steps[id]
		s.add(more.Totals)
		s.Kinds |= more.Kinds
		if more.Tag.Seen {
			s.Tag.add(more.Tag.Value)
			s.Tag.Mixed = s.Tag.Mixed || more.Tag.Mixed
		}
	}
	for _, e := range other.Edges {
		t.edges.add(int32(e.From), int32(e.To), e.Kind, e.Count, e.Bytes)
	}
	t.peers.merge(other.Habits)
}

func (s *stepTally) fillIn(step *Step) {
	step.Totals, step.Kind, step.Tag = s.Totals, trace.Local, trace.AnyTag
	for _, kind := range []trace.Kind{trace.Other, trace.Collective, trace.Post, trace.Send, trace.Recv} {
		if s.Kinds&(1<<kind) != 0 {
			step.Kind = kind
		}
	}
	if s.Tag.Seen && !s.Tag.Mixed {
		step.Tag = int(s.Tag.Value)
	}
}
