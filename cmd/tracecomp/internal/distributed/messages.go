package distributed

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
)

// messages is those between this process and others.
type messages struct {
	outward routes
	// sent and received have, by process and in the order of the sends, this process's vertex of each message.
	// A receive is negative where the send met none.
	sent, received [][]int32
	// remoteReceive has, for each send to another process, the vertex there that it met.
	remoteReceive []int32
}

// matchMessages hands each send to the process of its destination, and learns what it met there.
func (p *process) matchMessages(ctx context.Context) error {
	arrivals := p.exchangeSends()
	if err := p.partition.Match(ctx, arrivals); err != nil {
		return err
	}
	p.received = make([][]int32, p.processes)
	for from, batch := range arrivals {
		p.received[from] = each(batch, func(s *graphdata.RemoteSend) int32 { return s.Met })
	}
	p.remoteReceive = make([]int32, p.partition.Len())
	for to, batch := range exchange(newRoutes(p, p.received), p.received) {
		for i, met := range batch {
			p.partition.Settle(p.sent[to][i], met)
			p.remoteReceive[p.sent[to][i]] = met
		}
	}
	return nil
}

// exchangeSends returns the sends that each process has for this one.
func (p *process) exchangeSends() [][]graphdata.RemoteSend {
	// Counting first keeps the batches from growing to twice their size.
	counts := make([]int, p.processes)
	for s := range p.partition.RemoteSends() {
		if to := p.owner(int(s.Dest)); to >= 0 {
			counts[to]++
		}
	}
	outgoing := make([][]graphdata.RemoteSend, p.processes)
	for to := range outgoing {
		outgoing[to] = slices.Grow(outgoing[to], counts[to])
	}
	for s := range p.partition.RemoteSends() {
		if to := p.owner(int(s.Dest)); to >= 0 {
			s.Comm = p.indexOf[s.Comm]
			outgoing[to] = append(outgoing[to], s)
		}
	}
	p.sent = make([][]int32, p.processes)
	for to, batch := range outgoing {
		p.sent[to] = each(batch, func(s *graphdata.RemoteSend) int32 { return s.Vertex })
	}
	p.outward = newRoutes(p, outgoing)
	arrivals := exchange(p.outward, outgoing)
	for _, batch := range arrivals {
		for i := range batch {
			batch[i].Comm = p.localOf[batch[i].Comm]
		}
	}
	return arrivals
}

func each[T, V any](items []T, of func(*T) V) []V {
	values := make([]V, len(items))
	for i := range items {
		values[i] = of(&items[i])
	}
	return values
}

// messageEdges tells each receive from another process which node sent its message.
func (p *process) messageEdges() []graphdata.RemoteEdge {
	nodes, arrivals := make([][]int32, p.processes), 0
	for other, sends := range p.sent {
		nodes[other] = each(sends, func(v *int32) int32 { return int32(p.condensed.NodeOf(int(*v))) })
		arrivals += len(p.received[other])
	}
	edges := make([]graphdata.RemoteEdge, 0, arrivals)
	for from, batch := range exchange(p.outward, nodes) {
		for i, node := range batch {
			if receive := p.received[from][i]; receive >= 0 {
				edges = append(edges, p.remoteEdge(from, node, p.index, receive))
			}
		}
	}
	p.sent, p.received = nil, nil
	return edges
}

// remoteEdge returns the edge from a node of one process to a vertex of another.
func (p *process) remoteEdge(from int, node int32, to int, vertex int32) graphdata.RemoteEdge {
	return graphdata.RemoteEdge{FromNode: p.firstNodes[from] + int(node) - p.firstNodes[to], To: vertex}
}
