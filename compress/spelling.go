package compress

import (
	"encoding/binary"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/graph/runs"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// alphabet gives equal symbols to those nodes of one rank that are the same call.
type alphabet struct {
	// keys has each symbol's function, and then the kind, communicator and peer of each vertex.
	keys []string
}

// spell appends the symbols of the nodes of the rank with an index.
func (a *alphabet) spell(symbols []int32, g *graphdata.Graph, rank int) []int32 {
	r, symbolOf := g.Trace().Ranks()[rank], map[string]int32{}
	hasComms := store.Of(r).Events.Used(store.FieldComm)
	var key []byte
	// next has the symbol that last followed each. In a loop it saves the look-up.
	var next []int32
	for n := range runs.OnRank(g, rank) {
		name := r.Function(g.Event(n.First)).Name
		key = append(binary.AppendUvarint(key[:0], uint64(len(name))), name...)
		for _, x := range g.Vertices(n.First, n.End()) {
			comm := 0
			if hasComms {
				comm = r.Comm(int(x.Event))
			}
			if n.Has(x) {
				key = appendVertex(key, x.Kind, comm, int(x.Peer))
			}
		}
		last := len(symbols) - 1
		if last >= 0 && a.keys[next[symbols[last]]] == string(key) {
			symbols = append(symbols, next[symbols[last]])
			continue
		}
		symbol, known := symbolOf[string(key)]
		if !known {
			symbol = int32(len(a.keys))
			a.keys, next = append(a.keys, string(key)), append(next, symbol)
			symbolOf[a.keys[symbol]] = symbol
		}
		if last >= 0 {
			next[symbols[last]] = symbol
		}
		symbols = append(symbols, symbol)
	}
	return symbols
}

func appendVertex(key []byte, kind trace.Kind, comm, peer int) []byte {
	key = binary.AppendUvarint(append(key, byte(kind)), uint64(comm))
	return binary.AppendUvarint(key, uint64(peer-trace.NoPeer))
}

// respell appends a symbol's key, with what change makes of each communicator and peer.
func (a *alphabet) respell(out []byte, symbol int32, change func(comm, peer int) (int, int)) []byte {
	key := []byte(a.keys[symbol])
	number := func() int {
		n, size := binary.Uvarint(key)
		key = key[size:]
		return int(n)
	}
	length := number()
	out, key = append(binary.AppendUvarint(out, uint64(length)), key[:length]...), key[length:]
	for len(key) > 0 {
		kind := trace.Kind(number())
		comm := number()
		comm, peer := change(comm, number()+trace.NoPeer)
		out = appendVertex(out, kind, comm, peer)
	}
	return append(out, byte(trace.Auto))
}
