package tracetest

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// Run is a random run, made by playing MPI's queues naively. So it knows which send met which receive.
type Run struct {
	Events   [][]trace.Event
	Comms    []trace.Comm
	Vertices [][]*Vertex // by rank
	// Collectives are the members of each.
	Collectives [][]*Vertex
	// Needs has, for an event, the calls that must have been entered before it can return.
	Needs map[graph.Call][]graph.Call

	random  *rand.Rand
	clock   time.Duration
	waiting [][]*operation // by destination: messages that no receive has taken
	posted  [][]*operation // receives that no message has met
	live    [][]*operation // requests that have not been completed
}

// Vertex is a vertex that the run's graph must have.
type Vertex struct {
	trace.Event
	ID, Rank, Index int
	Call            graph.Call
	Partner         *Vertex
	LogicalTime     int

	post *graph.Call // of a send: the call that posted the receive that it met
}

// operation is a send, a posted receive or a non-blocking collective.
type operation struct {
	trace.Event
	call  graph.Call
	send  *Vertex
	needs []graph.Call // of a collective
}

// Random draws a run with every send mode and every collective, blocking or not. Some sends may stay unreceived.
func Random(t *rapid.T) *Run {
	size := rapid.IntRange(1, 5).Draw(t, "ranks")
	r := &Run{
		random: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
		Events: make([][]trace.Event, size), Vertices: make([][]*Vertex, size), Needs: map[graph.Call][]graph.Call{},
		waiting: make([][]*operation, size), posted: make([][]*operation, size), live: make([][]*operation, size),
	}
	everyone := make([]int, size)
	for rank := range size {
		everyone[rank] = rank
		r.vertex(rank, trace.Event{Function: "MPI_Init", Kind: trace.Local, Peer: trace.NoPeer})
	}
	shuffled := rapid.Permutation(everyone).Draw(t, "members")
	r.Comms = []trace.Comm{{Name: trace.World, Members: everyone}, {Name: "part", Members: shuffled[:1+r.below(size)]}}
	steps := []func(int, trace.Comm){r.send, r.send, r.send, r.post, r.post, r.receive, r.receive, r.complete, r.complete, r.exchange, r.collective, r.idle}
	for range 10 * rapid.IntRange(0, 20).Draw(t, "tens of steps") {
		comm := r.Comms[r.below(4)/3]
		pick(r, steps...)(pick(r, comm.Members...), comm)
	}
	for rank := range size {
		for len(r.live[rank]) > 0 {
			r.complete(rank, trace.Comm{})
		}
	}
	id := 0
	for rank := range size {
		r.vertex(rank, trace.Event{Function: "MPI_Finalize", Kind: trace.Local, Peer: trace.NoPeer})
		for _, v := range r.Vertices[rank] {
			v.ID, id = id, id+1
		}
	}
	return r
}

// Graph returns what the product makes of the run.
func (r *Run) Graph(options ...graph.Option) *graph.Graph {
	return Must(graph.Build(context.Background(), Must(Build(trace.Selection{}, r.Events, r.Comms...)), options...))
}

func (r *Run) below(n int) int { return r.random.IntN(n) }

func pick[V any](r *Run, values ...V) V { return values[r.below(len(values))] }

func (r *Run) event(rank int, e trace.Event) trace.Event {
	if !e.Continues {
		r.clock += 10 * time.Microsecond
	}
	e.Start, e.End = r.clock, r.clock+time.Microsecond
	r.Events[rank] = append(r.Events[rank], e)
	return e
}

// next returns the call that a rank's next event will be.
func (r *Run) next(rank int) graph.Call { return graph.Call{Rank: rank, Event: len(r.Events[rank])} }

func (r *Run) vertex(rank int, e trace.Event) *Vertex {
	v := &Vertex{Call: r.next(rank), Rank: rank, Index: len(r.Vertices[rank])}
	v.Event = r.event(rank, e)
	if v.Index > 0 {
		v.LogicalTime = r.Vertices[rank][v.Index-1].LogicalTime + 1
	}
	r.Vertices[rank] = append(r.Vertices[rank], v)
	return v
}

// request returns the lowest that is free, so that values are reused.
func (r *Run) request(rank int) trace.Request {
	request := trace.Request(1)
	for slices.ContainsFunc(r.live[rank], func(o *operation) bool { return o.Request == request }) {
		request++
	}
	return request
}

// idle makes a call that gives no vertex.
func (r *Run) idle(rank int, _ trace.Comm) {
	r.event(rank, pick(r,
		trace.Event{Function: "MPI_Test", Status: trace.Failed, Repeat: 3}, trace.Event{Function: "MPI_Comm_rank"}, trace.Event{Function: "MPI_Wait"},
		trace.Event{Function: "MPI_Send", Peer: trace.NullPeer}, trace.Event{Function: "MPI_Recv", Peer: trace.NullPeer}))
}

// Edges returns the pairs of vertex IDs that the graph must join, with collectives as stars.
func (r *Run) Edges() (edges []graph.Edge) {
	for _, v := range slices.Concat(r.Vertices...) {
		if v.Index > 0 {
			edges = append(edges, graph.Edge{From: v.ID - 1, To: v.ID})
		}
		if v.Kind == trace.Recv {
			edges = append(edges, graph.Edge{From: v.Partner.ID, To: v.ID, Kind: graph.MessageEdge, Bytes: v.Bytes})
		}
	}
	for _, members := range r.Collectives {
		hub := members[max(0, slices.IndexFunc(members, func(v *Vertex) bool { return v.Rank == v.Peer }))]
		for _, v := range members {
			switch {
			case v == hub || !hasEdges(v.Function):
			case slices.Contains(fromRoot, v.Function):
				edges = append(edges, graph.Edge{From: hub.ID, To: v.ID, Kind: graph.CollectiveEdge})
			default:
				edges = append(edges, graph.Edge{From: v.ID, To: hub.ID, Kind: graph.CollectiveEdge})
			}
		}
	}
	slices.SortStableFunc(edges, func(a, b graph.Edge) int { return a.To - b.To })
	return edges
}
