package analyze

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/align"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// A token is what a comparison sees of a vertex: a hash of its function, its peer, and two flags.
// A collective's token is also a synchronisation point for the alignment.
const (
	traceOnlyFlag = 1 << iota // a graph file would not know the peer
	sendFlag
	peerShift     = iota
	functionShift = 27
)

// tokenizer turns the vertices of one run into tokens.
type tokenizer struct {
	graph  *graph.Graph
	hashes map[*trace.Function]uint64
}

// appendTokens appends those of a rank's vertices.
func (t *tokenizer) appendTokens(tokens []uint64, g *graph.Graph, rank int) []uint64 {
	if t.graph != g {
		t.graph, t.hashes = g, map[*trace.Function]uint64{}
	}
	first, end := g.OnRank(rank)
	tokens = slices.Grow(tokens, end-first)
	var last *trace.Function
	var hash uint64
	for v := first; v < end; v++ {
		r, event := g.Locate(v)
		if f := r.Function(event); f != last {
			last, hash = f, t.hash(f)
		}
		token := hash<<functionShift | uint64(g.Peer(v)-trace.NoPeer)<<peerShift
		if g.Kind(v) == trace.Send {
			token |= sendFlag
		}
		if g.Kind(v) == trace.Collective {
			token |= align.SyncPoint
		}
		if !graphdata.Of(g).HasKnownEnd(v) || g.Peer(v) < 0 {
			token |= traceOnlyFlag
		}
		tokens = append(tokens, token)
	}
	return tokens
}

func (t *tokenizer) hash(f *trace.Function) uint64 {
	hash, known := t.hashes[f]
	if !known {
		sum := sha256.Sum256([]byte(f.Name))
		hash = binary.LittleEndian.Uint64(sum[:]) >> (functionShift + 1)
		t.hashes[f] = hash
	}
	return hash
}

// level makes tokens comparable. Against a graph file, it drops what that cannot hold: roots, and the peers of unmatched messages.
func level(tokens []uint64, withGraph bool) {
	for i, token := range tokens {
		if withGraph && token&traceOnlyFlag != 0 {
			token = token >> functionShift << functionShift
		}
		tokens[i] = token &^ traceOnlyFlag
	}
}

// ranksOfEither returns the ranks that are in any of the lists, in order.
func ranksOfEither(lists ...[]int) []int {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

func rankNumbers(t *trace.Trace) []int {
	numbers := make([]int, len(t.Ranks()))
	for i, r := range t.Ranks() {
		numbers[i] = r.Number()
	}
	return numbers
}
