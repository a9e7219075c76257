package graphdata

import (
	"math"

	"github.com/tracecomp/tracecomp/trace"
)

// Vertex is what the graph has of a vertex. A long run has billions, so it takes 16 bytes.
type Vertex struct {
	linkLow  uint32
	linkHigh int16
	Kind     trace.Kind
	flags    vertexFlags
	// Event is the index on the vertex's rank. Peer is the destination, source or root.
	Event, Peer int32
}

type vertexFlags uint8

const (
	// follows means that it has a program edge, which comes from the vertex before it.
	follows vertexFlags = 1 << iota
	// repeats means that it has the point-to-point function of the vertex before it.
	repeats
	// listed means that its other in-edges are not just the message of a receive, or the star of a collective.
	listed
	// resized means that it is a receive whose send has another size than its own event.
	resized
	// onWorld means that it is a collective on the world.
	onWorld
	// sizeless means that it is a collective without bytes.
	sizeless
)

// The values of link for a vertex with no other end in the graph.
const (
	unmatched = -1 - iota
	uncertain // the trace does not settle the other end
	outside   // the other end is not selected, or is a receive that was freed
	cancelled // a send that was cancelled
	abandoned // a send whose receive was posted and never completed
)

// link is the other end of a message, or one of the values above. A collective of a trace has its turn there, and
// above that the number of its function, up to manyFunctions. So its group is found without loading its event.
func (x *Vertex) link() int { return int(x.linkHigh)<<32 | int(x.linkLow) }

func (x *Vertex) setLink(link int) { x.linkLow, x.linkHigh = uint32(link), int16(link>>32) }

// Follows reports whether the vertex has a program edge, which comes from the one before it.
func (x *Vertex) Follows() bool { return x.flags&follows != 0 }

// Repeats reports whether the vertex has the point-to-point function of the one before it on its rank.
func (x *Vertex) Repeats() bool { return x.flags&repeats != 0 }

// IsResized reports whether the vertex is a receive whose send has another size than its own event.
func (x *Vertex) IsResized() bool { return x.flags&resized != 0 }

// turn is for a collective of a trace: the number of its rank's earlier ones on its communicator.
func (x *Vertex) turn() int { return int(x.linkLow) }

// Partner returns the other end of a message, if that is a vertex.
func (x *Vertex) Partner() (int, bool) { return x.link(), x.linkHigh >= 0 && x.IsMessageEnd() }

// IsMessageEnd reports whether the vertex is a send or a receive.
func (x *Vertex) IsMessageEnd() bool { return x.Kind == trace.Send || x.Kind == trace.Recv }

// IsPlain reports whether no edge ends at the vertex but its program edge, and that from the Partner of a receive.
func (x *Vertex) IsPlain() bool { return x.flags&listed == 0 && x.Kind != trace.Collective }

// Matched reports whether a send or receive has another end, in the graph or not.
func (x *Vertex) Matched() bool {
	return x.IsMessageEnd() && (x.linkHigh >= 0 || x.link() == outside || x.link() == uncertain)
}

// isLoose reports whether a send or receive lacks a certain partner that it should have.
func (x *Vertex) isLoose() bool {
	return x.linkHigh < 0 && x.IsMessageEnd() && x.link() != outside && x.link() != cancelled
}

const manyFunctions = math.MaxInt16
