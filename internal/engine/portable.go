package engine

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
)

// Parts is a result of the leader as plain data, for the arguments of a task. Register its type with package gob.
type Parts interface {
	// Join returns the result, given the graph that it was made from.
	Join(g *graphdata.Graph) any
}

// Portable marks a public type whose values a task can work on. The type embeds it under an unexported name.
type Portable struct {
	graph *graphdata.Graph
	parts func() Parts
}

// NewPortable returns that of a value which was made from a graph.
func NewPortable(g *graphdata.Graph, parts func() Parts) Portable { return Portable{g, parts} }

func (p Portable) toShare() Portable { return p }

// Split returns a value's graph and its parts, if it is portable and the context's team has its run. Otherwise both are nil.
func Split(ctx context.Context, value any) (*graphdata.Graph, Parts) {
	if v, is := value.(interface{ toShare() Portable }); is && teamFor(ctx, v.toShare().graph.Trace()) != nil {
		return v.toShare().graph, v.toShare().parts()
	}
	return nil, nil
}
