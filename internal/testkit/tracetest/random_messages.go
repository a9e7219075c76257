package tracetest

import (
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

func fits(receive *trace.Event, send *Vertex) bool {
	return receive.Comm == send.Comm && (receive.Peer == trace.AnyPeer || receive.Peer == send.Rank) && (receive.Tag == trace.AnyTag || receive.Tag == send.Tag)
}

func (r *Run) send(rank int, comm trace.Comm) {
	function := pick(r, "MPI_Send", "MPI_Rsend", "MPI_Bsend", "MPI_Ssend", "MPI_Isend", "MPI_Isend", "MPI_Isend", "MPI_Irsend", "MPI_Ibsend", "MPI_Issend")
	dest := pick(r, comm.Members...)
	if function == "MPI_Ssend" && dest == rank {
		function = "MPI_Send" // it could never return
	}
	v := r.sendBy(function, rank, dest, comm)
	if function == "MPI_Ssend" {
		r.Needs[v.Call] = []graph.Call{r.receiveUpTo(v)}
	}
}

func (r *Run) sendBy(function string, rank, dest int, comm trace.Comm) *Vertex {
	e := trace.Event{Function: function, Kind: trace.Send, Peer: dest, Tag: r.below(2), Bytes: int64(r.below(1000)), Comm: comm.Name}
	if isNonBlocking(function) {
		e.Request = r.request(rank)
	}
	v := r.vertex(rank, e)
	if isNonBlocking(function) {
		r.live[rank] = append(r.live[rank], &operation{Event: e, send: v})
	}
	if i := slices.IndexFunc(r.posted[dest], func(o *operation) bool { return fits(&o.Event, v) }); i >= 0 {
		r.posted[dest][i].meet(v)
		r.posted[dest] = slices.Delete(r.posted[dest], i, i+1)
	} else {
		r.waiting[dest] = append(r.waiting[dest], &operation{send: v})
	}
	return v
}

func (o *operation) meet(send *Vertex) { o.send, send.post = send, &o.call }

// receiveUpTo makes the destination receive until it has met a send. It returns the call that posted that receive.
func (r *Run) receiveUpTo(send *Vertex) graph.Call {
	for send.post == nil {
		o := r.take(send.Peer, trace.Event{Peer: send.Rank, Tag: send.Tag, Comm: send.Comm})
		r.deliver(send.Peer, trace.Event{Function: "MPI_Recv"}, o.send)
	}
	return *send.post
}

// ask draws a receive's envelope, and takes a message with it.
func (r *Run) ask(rank int, comm trace.Comm) *operation {
	return r.take(rank, trace.Event{Peer: pick(r, trace.AnyPeer, pick(r, comm.Members...)), Tag: r.below(3) - 1, Comm: comm.Name})
}

// take gives the rank's next event the first waiting message that fits an envelope, if any does.
func (r *Run) take(rank int, envelope trace.Event) *operation {
	o := &operation{Event: envelope, call: r.next(rank)}
	if i := slices.IndexFunc(r.waiting[rank], func(w *operation) bool { return fits(&o.Event, w.send) }); i >= 0 {
		o.meet(r.waiting[rank][i].send)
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
	r.Needs[v.Call] = []graph.Call{send.Call}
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
	r.sendBy("MPI_Sendrecv", rank, pick(r, comm.Members...), comm)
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
	var ending []*operation
	for range min(len(r.live[rank]), 1+r.below(3)) {
		at := r.below(len(r.live[rank]))
		ending = append(ending, r.live[rank][at])
		r.live[rank] = slices.Delete(r.live[rank], at, at+1)
	}
	for _, o := range ending {
		if o.Function == "MPI_Issend" {
			o.needs = []graph.Call{r.receiveUpTo(o.send)}
		}
	}
	for i, o := range ending {
		e := trace.Event{Function: function, Peer: trace.NoPeer, Request: o.Request, Continues: i > 0}
		if o.Kind == trace.Post && o.send != nil {
			r.deliver(rank, e, o.send)
			continue
		}
		if o.Kind == trace.Post {
			e.Status = trace.Cancelled
			r.posted[rank] = slices.DeleteFunc(r.posted[rank], func(p *operation) bool { return p == o })
		}
		r.Needs[r.next(rank)] = o.needs
		r.event(rank, e)
	}
}
