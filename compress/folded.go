package compress

import (
	"iter"
	"sort"
	"strconv"

	dgraph "github.com/dominikbraun/graph"

	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// Folded is a condensed graph with its loops rolled up and its alike ranks
// merged into lanes. Nodes have IDs from 0 to Len()-1, by lane and then in
// program order. It is immutable and safe for concurrent use.
type Folded struct {
	source  *Graph
	lanes   []Lane
	details []laneDetails
	loops   []Loop
	laneOf  []int32              // by index in the trace's Ranks; -1 for a rank without vertices
	roles   [][]int32            // likewise: the communicator that has each role there
	leafOf  *spool.Column[int32] // by condensed node: its place in its lane
	members map[int32][]int      // of the communicators in use that state theirs
	costs   []Cost
}

// laneDetails describes a lane by its lowest rank, the model.
type laneDetails struct {
	ranks int
	model *program
	peers []Peer // by slot
	totals
}

// Lane is ranks that make the same calls.
type Lane struct {
	Ranks trace.RankSet
	// Its nodes have the IDs from First up to but without End.
	First, End int
}

// Loop is a stretch of a lane that repeats.
type Loop struct {
	// Its nodes have the IDs from First up to but without End.
	First, End int
	// Count is the number of passes each time that the loop is entered.
	Count int
	// Parent is the index of the enclosing loop, or -1.
	Parent int
}

// FoldedNode stands for one condensed node in each pass of each rank of a lane.
type FoldedNode struct {
	// ID is the node's index in the graph, and Lane an index into Lanes.
	ID, Lane int
	// Function, Kind and Count are those of each condensed node.
	Function string
	Kind     trace.Kind
	Count    int
	// First is the ID of the condensed node of the lowest rank's first pass.
	First int
	// Peers are those of one pass, as Graph.Peers lists them.
	Peers []Peer
	// Comm is the role of the first vertex's communicator: 0 for the world,
	// and for the others 1, 2 and so on in the order of their first use.
	Comm int
	// Loop is the index in Loops of the innermost enclosing loop, or -1.
	Loop int
	// Trips is the number of each rank's passes, through all enclosing loops.
	Trips int
	// Vertices and Bytes are totals over all passes and ranks.
	Vertices int
	Bytes    int64
	// Tags are the distinct tags of the messages, in ascending order.
	Tags []int
}

// Peer names a peer in a way that holds for every rank of a lane.
type Peer struct {
	Basis Basis
	Value int
}

// Basis says how to read a Peer's value.
type Basis uint8

// The bases.
const (
	Absolute Basis = iota // a world rank, trace.AnyPeer or trace.NullPeer
	Relative              // to be added to the rank, modulo the world's size
	Member                // a rank in the call's communicator
)

// String returns "3", "any" or "null" for an absolute peer, "+1" or "-4" for a relative one, and "@0" for a member.
func (p Peer) String() string {
	switch {
	case p.Basis == Member:
		return "@" + strconv.Itoa(p.Value)
	case p.Basis == Relative && p.Value >= 0:
		return "+" + strconv.Itoa(p.Value)
	case p.Basis == Absolute && p.Value == trace.AnyPeer:
		return "any"
	case p.Basis == Absolute && p.Value == trace.NullPeer:
		return "null"
	}
	return strconv.Itoa(p.Value)
}

// Condensed returns the graph that was folded.
func (f *Folded) Condensed() *Graph { return f.source }

// Len returns the number of nodes.
func (f *Folded) Len() int {
	if len(f.lanes) == 0 {
		return 0
	}
	return f.lanes[len(f.lanes)-1].End
}

// Lanes returns the lanes, ordered by their lowest ranks. Do not modify the slice.
func (f *Folded) Lanes() []Lane { return f.lanes }

// Loops returns the loops, ordered by First, an outer one before those in it. Do not modify the slice.
func (f *Folded) Loops() []Loop { return f.loops }

// NodeOf returns the ID of the node that stands for a condensed node.
func (f *Folded) NodeOf(condensed int) int {
	rank := f.source.data.RankIndexOf(f.source.runs.At(condensed).First)
	return f.lanes[f.laneOf[rank]].First + int(*f.leafOf.At(condensed))
}

// locate returns a node's lane, and its place there.
func (f *Folded) locate(id int) (lane, leaf int) {
	lane = sort.Search(len(f.lanes), func(i int) bool { return id < f.lanes[i].End })
	return lane, id - f.lanes[lane].First
}

// Node returns a node. Do not modify its slices.
func (f *Folded) Node(id int) FoldedNode {
	lane, i := f.locate(id)
	d := &f.details[lane]
	leaf, from := d.model.leaves[i], d.model.firstSlot(i)
	sample := f.source.Node(f.source.runs.FirstNode[d.model.index] + int(leaf.sample))
	n := FoldedNode{
		ID: id, Lane: lane, Function: sample.Function, Kind: sample.Kind, Count: sample.Count, Peers: d.peers[from:leaf.endSlot:leaf.endSlot],
		First: sample.ID, Comm: int(leaf.role), Loop: -1, Trips: 1, Bytes: d.bytes[i], Tags: d.tagsOf(i),
	}
	if leaf.loop >= 0 {
		n.Loop = f.firstLoop(lane) + int(leaf.loop)
	}
	for loop := n.Loop; loop >= 0; loop = f.loops[loop].Parent {
		n.Trips *= f.loops[loop].Count
	}
	n.Vertices = n.Count * n.Trips * d.ranks
	return n
}

func (f *Folded) firstLoop(lane int) int {
	return sort.Search(len(f.loops), func(i int) bool { return f.loops[i].First >= f.lanes[lane].First })
}

// Nodes yields the nodes in the order of their IDs.
func (f *Folded) Nodes() iter.Seq[FoldedNode] { return view.Nodes(f.Len(), f.Node) }

// Edges yields every edge, ordered by To and then From. An edge holds the totals
// of all passes and ranks. A loop of several nodes has a program edge back to its start.
func (f *Folded) Edges() iter.Seq[Edge] { return view.Edges(f.Len(), f.AppendEdgesInto) }

// AppendEdgesInto appends the edges that end at a node, ordered by From.
func (f *Folded) AppendEdgesInto(edges []Edge, id int) []Edge {
	lane, _ := f.locate(id)
	all := f.details[lane].edges
	for i := sort.Search(len(all), func(i int) bool { return all[i].To >= id }); i < len(all) && all[i].To == id; i++ {
		edges = append(edges, all[i])
	}
	return edges
}

// View returns the graph as a read-only dominikbraun/graph, keyed by ID, with each Edge in its properties' Data.
func (f *Folded) View() dgraph.Graph[int, FoldedNode] {
	return view.New(view.Source[FoldedNode]{
		Len:       f.Len(),
		Vertex:    f.Node,
		ID:        func(n FoldedNode) int { return n.ID },
		Label:     func(n FoldedNode) string { return n.Function },
		EdgesInto: viewEdges(f.AppendEdgesInto),
	})
}
