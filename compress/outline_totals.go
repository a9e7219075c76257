package compress

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// tally is what one goroutine has added up.
type tally struct {
	o       *Outlined
	steps   []stepTally
	edges   edgeTally
	peers   peerTally
	elapsed time.Duration
	// scratch holds the edges into one vertex.
	scratch []graph.Edge
}

type stepTally struct {
	Totals
	// kinds has a bit for each kind of event.
	kinds uint8
	tag   commonTag
}

// commonTag finds out whether all messages have the same tag.
type commonTag struct {
	value       int32
	seen, mixed bool
}

func (t *commonTag) add(tag int32) {
	t.mixed = t.mixed || t.seen && t.value != tag
	t.value, t.seen = tag, true
}

// addUp makes one pass over each rank, and fills in the steps' totals and peers, and the edges.
func (o *Outlined) addUp(ctx context.Context, program *outline.Program) error {
	var (
		mu      sync.Mutex
		tallies []*tally
	)
	newTally := func() *tally {
		t := &tally{o: o, steps: make([]stepTally, o.Len()), edges: newEdgeTally(o.Len()), peers: newPeerTally(o.Len())}
		mu.Lock()
		defer mu.Unlock()
		tallies = append(tallies, t)
		return t
	}
	ranks := o.execution.Trace().Ranks()
	err := pool.EachWith(ctx, len(ranks), func(own **tally, i int) error {
		if *own == nil {
			*own = newTally()
		}
		(*own).addRank(ranks[i], o.stepOf[i])
		return nil
	})
	if err != nil {
		return err
	}
	if len(tallies) == 0 {
		newTally()
	}
	all := tallies[0]
	for _, t := range tallies[1:] {
		all.merge(t)
	}
	program.Transitions(func(from, to int32, count int) { all.edges.add(from, to, graph.ProgramEdge, count, 0) })
	o.elapsed = all.elapsed
	o.setEdges(all.edges.edges)
	for id := range o.steps {
		all.steps[id].fillIn(&o.steps[id])
	}
	all.peers.name(o.steps, o.shape)
	return ctx.Err()
}

// call is the call of a thread whose events are being read.
type call struct {
	start, end time.Duration
	begun      bool
}

func (t *tally) addRank(r *trace.Rank, stepOf []int32) {
	g := t.o.execution
	vertex, end := g.OnRank(r.Number())
	var (
		current       = new(call)
		threads       map[int]*call
		first, latest time.Duration
		begun         bool
	)
	if r.Threaded() {
		threads = map[int]*call{}
	}
	t.peers.beginRank(r)
	for event, step := range stepOf {
		own := noVertex
		if vertex < end && g.EventIndex(vertex) == event {
			own = vertex
			vertex++
		}
		if step == outline.NoStep {
			continue
		}
		if threads != nil {
			current = callOf(threads, r.Thread(event))
		}
		s := &t.steps[step]
		if !r.Continues(event) {
			s.addCall(r, event, current)
			if !begun {
				first, latest, begun = current.start, current.end, true
			}
			latest = max(latest, current.end)
		}
		kind := r.Kind(event)
		s.kinds |= 1 << kind
		peer := r.Peer(event)
		if own != noVertex {
			t.addVertex(own, kind, step)
			peer = g.Peer(own)
		}
		if kind == trace.Send || kind == trace.Recv || kind == trace.Post {
			s.tag.add(int32(r.Tag(event)))
		}
		t.peers.add(step, event, kind, peer)
	}
	t.elapsed = max(t.elapsed, latest-first)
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
	start, end := r.Times(event)
	s.Calls += r.Repeat(event)
	s.Time += end - start
	if f := r.Function(event); f.Reads || f.Writes {
		s.Bytes = saturate.Add(s.Bytes, r.Bytes(event))
	}
	if last.begun {
		s.Compute += max(0, start-last.end)
	}
	*last = call{start: start, end: end, begun: true}
}

func (t *tally) addVertex(vertex int, kind trace.Kind, step int32) {
	g, s := t.o.execution, &t.steps[step]
	s.Vertices++
	if kind == trace.Send || kind == trace.Recv || kind == trace.Collective {
		s.Bytes = saturate.Add(s.Bytes, g.Bytes(vertex))
	}
	if !g.Trace().IsGraph() && kind != trace.Collective {
		if send, matched := g.Partner(vertex); matched && kind == trace.Recv {
			t.edges.add(t.o.stepOfVertex(send), step, graph.MessageEdge, 1, g.Bytes(vertex))
		}
		return
	}
	t.scratch = g.AppendEdgesInto(t.scratch[:0], vertex)
	for _, e := range t.scratch {
		if e.Kind != graph.ProgramEdge {
			t.edges.add(t.o.stepOfVertex(e.From), step, e.Kind, 1, e.Bytes)
		}
	}
}

func (o *Outlined) stepOfVertex(vertex int) int32 {
	r, event := o.execution.Locate(vertex)
	return o.stepsOn(r.Number())[event]
}

func (t *tally) merge(other *tally) {
	for id := range t.steps {
		s, more := &t.steps[id], &other.steps[id]
		s.add(more.Totals)
		s.kinds |= more.kinds
		if more.tag.seen {
			s.tag.add(more.tag.value)
			s.tag.mixed = s.tag.mixed || more.tag.mixed
		}
	}
	for _, e := range other.edges.edges {
		t.edges.add(int32(e.From), int32(e.To), e.Kind, e.Count, e.Bytes)
	}
	t.peers.merge(&other.peers)
	t.elapsed = max(t.elapsed, other.elapsed)
}

func (s *stepTally) fillIn(step *Step) {
	step.Totals, step.Kind, step.Tag = s.Totals, trace.Local, trace.AnyTag
	for _, kind := range []trace.Kind{trace.Other, trace.Collective, trace.Post, trace.Send, trace.Recv} {
		if s.kinds&(1<<kind) != 0 {
			step.Kind = kind
		}
	}
	if s.tag.seen && !s.tag.mixed {
		step.Tag = int(s.tag.value)
	}
}

// edgeTally adds up the edges between steps.
type edgeTally struct {
	edges []StepEdge
	// first is the first edge into each step, plus one. Only the others need the index.
	first []int32
	index map[uint64]int32
}

func newEdgeTally(steps int) edgeTally {
	return edgeTally{edges: make([]StepEdge, 0, steps), first: make([]int32, steps), index: map[uint64]int32{}}
}

func (t *edgeTally) add(from, to int32, kind graph.EdgeKind, count int, bytes int64) {
	if from == outline.NoStep {
		return
	}
	i := t.first[to]
	if i == 0 {
		i = t.newEdge(from, to, kind)
		t.first[to] = i
	} else if e := &t.edges[i-1]; e.From != int(from) || e.Kind != kind {
		key := uint64(from)<<33 | uint64(to)<<2 | uint64(kind)
		i = t.index[key]
		if i == 0 {
			i = t.newEdge(from, to, kind)
			t.index[key] = i
		}
	}
	t.edges[i-1].Count += count
	t.edges[i-1].Bytes = saturate.Add(t.edges[i-1].Bytes, bytes)
}

func (t *edgeTally) newEdge(from, to int32, kind graph.EdgeKind) int32 {
	t.edges = append(t.edges, StepEdge{From: int(from), To: int(to), Kind: kind})
	return int32(len(t.edges))
}

// setEdges orders the edges with a counting sort by To.
func (o *Outlined) setEdges(edges []StepEdge) {
	o.edges, o.firstEdge = make([]StepEdge, len(edges)), make([]int32, o.Len()+1)
	for _, e := range edges {
		o.firstEdge[e.To+1]++
	}
	for id := range o.Len() {
		o.firstEdge[id+1] += o.firstEdge[id]
	}
	next := slices.Clone(o.firstEdge)
	for _, e := range edges {
		o.edges[next[e.To]] = e
		next[e.To]++
	}
	for id := range o.Len() {
		slices.SortFunc(o.edges[o.firstEdge[id]:o.firstEdge[id+1]], func(a, b StepEdge) int {
			return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Kind, b.Kind))
		})
	}
}
