// Package runs divides each rank's vertices into the nodes of the condensed graph.
package runs

import (
	"math/bits"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// Runs is the nodes of a graph, as plain data.
type Runs struct {
	// FirstNode is by the index of the rank, with one more at the end.
	FirstNode []int
	// Starts has each node's first vertex above its part, and then the end of the vertices.
	Starts *spool.Column[int]
	// Bounds has, at a vertex's ID divided by 64 plus its rank's index, the nodes of 64 vertices.
	Bounds *spool.Column[bounds]
}

// Len returns the number of nodes.
func (c *Runs) Len() int { return c.FirstNode[len(c.FirstNode)-1] }

// Node is a run of vertices, or a part of one.
type Node struct {
	First  int
	length int
	part   part
}

// End returns the vertex after the run.
func (n Node) End() int { return n.First + n.length }

// Has reports whether a vertex of the run is in the part.
func (n Node) Has(x *graphdata.Vertex) bool {
	return n.part == wholeRun || (n.part == sendsOfRun) == (x.Kind == trace.Send)
}

type part uint8

const (
	wholeRun part = iota
	sendsOfRun
	restOfRun

	partBits = 2
)

// IsRest reports whether the node is the second of its run.
func (n Node) IsRest() bool { return n.part == restOfRun }

// At returns a node.
func (c *Runs) At(id int) Node {
	start := *c.Starts.At(id)
	n := Node{First: start >> partBits, part: part(start & (1<<partBits - 1))}
	if n.part == sendsOfRun {
		id++
	}
	n.length = *c.Starts.At(id + 1)>>partBits - n.First
	return n
}

// bounds says which of 64 vertices begin a run, which of those runs have two nodes, and which vertices are in the first of two.
// It takes half a byte for each, so finding the node of a message's other end seldom misses a cache.
type bounds struct {
	begins, splits, firsts uint64
	// before counts the rank's nodes that begin earlier.
	before int
}

// NodeOf returns the ID of the node that holds a vertex.
func (c *Runs) NodeOf(g *graphdata.Graph, vertex int) int {
	rank, place := g.RankIndexOf(vertex), uint(vertex)%64
	b := c.Bounds.At(vertex>>6 + rank)
	begun := bits.OnesCount64(b.begins<<(63-place)) + bits.OnesCount64(b.splits<<(63-place))
	return c.FirstNode[rank] + b.before + begun - 1 - int(b.firsts>>place&1)
}
