package graph

import (
	"sort"

	"github.com/tracecomp/tracecomp/trace"
)

// linkGiven takes the partners of a graph file's sends and receives from its edges.
func (g *Graph) linkGiven() {
	for i := range g.lanes {
		to := &g.lanes[i]
		before, after := g.leftOut(to)
		for target := to.number - before; target < to.number+int(to.end-to.first)+after; target++ {
			for _, source := range g.given.Sources[g.given.First[target]:g.given.First[target+1]] {
				if !g.trace.Partial() && g.linkPlainly(int(source), target, to) {
					continue
				}
				g.offer(int(source), target, trace.Send)
				g.offer(target, int(source), trace.Recv)
			}
		}
	}
}

// linkPlainly is offer for both ends of the usual message: the first edge of a send and of a receive.
func (g *Graph) linkPlainly(send, receive int, to *lane) bool {
	if g.kind[send] != trace.Send || g.kind[receive] != trace.Recv || g.link[send] != unmatched || g.link[receive] != unmatched {
		return false
	}
	g.link[send], g.peer[send] = int32(receive), int32(to.rank.Number())
	g.link[receive], g.peer[receive] = int32(send), int32(g.laneOf(send).rank.Number())
	if g.sizes != nil {
		g.sizes[receive] = g.sizes[send]
	}
	return true
}

// offer proposes a partner to a vertex, both by their IDs in the whole graph.
// Of several, one on another rank wins, and then the first in the file.
func (g *Graph) offer(whole, other int, as trace.Kind) {
	v, ok := g.selected(whole)
	if !ok || g.kind[v] != as && g.kind[v] != trace.Other {
		return
	}
	partner, stored := g.selected(other)
	var rank int32
	if stored {
		rank = int32(g.laneOf(partner).rank.Number())
	} else {
		partner, rank = outside, int32(g.laneAround(other).rank.Number())
	}
	if old := int(g.link[v]); old != unmatched {
		own := int32(g.laneOf(v).rank.Number())
		if rank == own || g.peer[v] != own && (!stored || old < 0 || g.Number(old) < g.Number(partner)) {
			return
		}
	}
	g.kind[v], g.link[v], g.peer[v] = as, int32(partner), rank
	if as == trace.Recv && stored && g.sizes != nil {
		g.sizes[v] = g.sizes[partner]
	}
}

// laneAround returns the lane of a vertex of the whole graph, selected or not.
func (g *Graph) laneAround(whole int) *lane {
	return &g.lanes[sort.Search(len(g.lanes), func(i int) bool {
		before, _ := g.leftOut(&g.lanes[i])
		return g.lanes[i].number-before > whole
	})-1]
}

// selected undoes whole.
func (g *Graph) selected(whole int) (int, bool) {
	if !g.trace.Partial() {
		return whole, true
	}
	return g.selectedOfPart(whole)
}

func (g *Graph) selectedOfPart(whole int) (int, bool) {
	l := g.laneAround(whole)
	id := int(l.first) + whole - l.number
	return id, id >= int(l.first) && id < int(l.end)
}

func (g *Graph) appendGivenEdges(edges []Edge, l *lane, first, end int) []Edge {
	given, whole := g.given, l.number+first-int(l.first)
	for id := first; id < end; id, whole = id+1, whole+1 {
		if given.Follows[whole] && id > int(l.first) {
			edges = append(edges, Edge{From: id - 1, To: id})
		}
		for _, source := range given.Sources[given.First[whole]:given.First[whole+1]] {
			from, ok := g.selected(int(source))
			switch {
			case !ok:
			case g.kind[id] != trace.Collective || g.kind[from] != trace.Collective:
				edges = append(edges, Edge{From: from, To: id, Kind: MessageEdge, Bytes: g.Bytes(from)})
			case g.options.shape != NoEdges:
				edges = append(edges, Edge{From: from, To: id, Kind: CollectiveEdge})
			}
		}
	}
	return edges
}
