package compress

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/outline/topology"
	"github.com/tracecomp/tracecomp/internal/partition"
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
	Links []topology.Link
	// The bytes of its messages, and those that it gave to collectives with sizes for each member.
	Sent, Exchanged int64
	// The calls of collectives in which every member hears from all, and of those with a root.
	Rootless, Rooted int
	// Untargeted counts the one-sided calls whose target the trace lacks.
	Untargeted int
}

// addTraffic adds a run, or a segment, to the traffic of each rank.
func addTraffic(ctx context.Context, g *graph.Graph, each []rankTraffic) error {
	ranks, seen := g.Trace().Ranks(), ranksWithEvents(g.Trace(), teamOf(g))
	oneSided := slices.ContainsFunc(g.Trace().Functions(), func(f trace.Function) bool { return f.Class == trace.ClassOneSided })
	return pool.EachWith(ctx, len(ranks), func(slots *[]int32, i int) error {
		if *slots == nil {
			*slots = make([]int32, 2*g.WorldSize())
		}
		each[i].add(g, ranks[i], seen, *slots, oneSided)
		return nil
	})
}

// shapeOf also returns the rank in the middle, if the messages form a star, or else trace.NoPeer.
// It takes the run, and the graph of the run or of a segment.
func shapeOf(t *trace.Trace, g *graph.Graph, each []rankTraffic) (shape topology.Shape, centre int) {
	traffic, all := topology.Traffic{Ranks: g.WorldSize(), Seen: ranksWithEvents(t, teamOf(g))}, rankTraffic{}
	for _, own := range slices.Concat(partition.Gather(teamOf(g), each)...) {
		traffic.Links = append(traffic.Links, own.Links...)
		all.Sent += own.Sent
		all.Exchanged += own.Exchanged
		all.Rootless += own.Rootless
		all.Rooted += own.Rooted
		all.Untargeted += own.Untargeted
	}
	messages := 0
	for _, link := range traffic.Links {
		messages += link.Messages
	}
	shape = topology.Infer(traffic)
	switch silent := len(traffic.Links) == 0; {
	case all.Untargeted > messages:
		shape = topology.Shape{Kind: topology.Irregular, Ranks: shape.Ranks}
	case all.Exchanged > 2*all.Sent, silent && all.Rootless > 0:
		shape = topology.Shape{Kind: topology.AllToAll, Ranks: shape.Ranks}
	case silent && all.Rooted > 0:
		shape.Kind = topology.Star
	case shape.Kind == topology.Star:
		return shape, shape.Centre
	}
	return shape, trace.NoPeer
}

// add uses slots, which is all zero before and after, to find the link to or from each rank.
// Seen is the result of ranksWithEvents.
func (t *rankTraffic) add(g *graph.Graph, r *trace.Rank, seen []int, slots []int32, oneSided bool) {
	add := func(slot, source, dest int, bytes int64) {
		if slots[slot] == 0 {
			t.Links = append(t.Links, topology.Link{Source: source, Dest: dest})
			slots[slot] = int32(len(t.Links))
		}
		link := &t.Links[slots[slot]-1]
		link.Messages++
		link.Bytes += bytes
	}
	world, rank, partial := g.WorldSize(), r.Number(), !g.Complete()
	for i, link := range t.Links {
		if link.Source == rank {
			slots[link.Dest] = int32(i + 1)
		} else {
			slots[world+link.Source] = int32(i + 1)
		}
	}
	send := func(peer int, bytes int64) {
		if peer >= 0 && peer < world && peer != rank {
			add(peer, rank, peer, bytes)
			t.Sent += bytes
		}
	}
	hasEvents := func(peer int) bool {
		_, found := slices.BinarySearch(seen, peer)
		return found
	}
	first, end := g.OnRank(rank)
	for v := first; v < end; v++ {
		kind, peer := g.Kind(v), g.Peer(v)
		switch {
		case kind == trace.Collective:
			t.addCollective(r.Function(g.EventIndex(v)), g.Bytes(v))
			neighbours, _ := r.Neighbors(g.EventIndex(v))
			for to := range neighbours.All(world) {
				send(to.Rank, to.Bytes)
			}
		case peer < 0 || peer >= world || peer == rank:
		case kind == trace.Send:
			send(peer, g.Bytes(v))
		case kind == trace.Recv && partial && !hasEvents(peer):
			add(world+peer, peer, rank, g.Bytes(v))
		}
	}
	for i := 0; oneSided && i < r.Len(); i++ {
		if r.Function(i).Class != trace.ClassOneSided {
			continue
		}
		send(r.Peer(i), r.Bytes(i))
		if r.Peer(i) == trace.NoPeer {
			t.Untargeted++
		}
	}
	for _, link := range t.Links {
		slots[link.Dest], slots[world+link.Source] = 0, 0
	}
}

// ranksWithEvents returns their numbers in order, from all partitions.
func ranksWithEvents(t *trace.Trace, team *partition.Team) []int {
	var own []int
	for _, r := range t.Ranks() {
		if r.Len() > 0 {
			own = append(own, r.Number())
		}
	}
	return slices.Concat(partition.Gather(team, own)...)
}

func (t *rankTraffic) addCollective(f *trace.Function, bytes int64) {
	neighbourly := f.Flow == trace.FlowSparse && strings.Contains(f.Name, "eighbor")
	switch {
	case neighbourly, f.Flow == trace.FlowBarrier:
	case f.Rooted():
		t.Rooted++
	default:
		t.Rootless++
		if strings.Contains(f.Name, "lltoall") {
			t.Exchanged += bytes
		}
	}
}
