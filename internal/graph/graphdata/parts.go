package graphdata

import (
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// Parts is the graph of a trace as plain data, from which another process that has the trace can make it again.
type Parts struct {
	Options                              Options
	Counts                               []int // by rank: how many vertices it has
	Vertices                             *spool.Column[Vertex]
	Marks                                *spool.Column[marks]
	Sizes                                *spool.Column[int64]
	Cuts                                 [][]int32
	HasLooseEnds, HasHugeSizes, Complete bool
	SideEdges                            map[int][]Edge

	Groups       *spool.Column[group]
	Members      *spool.Column[int]
	Places       *spool.Column[int32]
	FirstGroup   []map[int32]int
	FirstOnWorld []int
}

// Parts returns those of the graph of a trace.
func (g *Graph) Parts() Parts {
	all := g.collectives
	p := Parts{
		Options: g.options, Vertices: g.vertices, Marks: g.marks, Sizes: g.sizes, Cuts: g.cuts, SideEdges: g.sideEdges,
		HasLooseEnds: g.hasLooseEnds, HasHugeSizes: g.hasHugeSizes, Complete: g.Complete(),
		Groups: all.list, Members: all.members, Places: all.places, FirstGroup: all.firstGroup, FirstOnWorld: all.firstOnWorld,
	}
	for _, r := range g.ranks {
		p.Counts = append(p.Counts, r.end-r.first)
	}
	return p
}

// Join returns the graph. It lacks the Problems.
func (p *Parts) Join(t *trace.Trace) *Graph {
	c := columns{
		trace: t, options: p.Options, run: runOf(t), renumbered: t.Partial(),
		vertices: p.Vertices, marks: p.Marks, sizes: p.Sizes, hasHugeSizes: p.HasHugeSizes, cuts: p.Cuts, sideEdges: p.SideEdges, hasLooseEnds: p.HasLooseEnds,
		collectives: &groups{list: p.Groups, members: p.Members, places: p.Places, firstGroup: p.FirstGroup, firstOnWorld: p.FirstOnWorld},
	}
	for i, r := range t.Ranks() {
		c.ranks = append(c.ranks, newRankVertices(r, p.Counts[i], p.Options.AllEvents))
	}
	c.numberVertices()
	g := seal(c)
	g.complete = func() bool { return p.Complete }
	return g
}

// Clocks is the logical times of a graph, for another process.
type Clocks struct{ Times *spool.Column[int] }

// Clocks returns the graph's logical times.
func (g *Graph) Clocks() Clocks { return Clocks{g.logicalTimes()} }

// With returns the same graph with logical times that were worked out elsewhere.
func (g *Graph) With(c Clocks) *Graph {
	timed := seal(g.columns)
	timed.complete, timed.logicalTimes = g.complete, func() *spool.Column[int] { return c.Times }
	return timed
}
