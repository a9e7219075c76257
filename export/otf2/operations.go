package otf2

import (
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/internal/otf2spec"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// isRequest reports whether an event starts an operation that a later one ends.
func (w *rankWriter) isRequest(i int) bool {
	switch w.rank.Kind(i) {
	case trace.Post:
		return true
	case trace.Send, trace.Collective:
		f := w.rank.Function(i)
		return (f.NonBlocking || f.Class == trace.ClassUnknown) && store.Of(w.rank).Events.At(i, store.FieldRequest) != 0
	}
	return false
}

// isCollective also takes the calls that make and free communicators.
func (w *rankWriter) isCollective(i int) bool {
	return w.rank.Kind(i) == trace.Collective || w.rank.Function(i).Joint && w.handleCalls[graph.Call{Rank: w.rank.Number(), Event: i}]
}

// findHandleCalls marks the calls that make and free communicators, where all members agree on them.
// Some tracers name no communicator for these, and a tool that replays a wrong one would hang.
func (a *archive) findHandleCalls() {
	a.handleCalls = map[graph.Call]bool{}
	t := a.g.Trace()
	for _, group := range graphdata.Of(a.g).JointGroups() {
		first := group.Calls[0]
		f := first.Rank.Function(first.Event)
		differs := func(c joint.Call) bool { return c.Rank.Function(c.Event) != f || c.Collectives != first.Collectives }
		whole := len(group.Calls) == len(t.Members(group.Comm)) || t.Comms()[group.Comm].Name == trace.Self
		if f.Class != trace.ClassCommunicator || !f.Joint || !whole || slices.ContainsFunc(group.Calls, differs) {
			continue
		}
		for _, c := range group.Calls {
			a.handleCalls[graph.Call{Rank: c.Rank.Number(), Event: c.Event}] = true
		}
	}
}

// hasRecords reports whether an event's operation is written. One that could not be matched
// as in the run is left out at both its ends, since it would shift those that follow it.
func (w *rankWriter) hasRecords(i int) bool {
	r := w.rank
	switch kind := r.Kind(i); {
	case kind == trace.Post:
		completion, ends := r.Completion(i)
		if !ends {
			return r.Peer(i) != trace.NullPeer && !w.g.Trace().Partial()
		}
		return r.Peer(i) != trace.NullPeer && (r.Status(completion) != trace.Returned || w.hasRecords(completion))
	case kind == trace.Send || kind == trace.Recv:
		if r.Peer(i) == trace.NullPeer || kind == trace.Recv && r.Status(i) != trace.Returned {
			return false
		}
		peer, _ := w.peerAndTag(i)
		if _, known := w.comms[r.Comm(i)].rankOf(peer); !known {
			w.lost |= lostUnknownPeers
			return false
		}
	case !w.isCollective(i) || w.comms[r.Comm(i)] == nil:
		return false
	}
	if w.g.Trace().Partial() && w.reachesOutside(i) {
		w.lost |= lostOutside
		return false
	}
	return true
}

func (w *rankWriter) reachesOutside(i int) bool {
	vertex, is := w.g.VertexAt(w.rank.Number(), i)
	if !is {
		return false
	}
	if id, isMember := w.g.CollectiveID(vertex); isMember {
		return w.partial[id]
	}
	_, inside := w.g.Partner(vertex)
	return !inside && w.g.Matched(vertex)
}

// peerAndTag fills in what a receive from anyone lacks, where matching has found that out.
func (w *rankWriter) peerAndTag(i int) (peer, tag int) {
	peer, tag = w.rank.Peer(i), w.rank.Tag(i)
	if peer >= 0 && tag >= 0 {
		return peer, tag
	}
	if vertex, is := w.g.VertexAt(w.rank.Number(), i); is {
		if other, matched := w.g.Partner(vertex); matched {
			rank, event := w.g.Locate(other)
			return rank.Number(), max(0, rank.Tag(event))
		}
	}
	return trace.NoPeer, 0
}

func (w *rankWriter) envelope(i int) fields {
	peer, tag := w.peerAndTag(i)
	c := w.comms[w.rank.Comm(i)]
	rank, _ := c.rankOf(peer)
	return w.body[:0].c32(rank, c.id, uint32(tag)).c64(w.bytes(i))
}

// bytes takes the size of a receive from its send, if the trace has it only there.
func (w *rankWriter) bytes(i int) uint64 {
	bytes := w.rank.Bytes(i)
	if bytes == 0 && w.rank.Kind(i) == trace.Recv {
		if vertex, is := w.g.VertexAt(w.rank.Number(), i); is {
			bytes = w.g.Bytes(vertex)
		}
	}
	return uint64(bytes)
}

const (
	// opSparse stands for what OTF2 has no number for. As in an alltoallw, no tool assumes who talks to whom.
	opSparse        = 10
	opCreateHandle  = 17
	opDestroyHandle = 18
)

func operationOf(f *trace.Function) (op byte, exact bool) {
	switch {
	case f.Makes:
		return opCreateHandle, true
	case f.Frees:
		return opDestroyHandle, true
	}
	name := strings.ToLower(strings.TrimPrefix(f.Name, "MPI_"))
	if f.NonBlocking {
		name = strings.TrimPrefix(name, "i")
	}
	if i := slices.Index(otf2spec.Collectives, name); i >= 0 {
		return byte(i), true
	}
	return opSparse, false
}

func (w *rankWriter) collective(i int) fields {
	f, c, me := w.rank.Function(i), w.comms[w.rank.Comm(i)], w.rank.Number()
	op, exact := operationOf(f)
	if !exact {
		w.lost |= lostNeighbours
	}
	root := uint32(otf2spec.Undefined)
	if f.Rooted() {
		root = c.rootFor(me, w.rank.Peer(i))
	}
	sent, received := w.totals(i)
	return w.body[:0].byte(op).c32(c.id, root).c64(sent).c64(received)
}

// findPartialCollectives marks those that a window cuts through: some of the trace's ranks take part outside it.
func (a *archive) findPartialCollectives() {
	t := a.g.Trace()
	if !t.Partial() {
		return
	}
	present := map[string]int{}
	for i, c := range t.Comms() {
		for _, member := range t.Members(i) {
			if r := t.Rank(member); r != nil && r.Len() > 0 && c.Name != trace.Self {
				present[c.Name]++
			}
		}
	}
	a.partial = map[int]bool{}
	for c := range a.g.Collectives() {
		if len(c.Members) < present[c.Comm] {
			a.partial[c.ID] = true
		}
	}
}
