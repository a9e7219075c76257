package report

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/analyze"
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

func pairColumns(pairs []analyze.Pair) map[string]any {
	omitted := max(0, len(pairs)-mostPairs)
	if omitted > 0 {
		pairs = heaviest(pairs, mostPairs)
	}
	return map[string]any{
		"source":   column(pairs, func(p *analyze.Pair) int { return p.Source }),
		"distance": column(pairs, func(p *analyze.Pair) int { return p.Dest - p.Source }),
		"messages": column(pairs, func(p *analyze.Pair) int { return p.Messages }),
		"bytes":    column(pairs, func(p *analyze.Pair) int64 { return p.Bytes }),
		"omitted":  omitted,
	}
}
