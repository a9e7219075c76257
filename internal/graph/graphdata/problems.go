package graphdata

import "github.com/tracecomp/tracecomp/internal/check/diagnose"

// Problems returns what did not match, and what is missing from the trace. Do not modify the slice.
func (g *Graph) Problems() []diagnose.Problem { return g.problems() }

func (g *Graph) diagnose() []diagnose.Problem {
	return diagnose.Explain(diagnose.Facts{
		Trace: g.trace, WorldSize: g.run.WorldSize, Ranks: g.run.Ranks, EdgesListed: g.file != nil,
		Findings: g.findings, LooseEnds: g.LooseEnds,
	})
}

// LooseEnds yields the sends and receives that have no certain partner, by rank and then in program order.
func (g *Graph) LooseEnds(yield func(diagnose.LooseEnd) bool) {
	if !g.hasLooseEnds {
		return
	}
	for v, x := range g.Vertices(0, g.Len()) {
		if !x.isLoose() {
			continue
		}
		end := diagnose.LooseEnd{Call: g.callOf(v), Kind: x.Kind, Peer: int(x.Peer), Uncertain: x.link() == uncertain, Abandoned: x.link() == abandoned}
		if !yield(end) {
			return
		}
	}
}
