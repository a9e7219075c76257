package tcz

import (
	"math"
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// blockEvents is how many of a rank's events are coded together, which bounds a reader's memory.
const blockEvents = 1 << 18

// shape is what an event has in common with its like in the other passes of a loop.
type shape struct {
	function, comm, site, arguments, entered string
	peer, thread                             int
	flags                                    int
}

// The layout of a shape's flags, above its kind.
const (
	flagContinues = 1 << 3
	flagRequest   = 1 << 4
	flagSameTimes = 1 << 5 // it has the times of the event before it
	statusShift   = 6
	wildcardShift = 9
	flagEntered   = 1 << 11 // from version 3 on
	allFlags      = 1<<12 - 1
)

// numbers are the fields of an event that may vary from pass to pass.
type numbers [7]int64

const (
	numberTag = iota
	numberBytes
	numberPlace // these two are the request; see recentRequests
	numberDistance
	numberRepeat
	numberCapacity // version 2 adds this one and the next
	numberOffset
)

// fullCapacity is stored for a receive whose capacity is its size.
const fullCapacity = -1

// numberCount returns how many of the numbers the archive's version has.
func (x *index) numberCount() int {
	if x.version == 1 {
		return numberCapacity
	}
	return len(numbers{})
}

// isDifference reports whether a column holds differences. Tags often count passes, and offsets advance in equal steps.
func isDifference(number int) bool { return number == numberTag || number == numberOffset }

func shapeOf(e *trace.Event, sameTimes bool) shape {
	flags := int(e.Kind) | int(e.Status)<<statusShift | int(e.Wildcard)<<wildcardShift |
		bit(e.Continues)*flagContinues | bit(e.Request != trace.NoRequest)*flagRequest | bit(sameTimes)*flagSameTimes |
		bit(e.Entered != "")*flagEntered
	return shape{e.Function, e.Comm, e.Site, e.Arguments, e.Entered, e.Peer, e.Thread, flags}
}

func (s *shape) kind() trace.Kind { return trace.Kind(s.flags % flagContinues) }

// event returns one with the shape's fields, and no others.
func (s *shape) event() trace.Event {
	return trace.Event{
		Function: s.function, Comm: s.comm, Site: s.site, Arguments: s.arguments, Entered: s.entered, Peer: s.peer, Thread: s.thread, Kind: s.kind(),
		Status: trace.Status(s.flags % (1 << wildcardShift) >> statusShift), Wildcard: trace.Wildcard(s.flags>>wildcardShift) & trace.WildBoth,
		Continues: s.flags&flagContinues != 0,
	}
}

func (x *index) nameNumber(name string) int {
	i, _ := slices.BinarySearch(x.names, name)
	return i
}

func (x *index) encodeShape(w *writer, s *shape, rank int) {
	w.counts(x.nameNumber(s.function), s.flags, x.nameNumber(s.comm), x.nameNumber(s.site), s.thread)
	x.encodePeer(w, s.peer, rank, s.kind() == trace.Collective)
	w.counts(x.nameNumber(s.arguments))
	if s.flags&flagEntered != 0 {
		w.counts(x.nameNumber(s.entered))
	}
}

func (x *index) decodeShape(c *cursor, rank int) shape {
	s := shape{function: pick(c, x.names), flags: c.atMost(allFlags), comm: pick(c, x.names), site: pick(c, x.names), thread: c.atMost(math.MaxInt)}
	s.peer = x.decodePeer(c, rank, s.kind() == trace.Collective)
	if x.version > 1 {
		s.arguments = pick(c, x.names)
	}
	if s.flags&flagEntered != 0 {
		s.entered = pick(c, x.names)
	}
	if s.kind() == trace.Auto {
		c.fail()
	}
	return s
}

// encodePeer counts a peer, but not a root, on from the rank, so that the ranks of a regular program look alike.
func (x *index) encodePeer(w *writer, peer, rank int, isRoot bool) {
	if !isRoot && peer >= 0 && peer < x.worldSize {
		peer = (peer - rank + x.worldSize) % x.worldSize
	}
	w.counts(peer - trace.NoPeer)
}

func (x *index) decodePeer(c *cursor, rank int, isRoot bool) int {
	peer := c.atMost(trace.MaxRanks-1-trace.NoPeer) + trace.NoPeer
	if !isRoot && peer >= 0 && peer < x.worldSize {
		peer = (peer + rank) % x.worldSize
	}
	return peer
}
