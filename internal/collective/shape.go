// Package collective divides a recorded collective into the messages of package mpi's algorithms.
package collective

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// Shape is all that the messages of a collective depend on. Its lists are in the communicator's order.
type Shape struct {
	Function *trace.Function
	*Order
	Root int
	// Places has each member's place in the graph's collective.
	Places []int
	// Key is equal for equal shapes.
	Key     []byte
	members []member
}

type member struct {
	bytes int64
	to    trace.Partners
}

// Order is the members of a communicator.
type Order struct {
	// Ranks are indexes into those of the trace. Position has the reverse, by world rank.
	Ranks    []int32
	Position map[int]int
	isWhole  bool // it has one group, and every member left events
}

// Reader reads the shapes of a graph's collectives.
type Reader struct {
	graph  *graphdata.Graph
	orders map[int]*Order // by communicator
	shape  Shape
}

// NewReader returns one, which is not safe for concurrent use.
func NewReader(g *graphdata.Graph) *Reader { return &Reader{graph: g, orders: map[int]*Order{}} }

func (r *Reader) orderOf(comm int) *Order {
	if known := r.orders[comm]; known != nil {
		return known
	}
	t := r.graph.Trace()
	o := &Order{Position: map[int]int{}, isWhole: len(t.Comms()[comm].Remote) == 0}
	r.orders[comm] = o
	if comm == 0 && t.WorldSize() != len(t.Ranks()) {
		o.isWhole = false
		return o
	}
	for position, number := range t.Members(comm) {
		rank, hasEvents := r.graph.RankIndex(number)
		o.Ranks, o.Position[number], o.isWhole = append(o.Ranks, int32(rank)), position, o.isWhole && hasEvents
	}
	return o
}

// Read returns the shape of the collective with an index and a size, which is valid until the next call.
// It returns nil on an intercommunicator, or if the trace lacks a member.
func (r *Reader) Read(index, size int) *Shape {
	ranks, first := r.graph.Trace().Ranks(), r.graph.Member(index, 0)
	events := ranks[first.Rank]
	comm, f := events.Comm(first.Event), events.Operation(first.Event)
	s, order := &r.shape, r.orderOf(comm)
	if !order.isWhole || len(order.Ranks) != size {
		return nil
	}
	s.Function, s.Order, s.Root = f, order, order.Position[events.Peer(first.Event)]
	s.Places, s.members = slices.Grow(s.Places[:0], size)[:size], slices.Grow(s.members[:0], size)[:size]
	hasBlocks := !f.HasEqualShares() || f.UnevenResults
	for place := range size {
		call := r.graph.Member(index, place)
		own, position := ranks[call.Rank], call.Rank
		if comm != 0 {
			var isMember bool
			if position, isMember = order.Position[own.Number()]; !isMember {
				return nil
			}
		}
		s.Places[position], s.members[position] = place, member{bytes: max(own.Bytes(call.Event), 0)}
		if hasBlocks {
			s.members[position].to = own.Arguments(call.Event).To
		}
	}
	s.Key = append(s.Key[:0], f.Name...)
	s.addToKey(int64(comm), int64(s.Root))
	for _, m := range s.members {
		s.addToKey(m.bytes, int64(len(m.to)))
		for _, block := range m.to {
			s.addToKey(block.Bytes, int64(block.Rank), int64(block.More))
		}
	}
	return s
}

func (s *Shape) addToKey(values ...int64) {
	for _, v := range values {
		s.Key = binary.AppendVarint(s.Key, v)
	}
}

// BlockingForm returns the name of the collective whose algorithms a function has, such as MPI_Reduce for MPI_Ireduce.
func BlockingForm(f *trace.Function) string {
	name := strings.TrimSuffix(f.Name, "_block")
	if f.NonBlocking {
		return trace.Lookup(strings.TrimPrefix(name, "MPI_I")).Name
	}
	return name
}
