package compress

import (
	"iter"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/runs"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// Graph is a condensed graph. Nodes have IDs from 0 to Len()-1, by rank and
// then in program order. It is immutable and safe for concurrent use.
type Graph struct {
	portable
	runsHandle
	source   *graph.Graph
	data     *graphdata.Graph
	runs     *runs.Runs
	costs    *spool.Column[Cost] // nil unless WithCosts made it
	outEdges func() *view.OutEdges[Edge]
}

// Node is a run of vertices on one rank.
type Node struct {
	// ID is the node's index in the graph, and Level its position on its rank.
	ID, Rank, Level int
	Function        string
	// Kind is trace.Recv if any vertex is a receive, and otherwise that of the first.
	Kind trace.Kind
	// Count is the number of vertices, and First the ID of the first.
	Count, First int
	// Bytes is the total over the vertices.
	Bytes int64
}

// Execution returns the graph that was condensed.
func (c *Graph) Execution() *graph.Graph { return c.source }

// Len returns the number of nodes.
func (c *Graph) Len() int { return c.runs.Len() }

// NodeOf returns the ID of the node that holds a vertex.
func (c *Graph) NodeOf(vertex int) int { return c.runs.NodeOf(c.data, vertex) }

// OnRank returns the IDs of a rank's nodes, from first up to but without end.
func (c *Graph) OnRank(rank int) (first, end int) {
	if i, found := c.data.RankIndex(rank); found && c.runs.FirstNode[i] < c.runs.FirstNode[i+1] {
		return c.runs.FirstNode[i], c.runs.FirstNode[i+1]
	}
	return 0, 0
}

// Node returns a node.
func (c *Graph) Node(id int) Node {
	run := c.runs.At(id)
	rank := c.data.RankIndexOf(run.First)
	r := c.data.Trace().Ranks()[rank]
	n := Node{ID: id, Rank: r.Number(), Level: id - c.runs.FirstNode[rank], Function: r.Function(c.data.Event(run.First)).Name}
	hasBytes := c.data.Run().Bytes
	for v, x := range c.data.Vertices(run.First, run.End()) {
		if !run.Has(x) {
			continue
		}
		if n.Count == 0 {
			n.First, n.Kind = v, x.Kind
		}
		if x.Kind == trace.Recv {
			n.Kind = trace.Recv
		}
		n.Count++
		if hasBytes {
			n.Bytes = saturate.Add(n.Bytes, c.data.BytesOf(v, x))
		}
	}
	return n
}

// Nodes yields the nodes in the order of their IDs.
func (c *Graph) Nodes() iter.Seq[Node] { return view.Nodes(c.Len(), c.Node) }

// Vertices yields the IDs of a node's vertices, in program order.
func (c *Graph) Vertices(id int) iter.Seq[int] {
	return func(yield func(int) bool) {
		n := c.runs.At(id)
		for v := n.First; v < n.End(); v++ {
			if n.Has(c.data.At(v)) && !yield(v) {
				return
			}
		}
	}
}

// Peers returns the peer of each of a node's vertices that has one: the
// destinations, the sources, or a collective's root.
func (c *Graph) Peers(id int) []int {
	var peers []int
	for v := range c.Vertices(id) {
		if peer := c.source.Peer(v); peer != trace.NoPeer {
			peers = append(peers, peer)
		}
	}
	return peers
}

// IsendSeq returns a node's isend_seq: the destinations of its non-blocking sends, in order.
// It leaves out unmatched messages, and those to the node's own rank. Peers has them all.
func (c *Graph) IsendSeq(id int) []int {
	n := c.Node(id)
	if r, event := c.source.Locate(n.First); n.Kind != trace.Send || !r.Function(event).NonBlocking {
		return nil
	}
	return c.partners(n)
}

// RecvSeq returns a node's recv_seq: the sources of its receives, in order.
// It leaves out the same messages as IsendSeq.
func (c *Graph) RecvSeq(id int) []int {
	if n := c.Node(id); n.Kind == trace.Recv {
		return c.partners(n)
	}
	return nil
}

func (c *Graph) partners(n Node) []int {
	var peers []int
	for v := range c.Vertices(n.ID) {
		if peer := c.source.Peer(v); peer >= 0 && peer != n.Rank && c.source.Matched(v) {
			peers = append(peers, peer)
		}
	}
	return peers
}
