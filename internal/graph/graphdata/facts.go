package graphdata

import (
	"math"

	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Facts is where the columns have what is known of one vertex. An export finds that once, and then reads several facts.
type Facts struct {
	*Vertex
	graph       *Graph
	id          int
	rank        *rankVertices
	event, node column.Place
}

// FindFacts sets those of a vertex, and returns them.
func (g *Graph) FindFacts(f *Facts, v int) *Facts {
	f.Vertex, f.graph, f.id, f.rank = g.At(v), g, v, g.rankOf(v)
	f.event = store.Of(f.rank.events).Events.Find(int(f.Event))
	if g.file != nil {
		f.node = g.file.Nodes.Find(g.Number(v))
	}
	return f
}

// ID returns the vertex's.
func (f *Facts) ID() int { return f.id }

// Rank returns the vertex's.
func (f *Facts) Rank() *trace.Rank { return f.rank.events }

// Field returns one of the fields of package store.
func (f *Facts) Field(field int) int64 { return f.event.At(field) }

// Bytes is as in Graph.
func (f *Facts) Bytes() int64 {
	if f.flags&resized != 0 {
		return *f.graph.sizes.At(f.id)
	}
	return f.event.At(store.FieldBytes)
}

// LogicalTime returns the Lamport time, unless the input states another.
func (f *Facts) LogicalTime() int {
	if f.graph.file != nil {
		if stated := f.node.At(store.NodeLogicalTime); stated != 0 {
			return int(stated - 1)
		}
	}
	return *f.graph.logicalTimes().At(f.id) - 1
}

// WallTime returns the time from the middle of the rank's MPI_Init to the middle of the call, for store.Seconds.
func (f *Facts) WallTime() (nanoseconds, bits int64) {
	switch {
	case !f.graph.run.Times:
		return 0, int64(math.Float64bits(math.NaN()))
	case f.graph.file != nil:
		return f.node.At(store.NodeNanoseconds), f.node.At(store.NodeSeconds)
	}
	start := f.event.At(store.FieldStart) - int64(f.rank.timeOrigin())
	return int64(math.Round(float64(start) + float64(f.event.At(store.FieldDuration))/2)), 0
}

// EventType is as in graph.Graph.
func (f *Facts) EventType() string {
	if file := f.graph.file; file != nil && file.EventTypes != nil {
		return file.EventTypes[f.node.At(store.NodeType)]
	}
	if f.IsMessageEnd() {
		return f.Kind.String()
	}
	switch function := f.rank.events.Function(int(f.Event)); {
	case function.Class == trace.ClassInit:
		return "init"
	case function.Class == trace.ClassFinalize:
		return "finalize"
	case function.Flow == trace.FlowBarrier, function.Name == "MPI_Alltoallv":
		return "barrier"
	case function.Name == "MPI_Reduce":
		return "reduce"
	}
	return f.Kind.String()
}
