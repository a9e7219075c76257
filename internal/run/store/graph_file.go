package store

import (
	"math"

	"github.com/tracecomp/tracecomp/internal/run/column"
)

// GraphFile is what a graph file states, and a trace leaves to be worked out.
// A node's index counts by rank and then in program order, before any selection.
type GraphFile struct {
	// Unchained has, by index, whether a node lacks the program edge from the one before it on its rank.
	Unchained Bits
	// Edges has all the other edges, in the file's order.
	Edges [][]Edge
	// Number has, by index, a node's position in the file. It is nil if the two are the same.
	Number []int32
	// Nodes has the fields below, by position.
	Nodes column.Table
	// EventTypes is nil if the file has none.
	EventTypes                  []string
	HasTags, HasBytes, HasTimes bool
}

// Edge joins two nodes, by their indexes.
type Edge struct{ From, To int32 }

// The fields of a graph file's node that an event lacks.
const (
	NodeRank        = iota
	NodeType        // an index into EventTypes
	NodeLogicalTime // plus one, or 0 if it is unknown
	NodeCollective  // likewise
	// NodeNanoseconds is the wall time, unless NodeSeconds is not 0. Then that has its bits, which may be those of NaN.
	NodeNanoseconds
	NodeSeconds
)

// Seconds returns the wall time that a node's two fields stand for.
func Seconds(nanoseconds, bits int64) float64 {
	if bits != 0 {
		return math.Float64frombits(uint64(bits))
	}
	return float64(nanoseconds) / 1e9
}

// GroupByTarget returns the sources of some edges, such that sources[first[v]:first[v+1]] lead to node v, in the same order.
func GroupByTarget(lists [][]Edge, nodes int) (first, sources []int32) {
	first = make([]int32, nodes+2)
	for _, edges := range lists {
		for _, e := range edges {
			first[e.To+2]++
		}
	}
	for i := 2; i < len(first); i++ {
		first[i] += first[i-1]
	}
	sources = make([]int32, first[nodes+1])
	for _, edges := range lists {
		for _, e := range edges {
			sources[first[e.To+1]] = e.From
			first[e.To+1]++
		}
	}
	return first, sources
}

// Bits is a list of booleans.
type Bits []uint64

// At returns one.
func (b Bits) At(i int) bool { return b[i>>6]>>(i&63)&1 != 0 }

// Clear makes one false.
func (b Bits) Clear(i int) { b[i>>6] &^= 1 << (i & 63) }
