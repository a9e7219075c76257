package compress

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	dgraph "github.com/dominikbraun/graph"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/internal/topology"
	"github.com/tracecomp/tracecomp/internal/view"
	"github.com/tracecomp/tracecomp/internal/words"
	"github.com/tracecomp/tracecomp/trace"
)

// Outlined is a run as one program for all ranks. Steps have IDs from 0 to
// Len()-1, in the order of that program's text. It is immutable and safe for
// concurrent use.
type Outlined struct {
	execution *graph.Graph
	shape     topology.Shape
	steps     []Step
	parts     []Part
	// stepOf holds each event's step, for each of the trace's ranks.
	stepOf [][]int32
	// edges are ordered by To, and those into step id begin at firstEdge[id].
	edges      []StepEdge
	firstEdge  []int32
	pathLength time.Duration
	elapsed    time.Duration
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
	// Blocked are the ranks that never returned from a call of the step.
	Blocked trace.RankSet
	Totals
}

// Totals are sums over all ranks and passes.
type Totals struct {
	Calls int
	// Vertices are those of the execution graph.
	Vertices int
	// Bytes is what the calls sent, received, gave to collectives, or moved to or from windows and files.
	Bytes int64
	// Time is spent in the calls, and Wait is the part of it before the ranks that they needed arrived.
	// Compute lies between the calls and the steps before them.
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

// StepEdge stands for all the edges of one kind from one step to another.
type StepEdge struct {
	From, To int
	Kind     graph.EdgeKind
	// Count is how often a program edge was taken, or else the number of the execution graph's edges.
	Count int
	// Bytes is the total of the messages.
	Bytes int64
}

// Outline returns the one program, with loops and branches, that all ranks
// follow. Every call that communicates or may wait belongs to exactly one step,
// and each thread's calls are a walk along the program edges. The totals are
// exact; the order within one pass is not kept.
//
// It takes near-linear time, and fails only if ctx ends.
func Outline(ctx context.Context, g *graph.Graph) (*Outlined, error) {
	var (
		o *Outlined
		c costs
	)
	// Each of the two has a long serial part.
	err := pool.Each(ctx, 2, func(task int) (err error) {
		if task == 0 {
			c, err = findCosts(ctx, g)
		} else {
			o, err = findSteps(ctx, g)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := o.addCosts(ctx, c); err != nil {
		return nil, err
	}
	return o, nil
}

func findSteps(ctx context.Context, g *graph.Graph) (*Outlined, error) {
	traffic := make([]rankTraffic, len(g.Trace().Ranks()))
	if err := addTraffic(ctx, g, traffic); err != nil {
		return nil, err
	}
	shape, centre := shapeOf(g.Trace(), g, traffic)
	program, err := outline.Find(ctx, g.Trace(), outlineOptions(g.Trace(), g.Len(), centre, teamOf(g)))
	if err != nil {
		return nil, err
	}
	o := &Outlined{execution: g, shape: shape, steps: make([]Step, program.Len())}
	for id := range o.steps {
		function, site := program.Place(id)
		o.steps[id] = Step{ID: id, Function: function.Name, Site: site}
	}
	o.stepOf, err = program.Label(ctx)
	if err != nil {
		return nil, err
	}
	if err := o.addUp(ctx, program); err != nil {
		return nil, err
	}
	o.parts = o.buildParts(program)
	o.findBlocked()
	return o, nil
}

func (o *Outlined) findBlocked() {
	blocked := map[int32][]int{}
	for i, r := range o.execution.Trace().Ranks() {
		if !r.HasStatus(trace.Blocked) {
			continue
		}
		for event, step := range o.stepOf[i] {
			if step != outline.NoStep && r.Status(event) == trace.Blocked {
				blocked[step] = append(blocked[step], r.Number())
			}
		}
	}
	for step, ranks := range blocked {
		o.steps[step].Blocked = trace.NewRankSet(ranks...)
	}
}

// outlineOptions takes the number of vertices in the trace's graph, and the centre of its star.
func outlineOptions(t *trace.Trace, vertices, centre int, team *partition.Team) outline.Options {
	for _, r := range t.Ranks() {
		vertices -= r.Vertices()
	}
	return outline.Options{EveryCall: partition.Sum(team, vertices) > 0, Centre: centre, Team: team}
}

// IsCritical reports whether a step, with the work before it, has at least a twentieth of the critical path.
func (o *Outlined) IsCritical(id int) bool {
	return o.pathLength > 0 && o.steps[id].Critical >= o.pathLength/20
}

// Execution returns the graph that was outlined.
func (o *Outlined) Execution() *graph.Graph { return o.execution }

// Topology returns how the ranks are arranged.
func (o *Outlined) Topology() Topology { return topologyOf(o.shape) }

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
	steps := o.stepsOn(rank)
	if event < 0 || event >= len(steps) || steps[event] == outline.NoStep {
		return 0, false
	}
	return int(steps[event]), true
}

func (o *Outlined) stepsOn(rank int) []int32 {
	ranks := o.execution.Trace().Ranks()
	if rank >= 0 && rank < len(ranks) && ranks[rank].Number() == rank {
		return o.stepOf[rank]
	}
	i, found := slices.BinarySearchFunc(ranks, rank, func(r *trace.Rank, rank int) int { return r.Number() - rank })
	if !found {
		return nil
	}
	return o.stepOf[i]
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
