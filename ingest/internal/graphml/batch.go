package graphml

import (
	"math"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// batch is the nodes and edges of a stretch of text, as columns.
type batch struct {
	*header
	nodes, edges int
	// columns has the stored values by field. One that is empty stands for zeros.
	columns [fields][]int64
	names   []span // of the ids that are not numbered, in arena
	arena   []byte

	// finish sets the rest. rankEnds are where each stretch of nodes on one rank ends.
	rankEnds                    []int
	idsCount                    bool
	hasTags, hasBytes, hasTimes bool
}

func (b *batch) reset() {
	b.nodes, b.edges, b.names, b.arena, b.rankEnds = 0, 0, b.names[:0], b.arena[:0], b.rankEnds[:0]
	for f := range b.columns {
		b.columns[f] = b.columns[f][:0]
	}
}

func (b *batch) name(local id) []byte { return b.arena[b.names[-local-1].start:b.names[-local-1].end] }

func (b *batch) id(text []byte) id {
	if value, isNumbered := numberedID(text); isNumbered {
		return value
	}
	b.names = append(b.names, span{len(b.arena), len(b.arena) + len(text)})
	b.arena = append(b.arena, text...)
	return id(-len(b.names))
}

// extend returns room for so many values of a column from first on. The nodes before those that lack a value get the default.
func (b *batch) extend(f field, first, count int) []int64 {
	column := slices.Grow(b.columns[f], first+count-len(b.columns[f]))
	for len(column) < first {
		column = append(column, b.blank.stored(f))
	}
	b.columns[f] = column[:first+count]
	return column[first : first+count]
}

// dropUnfinished takes back the values of nodes that turned out to be bad.
func (b *batch) dropUnfinished() {
	for f, column := range b.columns[:edgeSource] {
		if len(column) > b.nodes {
			b.columns[f] = column[:b.nodes]
		}
	}
}

func (b *batch) addNode(n *node) {
	for f := processID; f < edgeSource; f++ {
		if f == nodeID || n[f] != b.blank[f] {
			b.extend(f, b.nodes, 1)[0] = n.stored(f)
		}
	}
	b.nodes++
}

func (b *batch) addEdge(source, target id) {
	b.extend(edgeSource, b.edges, 1)[0], b.extend(edgeTarget, b.edges, 1)[0] = int64(source), int64(target)
	b.edges++
}

// finish turns the columns into those of events and of a store.GraphFile, but for the numbers of names.
// It does all that needs no other batch, since batches are parsed in parallel and joined one by one.
func (b *batch) finish() {
	if b.nodes == 0 {
		return
	}
	for f := processID; f < edgeSource; f++ {
		if len(b.columns[f]) > 0 || b.blank.stored(f) != 0 || slices.Contains(alwaysKept, f) || f == peer && b.stated[peer] {
			b.extend(f, b.nodes, 0)
		}
	}
	b.findKinds()
	b.hasTags, b.hasBytes = unshift(b.columns[tag]), unshift(b.columns[size])
	b.hasTimes = b.findTimes()
	ranks, ids := b.columns[processID], b.columns[nodeID]
	b.idsCount = true
	for i := 1; i < b.nodes; i++ {
		if ranks[i] != ranks[i-1] {
			b.rankEnds = append(b.rankEnds, i)
		}
		if ids[i] != ids[i-1]+1 {
			b.idsCount = false
		}
	}
	b.rankEnds = append(b.rankEnds, b.nodes)
}

var alwaysKept = []field{processID, eventType, wallTime, wallBits, nodeStart}

// flagsOf has an event's flags, by its function's class and the kind that its event_type states.
var flagsOf = func() (flags [1 << nameShift][trace.Other + 2]uint8) {
	for class := range flags {
		for stated := range flags[class] {
			flags[class][stated] = uint8(kindOf(trace.Class(class), trace.Kind(stated))) | store.VertexFlag
		}
	}
	return flags
}()

func (b *batch) findKinds() {
	flags, functions, types := b.extend(eventFlags, 0, b.nodes), b.columns[function][:b.nodes], b.columns[eventType][:b.nodes]
	for i := range flags {
		flags[i] = int64(flagsOf[uint8(functions[i])][types[i]&store.KindMask])
		functions[i], types[i] = functions[i]>>nameShift-1, types[i]>>nameShift
	}
	// A file that gives peers leaves out only those that are unknown.
	for i, peers := 0, b.columns[peer]; b.stated[peer] && i < len(peers); i++ {
		if kind := trace.Kind(flags[i] & store.KindMask); peers[i] == 0 && (kind == trace.Recv || kind == trace.Post) {
			peers[i] = trace.AnyPeer - trace.NoPeer
		}
	}
}

// unshift takes away the one that was added to each known value, and reports whether there is any.
func unshift(column []int64) bool {
	var known int64
	for i, value := range column {
		if known |= value; value != 0 {
			column[i]--
		}
	}
	return known != 0
}

// findTimes reports whether any node has one.
func (b *batch) findTimes() bool {
	nanoseconds, bits := b.columns[wallTime], b.columns[wallBits]
	if b.timed {
		for i, starts := 0, b.extend(eventStart, 0, b.nodes); i < len(starts); i++ {
			if starts[i] = 0; !math.IsNaN(store.Seconds(0, bits[i])) {
				starts[i] = int64(math.Round(store.Seconds(nanoseconds[i], bits[i]) * 1e9))
			}
		}
	}
	return slices.ContainsFunc(bits, func(own int64) bool { return !math.IsNaN(store.Seconds(0, own)) })
}

// column returns a field's values, or nil if they are all zero.
func (b *batch) column(f field) []int64 {
	if len(b.columns[f]) == 0 {
		return nil
	}
	return b.columns[f]
}
