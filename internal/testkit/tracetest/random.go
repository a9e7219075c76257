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
	Partner         *Vertex
	LogicalTime     int
}

// operation is a send or a posted receive.
type operation struct {
	trace.Event
	send *Vertex
}

// Random draws a run with every kind of point-to-point call. Some sends may stay unreceived.
func Random(t *rapid.T) *Run {
	size := rapid.IntRange(1, 5).Draw(t, "ranks")
	r := &Run{
		random: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)),
		Events: make([][]trace.Event, size), Vertices: make([][]*Vertex, size),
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
	id := 0
	for rank := range size {
		for len(r.live[rank]) > 0 {
			r.complete(rank, trace.Comm{})
		}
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

func (r *Run) vertex(rank int, e trace.Event) *Vertex {
	v := &Vertex{Event: r.event(rank, e), Rank: rank, Index: len(r.Vertices[rank])}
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

func fits(receive *trace.Event, send *Vertex) bool {
	return receive.Comm == send.Comm && (receive.Peer == trace.AnyPeer || receive.Peer == send.Rank) && (receive.Tag == trace.AnyTag || receive.Tag == send.Tag)
}

func (r *Run) send(rank int, comm trace.Comm) {
	r.sendBy(pick(r, "MPI_Send", "MPI_Isend", "MPI_Isend", "MPI_Bsend"), rank, comm)
}

func (r *Run) sendBy(function string, rank int, comm trace.Comm) {
	e := trace.Event{Function: function, Kind: trace.Send, Peer: pick(r, comm.Members...), Tag: r.below(2), Bytes: int64(r.below(1000)), Comm: comm.Name}
	if function == "MPI_Isend" {
		e.Request = r.request(rank)
		r.live[rank] = append(r.live[rank], &operation{Event: e})
	}
	v := r.vertex(rank, e)
	if i := slices.IndexFunc(r.posted[e.Peer], func(o *operation) bool { return fits(&o.Event, v) }); i >= 0 {
		r.posted[e.Peer][i].send = v
		r.posted[e.Peer] = slices.Delete(r.posted[e.Peer], i, i+1)
	} else {
		r.waiting[e.Peer] = append(r.waiting[e.Peer], &operation{send: v})
	}
}

// ask draws a receive's envelope, and takes the first waiting message that fits it.
func (r *Run) ask(rank int, comm trace.Comm) *operation {
	o := &operation{Event: trace.Event{Peer: pick(r, trace.AnyPeer, pick(r, comm.Members...)), Tag: r.below(3) - 1, Comm: comm.Name}}
	if i := slices.IndexFunc(r.waiting[rank], func(w *operation) bool { return fits(&o.Event, w.send) }); i >= 0 {
		o.send = r.waiting[rank][i].send
		r.waiting[rank] = slices.Delete(r.waiting[rank], i, i+1)
	}
	return o
}

func (r *Run) post(rank int, comm trace.Comm) {
	o := r.ask(rank, comm)
	o.Function, o.Kind, o.Request = "MPI_Irecv", trace.Post, r.request(rank)
	r.event(rank, o.Event)
	if r.live[rank] = append(r.live[rank], o); o.send == nil {
		r.posted[rank] = append(r.posted[rank], o)
	}
}

func (r *Run) deliver(rank int, e trace.Event, send *Vertex) {
	e.Kind, e.Peer, e.Tag, e.Bytes, e.Comm = trace.Recv, send.Rank, send.Tag, send.Bytes, send.Comm
	v := r.vertex(rank, e)
	v.Partner, send.Partner, v.LogicalTime = send, v, max(v.LogicalTime, send.LogicalTime+1)
}

func (r *Run) receive(rank int, comm trace.Comm) {
	if o := r.ask(rank, comm); o.send != nil {
		e := trace.Event{Function: "MPI_Recv"}
		if o.Peer == trace.AnyPeer {
			e.Wildcard = trace.WildSource
		}
		r.deliver(rank, e, o.send)
	}
}

func (r *Run) exchange(rank int, comm trace.Comm) {
	r.sendBy("MPI_Sendrecv", rank, comm)
	e := trace.Event{Function: "MPI_Sendrecv", Kind: trace.Recv, Peer: trace.NullPeer, Continues: true}
	if o := r.ask(rank, comm); o.send != nil {
		r.deliver(rank, e, o.send)
	} else {
		r.event(rank, e)
	}
}

// complete ends some requests in any order, and cancels the receives among them that have met nothing.
func (r *Run) complete(rank int, _ trace.Comm) {
	function := pick(r, "MPI_Waitall", "MPI_Waitall", "MPI_Testsome")
	for i := range min(len(r.live[rank]), 1+r.below(3)) {
		at := r.below(len(r.live[rank]))
		o := r.live[rank][at]
		r.live[rank] = slices.Delete(r.live[rank], at, at+1)
		e := trace.Event{Function: function, Peer: trace.NoPeer, Request: o.Request, Continues: i > 0}
		switch {
		case o.send != nil:
			r.deliver(rank, e, o.send)
			continue
		case o.Kind == trace.Post:
			e.Status, r.posted[rank] = trace.Cancelled, slices.DeleteFunc(r.posted[rank], func(p *operation) bool { return p == o })
		}
		r.event(rank, e)
	}
}

func (r *Run) collective(root int, comm trace.Comm) {
	e := trace.Event{Function: pick(r, "MPI_Barrier", "MPI_Allreduce", "MPI_Bcast", "MPI_Reduce"), Kind: trace.Collective, Peer: trace.NoPeer, Comm: comm.Name}
	if e.Function == "MPI_Bcast" || e.Function == "MPI_Reduce" {
		e.Peer = root
	}
	var members []*Vertex
	for _, rank := range slices.Sorted(slices.Values(comm.Members)) {
		members = append(members, r.vertex(rank, e))
	}
	r.Collectives = append(r.Collectives, members)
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
			case v == hub || v.Function == "MPI_Barrier":
			case v.Function == "MPI_Bcast":
				edges = append(edges, graph.Edge{From: hub.ID, To: v.ID, Kind: graph.CollectiveEdge})
			default:
				edges = append(edges, graph.Edge{From: v.ID, To: hub.ID, Kind: graph.CollectiveEdge})
			}
		}
	}
	slices.SortStableFunc(edges, func(a, b graph.Edge) int { return a.To - b.To })
	return edges
}
