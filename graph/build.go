package graph

import (
	"context"
	"sync"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/share"
	"github.com/tracecomp/tracecomp/trace"
)

// Option changes how a graph is built.
type Option func(*options)

type options struct {
	allEvents bool
	shape     Shape
	timed     bool
}

// AllEvents gives a vertex to every call that would have none.
func AllEvents() Option { return func(o *options) { o.allEvents = true } }

// Shape is the way that edges join the members of a collective.
type Shape uint8

// The shapes. Barriers, scans, MPI_Alltoallv and non-blocking collectives have no edges in any.
const (
	// Star, the default, joins the root, or else the lowest member, with each other member.
	Star Shape = iota
	// Clique is Star, but where there is no root it joins every member to every
	// member and to itself, as ANACIN-X does. The graph then has cycles.
	Clique
	// NoEdges leaves the members unjoined.
	NoEdges
)

// CollectiveEdges chooses the shape of collectives. Of a graph file's edges, it can only remove them.
func CollectiveEdges(s Shape) Option { return func(o *options) { o.shape = s } }

// Build matches the trace's messages and collectives. It fails only if ctx ends.
func Build(ctx context.Context, t *trace.Trace, opts ...Option) (*Graph, error) {
	g := &Graph{trace: t, given: *annex.Of(t), options: options{timed: t.HasTimes()}}
	if s := share.From(ctx); s != nil {
		*annex.Of(g), g.options.timed = s, s.Times
	}
	g.renumbered = t.Partial() || g.share() != nil || g.given != nil && g.given.Number != nil
	for _, apply := range opts {
		apply(&g.options)
	}
	g.logicalTimes, g.problems = sync.OnceValue(g.lamportClocks), sync.OnceValue(g.listProblems)
	if err := g.placeVertices(ctx); err != nil {
		return nil, err
	}
	if g.given != nil {
		g.linkGiven()
		return g, nil
	}
	g.groupCollectives()
	if err := g.matchMessages(ctx); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Graph) placeVertices(ctx context.Context) error {
	ranks := g.trace.Ranks()
	g.lanes = make([]lane, len(ranks))
	err := pool.Each(ctx, len(ranks), func(i int) error {
		count := int32(ranks[i].Vertices())
		for event := 0; g.options.allEvents && event < ranks[i].Len(); event++ {
			if !ranks[i].IsVertex(event) && opensBareCall(ranks[i], event) {
				count++
			}
		}
		g.lanes[i] = lane{rank: ranks[i], cut: *annex.Of(ranks[i]), end: count}
		return nil
	})
	if err != nil {
		return err
	}
	total, number := int32(0), 0
	for i := range g.lanes {
		l := &g.lanes[i]
		before, after := g.leftOut(l)
		l.number = number + before
		number = l.number + int(l.end) + after
		l.first, l.end = total, total+l.end
		total = l.end
		for len(g.laneAt)*laneStep < int(total) {
			g.laneAt = append(g.laneAt, int32(i))
		}
	}
	g.laneAt = append(g.laneAt, int32(len(g.lanes)-1))
	g.event, g.kind = make([]int32, total), make([]trace.Kind, total)
	g.peer, g.link = make([]int32, total), make([]int32, total)
	if g.given == nil || g.given.HasBytes {
		g.sizes = make([]uint32, total)
	}
	return pool.Each(ctx, len(ranks), func(i int) error {
		g.fillLane(&g.lanes[i])
		return nil
	})
}

// leftOut returns the number of a lane's vertices on each side of the selection.
func (g *Graph) leftOut(l *lane) (before, after int) {
	switch {
	case l.cut == nil:
		return 0, 0
	case g.options.allEvents:
		return l.cut.Before.AllVertices, l.cut.After.AllVertices
	}
	return l.cut.Before.Vertices, l.cut.After.Vertices
}

// opensBareCall reports whether an event is the first of a call that has no vertex.
func opensBareCall(r *trace.Rank, event int) bool {
	if r.Continues(event) {
		return false
	}
	for i := event + 1; i < r.Len() && r.Continues(i); i++ {
		if r.IsVertex(i) {
			return false
		}
	}
	return true
}

func (g *Graph) fillLane(l *lane) {
	r, v := l.rank, l.first
	for i := range r.Len() {
		kind := trace.Local
		switch {
		case r.IsVertex(i):
			kind = r.Kind(i)
		case !g.options.allEvents || !opensBareCall(r, i):
			continue
		case r.Kind(i) == trace.Post:
			kind = trace.Post
		}
		g.event[v], g.kind[v], g.peer[v], g.link[v] = int32(i), kind, int32(r.Peer(i)), unmatched
		if g.sizes != nil {
			g.sizes[v] = uint32(min(r.Bytes(i), hugeSize))
		}
		v++
	}
	if l.first < l.end && r.Function(int(g.event[l.first])).Class == trace.ClassInit {
		l.origin = middle(r, int(g.event[l.first]), 0)
	}
	if g.given == nil {
		g.countCollectives(l)
	}
}
