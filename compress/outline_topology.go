package compress

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/topology"
	"github.com/tracecomp/tracecomp/trace"
)

// Topology is how the ranks are arranged, as their traffic shows it.
type Topology struct {
	// Kind is "grid", "star", "tree", "all_to_all" or "irregular". A ring is a periodic grid of one dimension.
	Kind string `json:"kind"`
	// Dims are a grid's extents in x, y, z and w. The x coordinate changes fastest with the rank.
	Dims []int `json:"dims,omitempty"`
	// Periodic means that a grid joins its ends in every dimension that is longer than 2, and has one.
	Periodic bool `json:"periodic"`
}

// String returns words such as "3×3×3 periodic grid".
func (t Topology) String() string {
	if len(t.Dims) == 0 {
		return strings.ReplaceAll(t.Kind, "_", "-")
	}
	if len(t.Dims) == 1 && t.Periodic {
		return "ring"
	}
	if len(t.Dims) == 1 {
		return "line"
	}
	extents := strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Dims), "[]"), " ", "×")
	if t.Periodic {
		return extents + " periodic grid"
	}
	return extents + " grid"
}

func topologyOf(s topology.Shape) Topology {
	return Topology{Kind: string(s.Kind), Dims: slices.Clone(s.Dims), Periodic: s.Periodic()}
}

// rankTraffic is what one rank sent.
type rankTraffic struct {
	links []topology.Link
	// The bytes of its messages, and those that it gave to collectives with sizes for each member.
	sent, exchanged int64
	// The calls of collectives in which every member hears from all, and of those with a root.
	rootless, rooted int
	// untargeted counts the one-sided calls whose target the trace lacks.
	untargeted int
}

// addTraffic adds a run, or a segment, to the traffic of each rank.
func addTraffic(ctx context.Context, g *graph.Graph, each []rankTraffic) error {
	ranks := g.Trace().Ranks()
	oneSided := slices.ContainsFunc(g.Trace().Functions(), func(f trace.Function) bool { return f.Class == trace.ClassOneSided })
	return pool.EachWith(ctx, len(ranks), func(slots *[]int32, i int) error {
		if *slots == nil {
			*slots = make([]int32, 2*g.WorldSize())
		}
		each[i].add(g, ranks[i], *slots, oneSided)
		return nil
	})
}

// shapeOf also returns the rank in the middle, if the messages form a star, or else trace.NoPeer.
func shapeOf(t *trace.Trace, each []rankTraffic) (shape topology.Shape, centre int) {
	ranks := t.Ranks()
	traffic, all := topology.Traffic{Ranks: t.WorldSize()}, rankTraffic{}
	for i, own := range each {
		traffic.Links = append(traffic.Links, own.links...)
		if ranks[i].Len() > 0 {
			traffic.Seen = append(traffic.Seen, ranks[i].Number())
		}
		all.sent += own.sent
		all.exchanged += own.exchanged
		all.rootless += own.rootless
		all.rooted += own.rooted
		all.untargeted += own.untargeted
	}
	messages := 0
	for _, link := range traffic.Links {
		messages += link.Messages
	}
	shape = topology.Infer(traffic)
	switch silent := len(traffic.Links) == 0; {
	case all.untargeted > messages:
		shape = topology.Shape{Kind: topology.Irregular, Ranks: shape.Ranks}
	case all.exchanged > 2*all.sent, silent && all.rootless > 0:
		shape = topology.Shape{Kind: topology.AllToAll, Ranks: shape.Ranks}
	case silent && all.rooted > 0:
		shape.Kind = topology.Star
	case shape.Kind == topology.Star:
		return shape, shape.Centre
	}
	return shape, trace.NoPeer
}

// add uses slots, which is all zero before and after, to find the link to or from each rank.
func (t *rankTraffic) add(g *graph.Graph, r *trace.Rank, slots []int32, oneSided bool) {
	add := func(slot, source, dest int, bytes int64) {
		if slots[slot] == 0 {
			t.links = append(t.links, topology.Link{Source: source, Dest: dest})
			slots[slot] = int32(len(t.links))
		}
		link := &t.links[slots[slot]-1]
		link.Messages++
		link.Bytes += bytes
	}
	world, rank, partial := g.WorldSize(), r.Number(), !g.Complete()
	for i, link := range t.links {
		if link.Source == rank {
			slots[link.Dest] = int32(i + 1)
		} else {
			slots[world+link.Source] = int32(i + 1)
		}
	}
	send := func(peer int, bytes int64) {
		if peer >= 0 && peer < world && peer != rank {
			add(peer, rank, peer, bytes)
			t.sent += bytes
		}
	}
	first, end := g.OnRank(rank)
	for v := first; v < end; v++ {
		kind, peer := g.Kind(v), g.Peer(v)
		switch {
		case kind == trace.Collective:
			t.addCollective(r.Function(g.EventIndex(v)), g.Bytes(v))
			for _, to := range r.Arguments(g.EventIndex(v)).To {
				send(to.Rank, to.Bytes)
			}
		case peer < 0 || peer >= world || peer == rank:
		case kind == trace.Send:
			send(peer, g.Bytes(v))
		case kind == trace.Recv && partial && !hasEvents(g.Trace().Rank(peer)):
			add(world+peer, peer, rank, g.Bytes(v))
		}
	}
	for i := 0; oneSided && i < r.Len(); i++ {
		if r.Function(i).Class != trace.ClassOneSided {
			continue
		}
		send(r.Peer(i), r.Bytes(i))
		if r.Peer(i) == trace.NoPeer {
			t.untargeted++
		}
	}
	for _, link := range t.links {
		slots[link.Dest], slots[world+link.Source] = 0, 0
	}
}

func hasEvents(r *trace.Rank) bool { return r != nil && r.Len() > 0 }

func (t *rankTraffic) addCollective(f *trace.Function, bytes int64) {
	neighbourly := f.Flow == trace.FlowSparse && strings.Contains(f.Name, "eighbor")
	switch {
	case neighbourly, f.Flow == trace.FlowBarrier:
	case f.Rooted():
		t.rooted++
	default:
		t.rootless++
		if strings.Contains(f.Name, "lltoall") {
			t.exchanged += bytes
		}
	}
}
