package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/trace"
)

// mostPairs is as many as 1,024 ranks can have.
const mostPairs = 1 << 20

// heaviest returns up to n pairs, those with most bytes and then messages first.
func heaviest(pairs []analyze.Pair, n int) []analyze.Pair {
	pairs = slices.Clone(pairs)
	slices.SortStableFunc(pairs, func(a, b analyze.Pair) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Messages, a.Messages))
	})
	return pairs[:min(n, len(pairs))]
}

// pairs is one kind of traffic, in columns. The kinds are named as sets of calls are in the address.
type pairs struct {
	Kind   string `json:"kind"`
	Source []int  `json:"source"`
	// Distance is the destination less the source.
	Distance []int   `json:"distance"`
	Messages []int   `json:"messages"`
	Bytes    []int64 `json:"bytes"`
	// Omitted counts the lightest pairs, for which there is no room.
	Omitted int `json:"omitted"`
}

// trafficOf returns the kinds of traffic that the run has.
func trafficOf(s *analyze.Stats) []pairs {
	all := []pairs{pairsOf("pair", s.Pairs), pairsOf("access", s.OneSidedPairs), pairsOf("neighbours", s.NeighborPairs), pairsOf("alltoallv", s.AlltoallvPairs)}
	return slices.DeleteFunc(all, func(p pairs) bool { return len(p.Source) == 0 })
}

func pairsOf(kind string, list []analyze.Pair) pairs {
	omitted := max(0, len(list)-mostPairs)
	if omitted > 0 {
		list = heaviest(list, mostPairs)
	}
	return pairs{
		Kind: kind, Omitted: omitted,
		Source:   column(list, func(p *analyze.Pair) int { return p.Source }),
		Distance: column(list, func(p *analyze.Pair) int { return p.Dest - p.Source }),
		Messages: column(list, func(p *analyze.Pair) int { return p.Messages }),
		Bytes:    column(list, func(p *analyze.Pair) int64 { return p.Bytes }),
	}
}

func trafficKind(f *trace.Function) string {
	switch {
	case f.Class == trace.ClassOneSided && (f.Reads || f.Writes):
		return "access"
	case strings.Contains(strings.ToLower(f.Name), "neighbor_"):
		return "neighbours"
	case f.Flow == trace.FlowSparse:
		return "alltoallv"
	case f.Class == trace.ClassStart:
		return "persistent"
	}
	return ""
}
