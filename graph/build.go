package graph

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// Option changes how a graph is built.
type Option func(*options)

type options graphdata.Options

// AllEvents gives a vertex to every call that would have none.
func AllEvents() Option { return func(o *options) { o.AllEvents = true } }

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
func CollectiveEdges(s Shape) Option { return func(o *options) { o.Shape = graphdata.Shape(s) } }

// Build matches the trace's messages and collectives. It fails only if ctx ends.
func Build(ctx context.Context, t *trace.Trace, opts ...Option) (*Graph, error) {
	var o options
	for _, apply := range opts {
		apply(&o)
	}
	data, err := graphdata.Build(ctx, t, graphdata.Options(o))
	if err != nil {
		return nil, err
	}
	return graphdata.Publish(new(Graph), data), nil
}
