package table

import (
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/text/decimal"
	"github.com/tracecomp/tracecomp/internal/text/words"
	"github.com/tracecomp/tracecomp/trace"
)

const (
	longestName = 48
	mostPeers   = 8
)

// appendLabel appends a label such as "Isend ×6 → 1,7,2". It names each peer once, and at most mostPeers of them.
func appendLabel[P comparable](text []byte, function string, kind trace.Kind, count int, peers []P, spell func([]byte, P) []byte) []byte {
	text = append(text, words.Shorten(strings.TrimPrefix(function, "MPI_"), longestName)...)
	if count > 1 {
		text = decimal.AppendInt(append(text, " ×"...), int64(count))
	}
	separator := " with "
	switch kind {
	case trace.Send:
		separator = " → "
	case trace.Recv, trace.Post:
		separator = " ← "
	case trace.Collective:
		separator = " root "
	default:
	}
	var shown [mostPeers]P
	n := 0
	for _, peer := range peers {
		if slices.Contains(shown[:n], peer) {
			continue
		}
		text = append(text, separator...)
		if n == mostPeers {
			return append(text, "…"...)
		}
		text, separator, shown[n] = spell(text, peer), ",", peer
		n++
	}
	return text
}
