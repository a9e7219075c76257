// Package graphdata is the execution graph as plain columns, with one entry for each vertex.
//
// FromTrace, FromFile and Partition fill the columns. Whoever reads them cannot tell which did.
// graph.Graph is this package's Graph under a public name, so a pointer converts either way.
package graphdata

import (
	"math"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// Graph is an execution graph. Nothing changes it once it is built.
type Graph struct {
	columns

	// These are worked out when they are first asked for.
	logicalTimes func() []int32
	problems     func() []diagnose.Problem
	complete     func() bool
	groups       func() *groups
	joints       func() *joints
	epochs       func() *epoch.Epochs
	outEdges     func() *view.OutEdges[Edge]

	// sources has the results of sourcesOf, by arguments.
	sources  sync.Map
	measured atomic.Value
}

// Measured is where package waits keeps what it has worked out for the graph.
func (g *Graph) Measured() *atomic.Value { return &g.measured }

type columns struct {
	trace   *trace.Trace
	options Options
	run     Run
	ranks   []rankVertices
	rankAt  []int32 // the rank of every rankStep-th vertex, as an index into ranks

	event     []int32
	kind      []trace.Kind
	peer      []int32
	link      []int32         // the other end of a message, the index of a collective's group, or a state
	sizes     []uint32        // nil if the input has none
	hugeSizes map[int32]int64 // those of at least hugeSize

	settled     bool
	renumbered  bool // some vertex's number may not be its ID
	collectives *groups
	sideEdges   map[int32][]Edge // by their ends; see addSideEdges
	findings    []diagnose.Finding
	stated      stated
	remote      Remote
}

// stated is what the input says outright. Where a field is nil, it follows from the events and links.
type stated struct {
	edges         *edgeList
	numbers       []int32
	logicalTimes  []int64   // negative where unknown
	wallTimes     []float64 // NaN where unknown
	collectiveIDs []int64   // negative where unknown
	eventTypes    []uint16  // indexes into typeNames
	typeNames     []string
}

// Options says which vertices and edges a graph has.
type Options struct {
	AllEvents bool
	Shape     Shape
}

// Run is what is known of the whole run, of which the graph may hold only some ranks.
type Run struct {
	WorldSize int
	// Ranks are those that left events, in ascending order.
	Ranks []int
	// The rest says which facts the input gives.
	Times, Sites, Tags, Bytes, Collectives bool
	// Posts means that it shows where each receive was posted.
	Posts bool
}

// The values of link for a vertex with no other end in the graph.
const (
	unmatched = -1 - iota
	uncertain // the trace does not settle the other end
	outside   // the other end is not selected, or is a receive that was freed
	remote    // the other end is a vertex of another partition
	cancelled // a send that was cancelled
	abandoned // a send whose receive was posted and never completed
)

const (
	rankStep = 256
	hugeSize = math.MaxUint32
)

// Trace returns the events that the vertices stand for.
func (g *Graph) Trace() *trace.Trace { return g.trace }

// Run returns what is known of the whole run.
func (g *Graph) Run() *Run { return &g.run }

// Len returns the number of vertices.
func (g *Graph) Len() int { return len(g.event) }

// OnRank returns the vertices of the rank with a number, from first up to but without end.
func (g *Graph) OnRank(number int) (first, end int) {
	if i, found := g.RankIndex(number); found {
		return int(g.ranks[i].first), int(g.ranks[i].end)
	}
	return 0, 0
}

// Locate returns a vertex's rank, and the index of its event there.
func (g *Graph) Locate(v int) (*trace.Rank, int) { return g.rankOf(v).events, int(g.event[v]) }

// Event returns the index of a vertex's event.
func (g *Graph) Event(v int) int { return int(g.event[v]) }

// Kind returns a vertex's kind.
func (g *Graph) Kind(v int) trace.Kind { return g.kind[v] }

// Peer returns a vertex's destination, source or root.
func (g *Graph) Peer(v int) int { return int(g.peer[v]) }

// Function returns a vertex's function.
func (g *Graph) Function(v int) *trace.Function { return g.rankOf(v).events.Function(int(g.event[v])) }

// IsMessageEnd reports whether a vertex is a send or a receive.
func (g *Graph) IsMessageEnd(v int) bool { return g.kind[v] == trace.Send || g.kind[v] == trace.Recv }

// Partner returns the other end of a message, if that is a vertex.
func (g *Graph) Partner(v int) (int, bool) {
	return int(g.link[v]), g.link[v] >= 0 && g.IsMessageEnd(v)
}

// Matched reports whether a send or receive has another end, in the graph or not.
func (g *Graph) Matched(v int) bool {
	link := g.link[v]
	return g.IsMessageEnd(v) && (link >= 0 || link == outside || link == remote || link == uncertain)
}

// HasKnownEnd reports whether the trace singles out the other end of a send or receive, in the graph or not.
func (g *Graph) HasKnownEnd(v int) bool { return g.Matched(v) && g.link[v] != uncertain }

// Bytes returns the size of a vertex's message.
func (g *Graph) Bytes(v int) int64 {
	if g.sizes == nil {
		return 0
	}
	if g.sizes[v] == hugeSize {
		return g.hugeSizes[int32(v)]
	}
	return int64(g.sizes[v])
}

// SizesOverflow reports whether the sizes of all vertices add up to more than an int64 holds.
func (g *Graph) SizesOverflow() bool {
	// Fewer than 2³¹ sizes below 2³² cannot do so by themselves.
	if len(g.hugeSizes) == 0 {
		return false
	}
	var total int64
	for v := range g.Len() {
		total = saturate.Add(total, g.Bytes(v))
	}
	return total == math.MaxInt64
}

// Number returns the number by which exports name a vertex.
func (g *Graph) Number(v int) int {
	if !g.renumbered {
		return v
	}
	return g.otherNumber(v)
}

func (g *Graph) otherNumber(v int) int {
	if g.stated.numbers != nil {
		return int(g.stated.numbers[v])
	}
	r := g.rankOf(v)
	return r.firstNumber + v - int(r.first)
}

// InNumberOrder reports whether the vertices' numbers ascend with their IDs.
func (g *Graph) InNumberOrder() bool { return g.stated.numbers == nil }

// Position returns a vertex's place among its rank's vertices in the whole run.
func (g *Graph) Position(v int) int {
	r := g.rankOf(v)
	return r.before + v - int(r.first)
}

// WallTime returns the seconds from the middle of the rank's MPI_Init to the middle of a call, or NaN.
func (g *Graph) WallTime(v int) float64 {
	switch {
	case !g.run.Times:
		return math.NaN()
	case g.stated.wallTimes != nil:
		return g.stated.wallTimes[v]
	}
	r := g.rankOf(v)
	start, end := r.events.Times(int(g.event[v]))
	return math.Round(float64(start-r.timeOrigin)+float64(end-start)/2) / 1e9
}

// StatedType returns a vertex's event type, if the input names one.
func (g *Graph) StatedType(v int) (string, bool) {
	if g.stated.eventTypes == nil {
		return "", false
	}
	return g.stated.typeNames[g.stated.eventTypes[v]], true
}

// Complete reports whether the graph shows every event of a run that is itself whole.
func (g *Graph) Complete() bool { return g.complete() }

// RankIndex returns the index in the trace's Ranks of the rank with a number.
func (g *Graph) RankIndex(number int) (int, bool) {
	if number >= 0 && number < len(g.ranks) && g.ranks[number].events.Number() == number {
		return number, true
	}
	return sort.Find(len(g.ranks), func(i int) int { return number - g.ranks[i].events.Number() })
}

func (g *Graph) rankOf(v int) *rankVertices {
	if r := &g.ranks[g.rankAt[uint(v)/rankStep]]; v < int(r.end) {
		return r
	}
	return &g.ranks[g.rankIndexOf(v)]
}

func (g *Graph) rankIndexOf(v int) int {
	low, high := int(g.rankAt[v/rankStep]), int(g.rankAt[v/rankStep+1])
	if v < int(g.ranks[low].end) {
		return low
	}
	return low + sort.Search(high-low, func(i int) bool { return v < int(g.ranks[low+i].end) })
}
