package compress

import (
	"encoding/binary"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/runs"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// alphabet gives equal symbols to those nodes of one rank that are the same call.
type alphabet struct {
	// keys has the number of each symbol's function, and then the kind, communicator and peer of each vertex.
	keys     []string
	symbolOf map[string]int32
	// next has the symbol that last followed each. In a loop it saves the look-up.
	next []int32
	last int32
	// nodes counts those that are spelled, and vertices likewise.
	nodes, vertices int
}

// spell appends the symbols of the nodes that begin in a piece.
func (a *alphabet) spell(symbols []int32, p engine.Piece) []int32 {
	g, r := p.Graph, p.Events
	first, end := g.OnRank(r.Number())
	hasComms := store.Of(r).Events.Used(store.FieldComm)
	var room column.Run
	var functions []int64 // those of the events from offset on
	offset, key := 0, make([]byte, 0, 256)
	for n := range runs.Among(g, first+a.vertices, end) {
		if n.First >= p.EndVertex {
			break
		}
		key = key[:0]
		for v := n.First; v < n.End(); v++ {
			x, comm := g.At(v), 0
			if event := int(x.Event); v == n.First {
				if event >= offset+len(functions) {
					offset, functions = event, store.Of(r).Events.Read(store.FieldFunction, event, r.Len(), &room)
				}
				key = binary.AppendUvarint(key, uint64(functions[event-offset]))
			}
			if hasComms {
				comm = r.Comm(int(x.Event))
			}
			if n.Has(x) {
				key = appendVertex(key, x.Kind, comm, int(x.Peer))
			}
		}
		if a.nodes > 0 && a.keys[a.next[a.last]] == string(key) {
			a.last = a.next[a.last]
		} else {
			a.find(key)
		}
		symbols, a.nodes, a.vertices = append(symbols, a.last), a.nodes+1, n.End()-first
	}
	return symbols
}

// find makes the symbol of a key the last.
func (a *alphabet) find(key []byte) {
	symbol, known := a.symbolOf[string(key)]
	if !known {
		if a.symbolOf == nil {
			a.symbolOf = map[string]int32{}
		}
		symbol = int32(len(a.keys))
		a.keys, a.next = append(a.keys, string(key)), append(a.next, symbol)
		a.symbolOf[a.keys[symbol]] = symbol
	}
	a.next[a.last], a.last = symbol, symbol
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
	out = binary.AppendUvarint(out, uint64(number()))
	for len(key) > 0 {
		kind := trace.Kind(number())
		comm := number()
		comm, peer := change(comm, number()+trace.NoPeer)
		out = appendVertex(out, kind, comm, peer)
	}
	return append(out, byte(trace.Auto))
}
