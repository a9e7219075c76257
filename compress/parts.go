package compress

import (
	"encoding/gob"
	"sync"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/runs"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// parts is a condensed graph as plain data, so that other processes can write some of it.
type parts struct {
	Runs   runs.Runs
	Costs  *spool.Column[Cost]
	Clocks graphdata.Clocks
}

func init() { gob.Register(parts{}) }

type (
	portable   = engine.Portable
	runsHandle = store.Handle[runs.Runs]
)

// finish makes a graph ready for use, once its columns are filled.
func (c *Graph) finish() *Graph {
	c.runsHandle = store.NewHandle(c.runs)
	c.outEdges = sync.OnceValue(c.indexOutEdges)
	c.portable = engine.NewPortable(c.data, func() engine.Parts { return parts{*c.runs, c.costs, c.data.Clocks()} })
	return c
}

// Join is as in engine.Parts.
func (p parts) Join(g *graphdata.Graph) any {
	g = g.With(p.Clocks)
	c := &Graph{source: graphdata.Publish(new(graph.Graph), g), data: g, runs: &p.Runs, costs: p.Costs}
	return c.finish()
}
