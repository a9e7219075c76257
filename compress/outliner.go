package compress

import (
	"context"
	"sync"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/outline/topology"
	"github.com/tracecomp/tracecomp/internal/partition"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/segment"
	"github.com/tracecomp/tracecomp/trace"
)

// Outline returns the one program, with loops and branches, that all ranks
// follow. Every call that communicates or may wait belongs to exactly one step,
// and each thread's calls are a walk along the program edges. The totals are
// exact; the order within one pass is not kept.
//
// It takes near-linear time, and fails only if ctx ends.
func Outline(ctx context.Context, g *graph.Graph) (*Outlined, error) {
	if teamOf(g) != nil {
		return outlineInTeam(ctx, g)
	}
	var (
		b     = newOutliner(g.Trace())
		whole *labelled
		c     costs
	)
	// Each of the two has a long serial part.
	err := pool.Each(ctx, 2, func(task int) (err error) {
		if task == 0 {
			c, err = costsOfWhole(ctx, g)
		} else {
			whole, err = b.addWhole(ctx, g)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := c.addTo(ctx, b.costs, whole); err != nil {
		return nil, err
	}
	return b.finish(ctx, g, whole)
}

// OutlineTrace gives the result of Outline without a graph of the whole run. It matches a long
// run a stretch of time after another, two or three times over. The options are those of graph.Build.
func OutlineTrace(ctx context.Context, t *trace.Trace, options ...graph.Option) (*Outlined, error) {
	return outlineInSegments(ctx, t, segment.UsualEvents(t), options)
}

func outlineInSegments(ctx context.Context, t *trace.Trace, events int, options []graph.Option) (*Outlined, error) {
	build := func(ctx context.Context, t *trace.Trace) (*graphdata.Graph, error) {
		g, err := graph.Build(ctx, t, options...)
		return (*graphdata.Graph)(g), err
	}
	b, survey, timed := newOutliner(t), waits.NewSurvey(len(t.Ranks()), t.Len(), nil), waits.HasClocks(t)
	visit := func(ctx context.Context, g *graphdata.Graph, _ bool) error {
		if g.Trace().Len() == t.Len() {
			return nil
		}
		if err := b.addTraffic(ctx, (*graph.Graph)(g)); err != nil || !timed {
			return err
		}
		return survey.Add(ctx, g)
	}
	run, err := segment.Walk(ctx, t, events, segment.Visitor{Build: build, Visit: visit, Keeps: segment.Overflows})
	if err != nil {
		return nil, err
	}
	excerpt := (*graph.Graph)(run.Excerpt)
	if run.IsWhole() {
		return Outline(ctx, excerpt)
	}
	var basis *waits.Basis
	if timed {
		if basis, err = survey.Finish(ctx, run.Revisit); err != nil {
			return nil, err
		}
	}
	if err := b.findSteps(ctx, excerpt); err != nil {
		return nil, err
	}
	if err := run.Revisit(ctx, func(ctx context.Context, s segment.Segment) error { return b.addSegment(ctx, s, basis) }); err != nil {
		return nil, err
	}
	return b.finish(ctx, excerpt, nil)
}

// outliner makes an outline in three stages: it sees the run's traffic, finds the steps, and adds up each step's calls.
type outliner struct {
	run      *trace.Trace
	traffic  []rankTraffic
	vertices int

	shape   topology.Shape
	program *outline.Program
	// stepsOf returns the steps of some events of the rank with an index. The span is of their positions.
	stepsOf func(rank int, span store.Span) ([]int32, error)

	adding  sync.Mutex // guards the rest
	tallies tallies
	costs   []stepCosts
}

func newOutliner(run *trace.Trace) *outliner {
	return &outliner{run: run, traffic: make([]rankTraffic, len(run.Ranks()))}
}

func (b *outliner) addWhole(ctx context.Context, g *graph.Graph) (*labelled, error) {
	if err := b.addTraffic(ctx, g); err != nil {
		return nil, err
	}
	if err := b.findSteps(ctx, g); err != nil {
		return nil, err
	}
	whole, err := b.label(ctx, segment.Segment{Graph: (*graphdata.Graph)(g)})
	if err != nil {
		return nil, err
	}
	return whole, b.tallies.add(ctx, whole)
}

func (b *outliner) addTraffic(ctx context.Context, g *graph.Graph) error {
	b.vertices += g.Len()
	return addTraffic(ctx, g, b.traffic)
}

// findProgram takes the graph of the run, or of any part of its time.
func (b *outliner) findProgram(ctx context.Context, g *graph.Graph) (err error) {
	extraVertices, team := b.vertices, teamOf(g)
	for _, r := range b.run.Ranks() {
		extraVertices -= r.Vertices()
	}
	options := outline.Options{EveryCall: partition.Sum(team, extraVertices) > 0, Team: team}
	b.shape, options.Centre = shapeOf(b.run, g, b.traffic)
	b.program, err = outline.Find(ctx, b.run, options)
	return err
}

func (b *outliner) findSteps(ctx context.Context, g *graph.Graph) (err error) {
	if err := b.findProgram(ctx, g); err != nil {
		return err
	}
	b.tallies.steps, b.tallies.ranks = b.program.Len(), make([]rankTally, len(b.run.Ranks()))
	b.costs = make([]stepCosts, b.program.Len())
	labels, err := b.program.Label(ctx)
	b.stepsOf = labels.Of
	return err
}

// addSegment is safe for concurrent use. The basis is nil for a run without clocks.
func (b *outliner) addSegment(ctx context.Context, s segment.Segment, basis *waits.Basis) error {
	part, err := b.label(ctx, s)
	if err != nil {
		return err
	}
	c, err := costsOfSegment(ctx, s, basis)
	if err != nil {
		return err
	}
	b.adding.Lock()
	defer b.adding.Unlock()
	if err := b.tallies.add(ctx, part); err != nil {
		return err
	}
	return c.addTo(ctx, b.costs, part)
}

func (b *outliner) finish(ctx context.Context, g *graph.Graph, whole *labelled) (*Outlined, error) {
	o := &Outlined{execution: g, labelled: whole, shape: b.shape, steps: make([]Step, b.program.Len())}
	for id := range o.steps {
		function, site := b.program.Place(id)
		o.steps[id] = Step{ID: id, Function: function.Name, Site: site}
	}
	b.collect(teamOf(g))
	if err := b.tallies.fillIn(ctx, o, b.program); err != nil {
		return nil, err
	}
	o.setCosts(b.costs)
	o.parts = o.buildParts(b.program)
	return o, nil
}

// labelled is a run or a segment, with the step of each event.
type labelled struct {
	*graph.Graph
	// resumes means that each rank's first event was added up with the segment before.
	resumes bool
	stepOf  [][]int32 // by the index of the rank
}

func (b *outliner) label(ctx context.Context, s segment.Segment) (*labelled, error) {
	ranks := s.Trace().Ranks()
	l := &labelled{Graph: (*graph.Graph)(s.Graph), resumes: s.Resumes, stepOf: make([][]int32, len(ranks))}
	return l, pool.Each(ctx, len(ranks), func(i int) (err error) {
		first := ranks[i].Offset()
		l.stepOf[i], err = b.stepsOf(i, store.Span{First: first, End: first + ranks[i].Len()})
		return err
	})
}

func (l *labelled) stepsOn(rank int) []int32 {
	if i, found := (*graphdata.Graph)(l.Graph).RankIndex(rank); found {
		return l.stepOf[i]
	}
	return nil
}

func (l *labelled) stepOfVertex(vertex int) int32 {
	call := (*graphdata.Graph)(l.Graph).CallOf(vertex)
	return l.stepOf[call.Rank][call.Event]
}
