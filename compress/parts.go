package compress

import (
	"encoding/gob"
	"sync"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// parts is a condensed graph as plain data, so that other processes can write some of it.
type parts struct {
	Nodes     *spool.Column[node]
	NodeOf    naming
	FirstNode []int
	Costs     *spool.Column[Cost]
	Clocks    graphdata.Clocks
}

func init() { gob.Register(parts{}) }

type portable = engine.Portable

// finish makes a graph ready for use, once its columns are filled.
func (c *Graph) finish() *Graph {
	c.outEdges = sync.OnceValue(c.indexOutEdges)
	c.portable = engine.NewPortable(c.data, func() engine.Parts { return parts{c.nodes, c.nodeOf, c.firstNode, c.costs, c.data.Clocks()} })
	return c
}

// Join is as in engine.Parts.
func (p parts) Join(g *graphdata.Graph) any {
	g = g.With(p.Clocks)
	c := &Graph{source: graphdata.Publish(new(graph.Graph), g), data: g, nodes: p.Nodes, nodeOf: p.NodeOf, firstNode: p.FirstNode, costs: p.Costs}
	return c.finish()
}
