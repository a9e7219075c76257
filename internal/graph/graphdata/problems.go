package graphdata

import "github.com/tracecomp/tracecomp/internal/check/diagnose"

// Problems returns what did not match, and what is missing from the trace. Do not modify the slice.
func (g *Graph) Problems() []diagnose.Problem { return g.problems() }

// Settled reports whether every operation met its other ends, and each receive names its message.
// No later event could then change a match.
func (g *Graph) Settled() bool { return g.settled }

func (g *Graph) diagnose() []diagnose.Problem {
	return diagnose.Explain(diagnose.Facts{
		Trace: g.trace, WorldSize: g.run.WorldSize, Ranks: g.run.Ranks, EdgesListed: g.stated.edges != nil,
		Findings: g.findings, LooseEnds: g.LooseEnds,
	})
}

// LooseEnds yields the sends and receives that have no certain partner, by rank and then in program order.
func (g *Graph) LooseEnds(yield func(diagnose.LooseEnd) bool) {
	for v, link := range g.link {
		if link >= 0 || !g.IsMessageEnd(v) || link != unmatched && link != uncertain && link != abandoned {
			continue
		}
		end := diagnose.LooseEnd{Call: g.callOf(int32(v)), Kind: g.kind[v], Peer: g.Peer(v), Uncertain: link == uncertain, Abandoned: link == abandoned}
		if !yield(end) {
			return
		}
	}
}
