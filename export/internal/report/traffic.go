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

// trafficOf returns the pairs of each kind of traffic that the run has. The kinds are named as sets of calls are in the address.
func trafficOf(s *analyze.Stats) []map[string]any {
	all := []map[string]any{
		pairColumns("pair", s.Pairs), pairColumns("access", s.OneSidedPairs),
		pairColumns("neighbours", s.NeighborPairs), pairColumns("alltoallv", s.AlltoallvPairs),
	}
	return slices.DeleteFunc(all, func(columns map[string]any) bool { return columns == nil })
}

func pairColumns(kind string, pairs []analyze.Pair) map[string]any {
	if len(pairs) == 0 {
		return nil
	}
	omitted := max(0, len(pairs)-mostPairs)
	if omitted > 0 {
		pairs = heaviest(pairs, mostPairs)
	}
	return map[string]any{
		"kind":     kind,
		"source":   column(pairs, func(p *analyze.Pair) int { return p.Source }),
		"distance": column(pairs, func(p *analyze.Pair) int { return p.Dest - p.Source }),
		"messages": column(pairs, func(p *analyze.Pair) int { return p.Messages }),
		"bytes":    column(pairs, func(p *analyze.Pair) int64 { return p.Bytes }),
		"omitted":  omitted,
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
