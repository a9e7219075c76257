// Package graphdata is the execution graph as a column of vertices.
//
// Build fills it from a trace or from a graph file. Whoever reads it cannot tell which, or whether it is in memory.
package graphdata

import (
	"iter"
	"math"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/internal/graph/joint"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// Graph is an execution graph. Nothing changes it once it is built.
type Graph struct {
	columns
	hasProbes bool

	// These are worked out when they are first asked for.
	logicalTimes func() *spool.Column[int]
	problems     func() []diagnose.Problem
	complete     func() bool
	groups       func() *groups
	jointGroups  func() []joint.Group
	joints       func() *joints
	epochs       func() *epoch.Epochs
	outEdges     func() *view.OutEdges[Edge]

	// sources has the results of sourcesOf, by arguments.
	sources sync.Map
}

type columns struct {
	trace     *trace.Trace
	options   Options
	jobs      int // for what is worked out on first use
	run       Run
	ranks     []rankVertices
	functions []*trace.Function // by their numbers in the columns
	rankEnds  []int             // those of ranks, close together
	rankAt    []int32           // the rank of every rankStep-th vertex, as an index into ranks

	vertices *spool.Column[Vertex]
	marks    *spool.Column[marks]
	// sizes has, by vertex, those of the resized receives. hasHugeSizes means that some vertex has one of 2³² or more.
	sizes                    *spool.Column[int64]
	hasResized, hasHugeSizes bool
	// cuts are where pieces end: for each, the next event of every rank.
	cuts [][]int32

	backward     Backward
	hasLooseEnds bool
	renumbered   bool // some vertex's number may not be its ID
	collectives  *groups
	sideEdges    map[int][]Edge // by their ends; see addSideEdges
	findings     []diagnose.Finding
	// file is nil unless the graph is that of a graph file.
	file *file
}

// At returns a vertex. Do not modify it.
func (g *Graph) At(v int) *Vertex { return g.vertices.At(v) }

// Stretch returns the vertices from first on. It stops before end, or earlier. Do not modify them.
func (g *Graph) Stretch(first, end int) []Vertex { return g.vertices.Run(first, end) }

// Vertices yields those from first up to but without end. Do not modify them.
func (g *Graph) Vertices(first, end int) iter.Seq2[int, *Vertex] { return g.vertices.All(first, end) }

// Cache returns the one that the trace's pages are in, for the columns that are worked out from the graph.
func (g *Graph) Cache() *spool.Cache { return store.Of(g.trace).Cache }

// Cuts returns where the run's pieces end, but for the last: for each, the next event of every rank.
// Few messages are under way at a cut, so the work on a piece touches few pages outside it.
func (g *Graph) Cuts() [][]int32 { return g.cuts }

// Options says which vertices and edges a graph has.
type Options struct {
	AllEvents bool
	Shape     Shape
}

// Run is what is known of the run.
type Run struct {
	WorldSize int
	// Ranks are those that left events, in ascending order.
	Ranks []int
	// The rest says which facts the input gives.
	Times, Sites, Tags, Bytes, Collectives bool
	// Posts means that it shows where each receive was posted.
	Posts bool
}

const rankStep = 256

// Backward is the messages that seem to arrive before they leave, on the ranks' own clocks.
type Backward struct {
	Count int
	// Furthest is the most that one seems to arrive early.
	Furthest time.Duration
}

// Backward returns those of a trace.
func (g *Graph) Backward() Backward { return g.backward }

// Trace returns the events that the vertices stand for.
func (g *Graph) Trace() *trace.Trace { return g.trace }

// Run returns what is known of the whole run.
func (g *Graph) Run() *Run { return &g.run }

// Len returns the number of vertices.
func (g *Graph) Len() int { return g.vertices.Len() }

// HasBareCalls reports whether some vertex is there only because every call is to have one.
func (g *Graph) HasBareCalls() bool {
	return slices.ContainsFunc(g.ranks, func(r rankVertices) bool { return r.end-r.first > r.events.Vertices() })
}

// OnRank returns the vertices of the rank with a number, from first up to but without end.
func (g *Graph) OnRank(number int) (first, end int) {
	if i, found := g.RankIndex(number); found {
		return g.ranks[i].first, g.ranks[i].end
	}
	return 0, 0
}

// Locate returns a vertex's rank, and the index of its event there.
func (g *Graph) Locate(v int) (*trace.Rank, int) { return g.rankOf(v).events, int(g.At(v).Event) }

// EventPlace returns where the columns have the event of a call.
func (g *Graph) EventPlace(call causal.Call) column.Place {
	return store.Of(g.ranks[call.Rank].events).Events.Find(call.Event)
}

// FunctionAt returns the function of the event at a place.
func (g *Graph) FunctionAt(event column.Place) *trace.Function {
	return g.functions[event.At(store.FieldFunction)]
}

// Event returns the index of a vertex's event.
func (g *Graph) Event(v int) int { return int(g.At(v).Event) }

// Kind returns a vertex's kind.
func (g *Graph) Kind(v int) trace.Kind { return g.At(v).Kind }

// Peer returns a vertex's destination, source or root.
func (g *Graph) Peer(v int) int { return int(g.At(v).Peer) }

// Function returns a vertex's function.
func (g *Graph) Function(v int) *trace.Function {
	return g.rankOf(v).events.Function(int(g.At(v).Event))
}

// IsMessageEnd reports whether a vertex is a send or a receive.
func (g *Graph) IsMessageEnd(v int) bool { return g.At(v).IsMessageEnd() }

// Partner returns the other end of a message, if that is a vertex.
func (g *Graph) Partner(v int) (int, bool) { return g.At(v).Partner() }

// Matched reports whether a send or receive has another end, in the graph or not.
func (g *Graph) Matched(v int) bool { return g.At(v).Matched() }

// HasKnownEnd reports whether the trace singles out the other end of a send or receive, in the graph or not.
func (g *Graph) HasKnownEnd(v int) bool { return g.Matched(v) && g.At(v).link() != uncertain }

// Bytes returns the size of a vertex's message.
func (g *Graph) Bytes(v int) int64 { return g.BytesOf(v, g.At(v)) }

// BytesOf is Bytes for a caller that has the vertex at hand.
func (g *Graph) BytesOf(v int, x *Vertex) int64 {
	if x.flags&resized != 0 {
		return *g.sizes.At(v)
	}
	return store.Of(g.rankOf(v).events).Events.At(int(x.Event), store.FieldBytes)
}

// HasResized reports whether any vertex IsResized. It is for the leader of a team.
func (g *Graph) HasResized() bool { return g.hasResized }

// SizesOverflow reports whether the sizes of all vertices add up to more than an int64 holds.
func (g *Graph) SizesOverflow() bool {
	// It would take billions of sizes just below 2³² to do so by themselves.
	if !g.hasHugeSizes {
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
	r := g.rankOf(v)
	number := r.firstNumber + v - r.first
	if !g.InNumberOrder() {
		return int(g.file.Number[number])
	}
	return number
}

// InNumberOrder reports whether the vertices' numbers ascend with their IDs.
func (g *Graph) InNumberOrder() bool { return g.file == nil || g.file.Number == nil }

// Position returns a vertex's place among its rank's vertices in the whole run.
func (g *Graph) Position(v int) int {
	r := g.rankOf(v)
	return r.before + v - r.first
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

func (g *Graph) rankOf(v int) *rankVertices { return &g.ranks[g.RankIndexOf(v)] }

// RankIndexOf returns the index in the trace's Ranks of a vertex's rank.
func (g *Graph) RankIndexOf(v int) int {
	rank := int(g.rankAt[uint(v)/rankStep])
	for v >= g.rankEnds[rank] {
		rank++
	}
	return rank
}

// Handle leads from graph.Graph, which embeds it under an unexported name, to its data.
type Handle struct{ data *Graph }

func (h *Handle) open() *Handle { return h }

type public interface{ open() *Handle }

// Of returns the data of a graph.Graph.
func Of(g public) *Graph { return g.open().data }

// Publish gives a new graph.Graph its data.
func Publish[G public](g G, data *Graph) G {
	g.open().data = data
	return g
}
