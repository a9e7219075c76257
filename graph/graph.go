// Package graph matches a trace's messages and collectives, and holds the
// result as the directed execution graph.
//
// A vertex is a send, a completed receive, a collective, MPI_Init or
// MPI_Finalize. Vertices have IDs from 0 to Len()-1, by rank and then in
// program order. Edges are program order, messages, and a star for each
// collective. What does not match stays in the graph, and is in Problems.
package graph

import (
	"iter"
	"math"
	"sort"
	"sync"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/view"
	"github.com/tracecomp/tracecomp/trace"
)

// Graph is an execution graph. It is immutable and safe for concurrent use.
// Methods that take a vertex's ID and return one fact are much faster than Vertex.
type Graph struct {
	shareSlot
	trace      *trace.Trace
	options    options
	given      *annex.Given
	renumbered bool // some vertex's Number may not be its ID
	lanes      []lane
	laneAt     []int32 // the lane of every laneStep-th vertex

	event []int32
	kind  []trace.Kind
	peer  []int32
	link  []int32  // the other end of a message, the index of a collective, or a state
	sizes []uint32 // what Bytes returns, up to hugeSize; nil if the input has none

	collectives collectives

	logicalTimes func() []int32
	problems     func() []Problem
	findings     sync.Mutex // guards found
	found        []finding
}

// The values of link for a vertex with no other end in the graph.
const (
	unmatched = -1 - iota
	uncertain // the trace does not settle the other end
	outside   // the other end is not selected, or is a receive that was freed
	withdrawn // a send that was cancelled
	abandoned // a send whose receive was posted and never completed
)

const (
	laneStep = 256
	hugeSize = math.MaxUint32
)

// lane is the vertices of one rank.
type lane struct {
	rank       *trace.Rank
	cut        *annex.Cut
	first, end int32
	number     int           // that of its first vertex in the whole run
	origin     float64       // the middle of MPI_Init, in nanoseconds
	comms      map[int]tally // the communicators it uses
}

// Vertex is one vertex of the graph.
type Vertex struct {
	// ID is the vertex's index in this graph.
	ID int
	// Number is the vertex's number in the whole run or in the graph file. It is ID for a whole trace.
	Number int
	// Rank made the call, and Event is the index among its events.
	Rank, Event int
	// Function is the call; for a receive, the call that completed it.
	Function string
	Kind     trace.Kind
	// Peer is as in trace.Event, but also holds a source that was inferred.
	Peer int
}

// Trace returns the trace that the graph was built from.
func (g *Graph) Trace() *trace.Trace { return g.trace }

// Len returns the number of vertices.
func (g *Graph) Len() int { return len(g.event) }

// Vertex returns a vertex.
func (g *Graph) Vertex(id int) Vertex {
	r, i := g.Locate(id)
	return Vertex{ID: id, Number: g.Number(id), Rank: r.Number(), Event: i, Function: r.Function(i).Name, Kind: g.kind[id], Peer: g.Peer(id)}
}

// Vertices yields the vertices in the order of their IDs.
func (g *Graph) Vertices() iter.Seq[Vertex] { return view.Nodes(g.Len(), g.Vertex) }

// OnRank returns the IDs of a rank's vertices, from first up to but without end.
func (g *Graph) OnRank(rank int) (first, end int) {
	if l := g.laneOfRank(rank); l >= 0 {
		return int(g.lanes[l].first), int(g.lanes[l].end)
	}
	return 0, 0
}

// Locate returns a vertex's rank, and the index of its event there.
func (g *Graph) Locate(id int) (*trace.Rank, int) { return g.laneOf(id).rank, int(g.event[id]) }

// EventIndex returns the vertex's Event.
func (g *Graph) EventIndex(id int) int { return int(g.event[id]) }

// Event returns a vertex's event.
func (g *Graph) Event(id int) trace.Event { return g.laneOf(id).rank.Event(int(g.event[id])) }

// Kind returns the vertex's Kind.
func (g *Graph) Kind(id int) trace.Kind { return g.kind[id] }

// Peer returns the vertex's Peer.
func (g *Graph) Peer(id int) int { return int(g.peer[id]) }

// Number returns the vertex's Number.
func (g *Graph) Number(id int) int {
	if !g.renumbered {
		return id
	}
	return g.otherNumber(id)
}

func (g *Graph) otherNumber(id int) int {
	if g.given != nil && g.given.Number != nil {
		return int(g.given.Number[g.whole(id)])
	}
	if s := g.share(); s != nil {
		return s.FirstVertex + id
	}
	return g.whole(id)
}

// Position returns the vertex's place among its rank's in the whole run, from 0.
func (g *Graph) Position(id int) int {
	l := g.laneOf(id)
	before, _ := g.leftOut(l)
	return before + id - int(l.first)
}

// Partner returns the other end of a send's or receive's message, if that is a vertex.
func (g *Graph) Partner(id int) (int, bool) {
	return int(g.link[id]), g.link[id] >= 0 && g.isMessageEnd(id)
}

// Matched reports whether a send or receive has another end, even one that is
// outside the selection or that the trace does not single out.
func (g *Graph) Matched(id int) bool {
	link := g.link[id]
	return g.isMessageEnd(id) && (link >= 0 || link == outside || link == uncertain)
}

// Bytes returns the size of the vertex's message, which only the sender knows for sure.
func (g *Graph) Bytes(id int) int64 {
	switch {
	case g.sizes == nil:
		return 0
	case g.sizes[id] != hugeSize:
		return int64(g.sizes[id])
	}
	return g.hugeBytes(id)
}

func (g *Graph) hugeBytes(id int) int64 {
	if g.kind[id] == trace.Recv && g.link[id] >= 0 {
		id = int(g.link[id])
	} else if s := g.share(); s != nil {
		if bytes, far := s.SentBytes(id); far {
			return bytes
		}
	}
	return g.laneOf(id).rank.Bytes(int(g.event[id]))
}

// WallTime returns the seconds from the middle of the rank's MPI_Init to the
// middle of the call, or what the graph file states. It is NaN if unknown.
func (g *Graph) WallTime(id int) float64 {
	if g.given != nil {
		if g.given.WallTime == nil {
			return math.NaN()
		}
		return g.given.WallTime[g.whole(id)]
	}
	if !g.options.timed {
		return math.NaN()
	}
	l := g.laneOf(id)
	return math.Round(middle(l.rank, int(g.event[id]), l.origin)) / 1e9
}

// middle returns the nanoseconds from origin to the middle of a call.
func middle(r *trace.Rank, event int, origin float64) float64 {
	start, end := r.Times(event)
	return float64(int64(start)-int64(origin)) + float64(end-start)/2
}

// EventType returns the vertex's event_type, in the words of ANACIN-X where it has them.
func (g *Graph) EventType(id int) string {
	if g.given != nil && g.given.EventType != nil {
		return g.given.EventTypes[g.given.EventType[g.whole(id)]]
	}
	if g.isMessageEnd(id) {
		return g.kind[id].String()
	}
	r, i := g.Locate(id)
	switch f := r.Function(i); {
	case f.Class == trace.ClassInit:
		return "init"
	case f.Class == trace.ClassFinalize:
		return "finalize"
	case f.Flow == trace.FlowBarrier, f.Name == "MPI_Alltoallv":
		return "barrier"
	case f.Name == "MPI_Reduce":
		return "reduce"
	}
	return g.kind[id].String()
}

func (g *Graph) isMessageEnd(id int) bool {
	return g.kind[id] == trace.Send || g.kind[id] == trace.Recv
}

// whole returns the ID that a vertex has when nothing is selected.
func (g *Graph) whole(id int) int {
	if !g.trace.Partial() {
		return id
	}
	l := g.laneOf(id)
	return l.number + id - int(l.first)
}

func (g *Graph) laneOf(id int) *lane {
	if l := &g.lanes[g.laneAt[uint(id)/laneStep]]; id < int(l.end) {
		return l
	}
	return &g.lanes[g.laneIndex(id)]
}

func (g *Graph) laneIndex(id int) int {
	low := int(g.laneAt[id/laneStep])
	high := int(g.laneAt[id/laneStep+1])
	return low + sort.Search(high-low, func(i int) bool { return id < int(g.lanes[low+i].end) })
}

// laneOfRank returns the index of a rank's lane, or -1.
func (g *Graph) laneOfRank(rank int) int {
	if rank >= 0 && rank < len(g.lanes) && g.lanes[rank].rank.Number() == rank {
		return rank
	}
	i, found := sort.Find(len(g.lanes), func(i int) int { return rank - g.lanes[i].rank.Number() })
	if !found {
		return -1
	}
	return i
}
