package compress

import (
	"encoding/binary"
	"slices"

	"github.com/tracecomp/tracecomp/trace"
)

// alphabet gives equal symbols to those nodes of one rank that are the same call.
type alphabet struct {
	symbolOf map[string]int32
	// keys has each symbol's function, and then the kind, communicator and peer of each vertex.
	keys []string
}

// spell appends the symbols of a rank's nodes.
func (a *alphabet) spell(symbols []int32, c *Graph, rank *trace.Rank) []int32 {
	if a.symbolOf == nil {
		a.symbolOf = map[string]int32{}
	}
	g := c.source
	first, end := c.OnRank(rank.Number())
	symbols = slices.Grow(symbols, end-first)
	var key []byte
	for id := first; id < end; id++ {
		name := rank.Function(g.EventIndex(int(c.nodes[id].first))).Name
		key = append(binary.AppendUvarint(key[:0], uint64(len(name))), name...)
		for v := range c.Vertices(id) {
			key = appendVertex(key, g.Kind(v), rank.Comm(g.EventIndex(v)), g.Peer(v))
		}
		symbol, known := a.symbolOf[string(key)]
		if !known {
			symbol = int32(len(a.keys))
			a.keys = append(a.keys, string(key))
			a.symbolOf[a.keys[symbol]] = symbol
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
