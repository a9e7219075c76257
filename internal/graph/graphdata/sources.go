package graphdata

import (
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
)

// waitForSources returns the wait of a collective whose arguments say from whom it takes data.
func (g *Graph) waitForSources(v int, m Membership) causal.Wait {
	r, event := g.Locate(v)
	if r.Function(event).UnevenResults {
		// Each block of the result comes from every member.
		if r.Arguments(event).To.BytesOf(r.Number()) > 0 {
			return g.waitOfMember(m, causal.Sharers)
		}
		return causal.Wait{}
	}
	sources := g.sourcesOf(v)
	others := len(sources)
	if _, hasOwn := slices.BinarySearch(sources, r.Number()); hasOwn {
		others--
	}
	switch others {
	case 0:
		return causal.Wait{}
	case m.Size - 1: // one wait that the members share keeps a dense exchange linear
		return g.waitOfMember(m, causal.Members)
	}
	return causal.ForMembers(^v, len(sources), 1)
}

// sourcesOf returns the ranks from which a collective's member takes a block that is not empty, in ascending order.
func (g *Graph) sourcesOf(v int) []int {
	r, event := g.Locate(v)
	arguments := r.Arguments(event)
	if len(arguments.From) == 0 {
		return nil
	}
	// Calls with the same arguments share them.
	if known, isKnown := g.sources.Load(arguments); isKnown {
		return known.([]int)
	}
	var ranks []int
	for _, p := range arguments.From {
		first, _ := slices.BinarySearch(g.run.Ranks, p.Rank)
		end, _ := slices.BinarySearch(g.run.Ranks, p.Rank+p.More+1)
		if p.Bytes > 0 {
			ranks = append(ranks, g.run.Ranks[first:end]...)
		}
	}
	slices.Sort(ranks)
	ranks = slices.Compact(ranks)
	g.sources.Store(arguments, ranks)
	return ranks
}

// sourceOf returns the call of one of a member's sources. If that is absent, it is the member's own.
func (g *Graph) sourceOf(v, index int) causal.Call {
	rank := g.sourcesOf(v)[index]
	m, _ := g.MembershipOf(v)
	place, found := sort.Find(m.Size, func(i int) int { return rank - g.rankOf(g.MemberAt(m.Index, i)).events.Number() })
	if !found {
		return g.CallOf(v)
	}
	return g.CallOf(g.MemberAt(m.Index, place))
}
