package distributed

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/share"
	"github.com/tracecomp/tracecomp/trace"
)

// messages is those between this process and others. Its slices are by process.
type messages struct {
	outward routes
	sent    [][]int32      // the vertices that were handed over
	arrived [][]share.Send // by destination, and then in the order of their vertices
	// farEnd has, by vertex, the receive in its own share that a send met, or a receive's place among the arrivals; or else -1.
	farEnd []int32
}

func (p *process) Trade(sends iter.Seq[share.Send]) {
	counts, outgoing := make([]int, p.Processes), make([][]share.Send, p.Processes)
	for s := range sends {
		if to := p.owner(int(s.Dest)); to >= 0 {
			counts[to]++
		}
	}
	for s := range sends {
		if to := p.owner(int(s.Dest)); to >= 0 {
			s.Comm = p.indexOf[s.Comm]
			outgoing[to] = append(slices.Grow(outgoing[to], counts[to]-len(outgoing[to])), s)
		}
	}
	p.sent = make([][]int32, p.Processes)
	for to, batch := range outgoing {
		slices.SortFunc(batch, func(a, b share.Send) int { return int(cmp.Or(a.Dest-b.Dest, a.Origin-b.Origin)) })
		p.sent[to] = each(batch, func(s *share.Send) int32 { return s.Origin })
	}
	p.outward = newRoutes(p, outgoing)
	p.arrived = exchange(p.outward, outgoing)
	for _, batch := range p.arrived {
		for i := range batch {
			batch[i].Comm = p.localOf[batch[i].Comm]
		}
	}
}

func each[T any](items []T, of func(*T) int32) []int32 {
	values := make([]int32, len(items))
	for i := range items {
		values[i] = of(&items[i])
	}
	return values
}

func (p *process) Arrivals(rank int, lower bool) iter.Seq[*share.Send] {
	batches := p.arrived[p.Process:]
	if lower {
		batches = p.arrived[:p.Process]
	}
	return func(yield func(*share.Send) bool) {
		for _, batch := range batches {
			for i := sort.Search(len(batch), func(i int) bool { return int(batch[i].Dest) >= rank }); i < len(batch) && int(batch[i].Dest) == rank; i++ {
				if !yield(&batch[i]) {
					return
				}
			}
		}
	}
}

func (p *process) Answer(vertices int, settle func(vertex, with int32)) {
	p.farEnd = slices.Repeat([]int32{-1}, vertices)
	answers := make([][]int32, p.Processes)
	for from, batch := range p.arrived {
		answers[from] = each(batch, func(s *share.Send) int32 { return s.With })
		for i, with := range answers[from] {
			if with >= 0 {
				p.farEnd[with] = int32(i)
			}
		}
	}
	for to, batch := range exchange(newRoutes(p, answers), answers) {
		for i, with := range batch {
			settle(p.sent[to][i], with)
			p.farEnd[p.sent[to][i]] = max(with, -1)
		}
	}
}

// tellNodes gives each arrival the node that sent it.
func (p *process) tellNodes() {
	nodes := make([][]int32, p.Processes)
	for to, vertices := range p.sent {
		nodes[to] = each(vertices, func(v *int32) int32 { return int32(p.condensed.NodeOf(int(*v))) })
	}
	p.sent = nil
	for from, batch := range exchange(p.outward, nodes) {
		for i, node := range batch {
			p.arrived[from][i].Origin = node
		}
	}
}

// arrivalOf returns what a vertex received from another process, or nil, and that process.
func (p *process) arrivalOf(vertex int) (*share.Send, int) {
	if p.graph.Kind(vertex) != trace.Recv || p.farEnd[vertex] < 0 {
		return nil, 0
	}
	from := p.owner(p.graph.Peer(vertex))
	return &p.arrived[from][p.farEnd[vertex]], from
}

func (p *process) SentBytes(receive int) (int64, bool) {
	if s, _ := p.arrivalOf(receive); s != nil {
		return s.Bytes, true
	}
	return 0, false
}

func (p *process) Sender(receive int) (int, bool) {
	if s, from := p.arrivalOf(receive); s != nil {
		return p.firstNodes[from] + int(s.Origin) - p.FirstNode, true
	}
	return 0, false
}
