package compress

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	dgraph "github.com/dominikbraun/graph"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/view"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/outline/topology"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Outlined is a run as one program for all ranks. Steps have IDs from 0 to
// Len()-1, in the order of that program's text. It is immutable and safe for
// concurrent use.
type Outlined struct {
	measurements
	execution *graph.Graph
	shape     topology.Shape
	steps     []Step
	parts     []Part
	labels    *outline.Labels
	// edges are ordered by To, and those into step id begin at firstEdge[id].
	edges      []StepEdge
	firstEdge  []int32
	pathLength time.Duration
	elapsed    time.Duration
	fromStacks bool
	passes     *outline.MainLoop
	mainLoop   *Part
}

// Step is one function at one place in the program.
type Step struct {
	ID       int
	Function string
	// Site is spelled as in the trace.
	Site string
	// Kind is trace.Recv if any of the calls receives, and otherwise the kind of what they start.
	Kind  trace.Kind
	Ranks trace.RankSet
	// To, From and Root name the destinations, sources and roots, where the step has them. Each is a
	// rule, such as "±x", "+1", "xor 4", "anyone" or "whoever sent last", or a set, such as "ranks 0-3".
	To, From, Root string
	// Tag is that of all the step's messages. It is trace.AnyTag if they differ, or if there are none.
	Tag int
	// Comms counts the communicators other than the world that the step uses, and CommSize is the size of the largest.
	Comms, CommSize int
	// Blocked are the ranks that never returned from a call of the step.
	Blocked trace.RankSet
	// Work has the functions that take most of the time before the step, the most first. It needs samples.
	Work []Work
	Totals
}

// Totals are sums over all ranks and passes.
type Totals struct {
	Calls int
	// Vertices are those of the execution graph.
	Vertices int
	// Bytes is what the calls sent, received, gave to collectives, or moved to or from windows and files.
	// A message that they both send and receive counts once.
	Bytes int64
	// Time is spent in the calls, and Wait is the part of it before the ranks that they needed arrived.
	// Compute lies between the calls and the steps before them. MPI_Init and MPI_Finalize take no time here.
	Time, Wait, Compute time.Duration
	// Blame is the waiting that the calls and the work before them caused, and Critical
	// is their time on the critical path. These and Wait are as in analyze.Profile.
	Blame, Critical time.Duration
}

func (t *Totals) add(other Totals) {
	t.Calls += other.Calls
	t.Vertices += other.Vertices
	t.Bytes = saturate.Add(t.Bytes, other.Bytes)
	t.Time += other.Time
	t.Wait += other.Wait
	t.Compute += other.Compute
	t.Blame += other.Blame
	t.Critical += other.Critical
}

// countOnce takes off the messages of an edge, which have been counted at both of its ends. A saturated sum stays so.
func (t *Totals) countOnce(e StepEdge) {
	if t.Bytes < math.MaxInt64 {
		t.Bytes = max(0, t.Bytes-e.Bytes)
	}
}

// StepEdge stands for all the edges of one kind from one step to another.
type StepEdge struct {
	From, To int
	Kind     graph.EdgeKind
	// Count is how often a program edge was taken, or else the number of the execution graph's edges.
	Count int
	// Bytes is the total of the messages.
	Bytes int64
}

// IsCritical reports whether a step, with the work before it, has at least a twentieth of the critical path.
func (o *Outlined) IsCritical(id int) bool {
	return o.pathLength > 0 && o.steps[id].Critical >= o.pathLength/20
}

// Execution returns the graph that was outlined.
func (o *Outlined) Execution() *graph.Graph { return o.execution }

// Topology returns how the ranks are arranged.
func (o *Outlined) Topology() Topology { return topologyOf(o.shape) }

// FromStacks reports whether the loops are those of the call tree. Without whole stacks, they are inferred from the order of the calls.
func (o *Outlined) FromStacks() bool { return o.fromStacks }

// MainLoop returns the outermost loop that holds most of the run's time, or nil if the run has no loop. Do not modify it.
// A loop such as one over a script's commands, which leaves that time to an inner loop on a few of its passes, does not count.
func (o *Outlined) MainLoop() *Part { return o.mainLoop }

// Elapsed returns the longest time that a rank took from its first step to its last.
func (o *Outlined) Elapsed() time.Duration { return o.elapsed }

// Len returns the number of steps.
func (o *Outlined) Len() int { return len(o.steps) }

// Step returns a step.
func (o *Outlined) Step(id int) Step { return o.steps[id] }

// Steps yields the steps in the order of their IDs.
func (o *Outlined) Steps() iter.Seq[Step] { return slices.Values(o.steps) }

// Parts returns the program's body, which is a tree. Do not modify it.
func (o *Outlined) Parts() []Part { return o.parts }

// StepOf returns the ID of the step that an event belongs to, given its rank and
// its index there. It returns false for a call such as MPI_Comm_rank.
func (o *Outlined) StepOf(rank, event int) (int, bool) {
	r := o.execution.Trace().Rank(rank)
	if r == nil || event < 0 || event >= r.Len() {
		return 0, false
	}
	step := outline.StepOf(o.labels, r, event)
	return max(int(step), 0), step != outline.NoStep
}

// Edges yields every edge, ordered by To, From and Kind.
func (o *Outlined) Edges() iter.Seq[StepEdge] { return slices.Values(o.edges) }

// AppendEdgesInto appends the edges that end at a step, ordered by From and Kind.
func (o *Outlined) AppendEdgesInto(edges []StepEdge, id int) []StepEdge {
	return append(edges, o.edges[o.firstEdge[id]:o.firstEdge[id+1]]...)
}

// View returns the outline as a read-only dominikbraun/graph, keyed by ID, with
// each StepEdge in its properties' Data. Of parallel edges it has the first.
func (o *Outlined) View() dgraph.Graph[int, Step] {
	return view.New(view.Source[Step]{
		Len: o.Len(), Vertex: o.Step, ID: func(s Step) int { return s.ID }, Label: Step.String,
		EdgesInto: func(id int) (edges []dgraph.Edge[int]) {
			for _, e := range o.AppendEdgesInto(nil, id) {
				if len(edges) == 0 || edges[len(edges)-1].Source != e.From {
					edges = append(edges, view.Edge(e.From, e.To, e.Kind, e))
				}
			}
			return edges
		},
	})
}

// String returns the function with its peers, such as "Send → ±x ±y".
func (s Step) String() string {
	const longestName, longestPeers = 48, 32
	text := words.Shorten(strings.TrimPrefix(s.Function, "MPI_"), longestName)
	add := func(sign, peers string) {
		if peers != "" {
			text += sign + words.Shorten(peers, longestPeers)
		}
	}
	if s.To == s.From {
		add(" ↔ ", s.To)
	} else {
		add(" → ", s.To)
		add(" ← ", s.From)
	}
	add(" ", s.Root)
	return text
}
