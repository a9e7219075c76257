package outline

import (
	"context"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/engine"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/outline/topology"
	"github.com/tracecomp/tracecomp/trace"
)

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

// traffic is what each rank sent.
type traffic struct {
	Ranks engine.ByRank[rankTraffic]
	// slots is all zero between two pieces. Within one, it finds the link to or from each rank.
	slots []int32
}

// trafficArgs says whether some ranks may lack events, and whether the run has one-sided calls.
type trafficArgs struct{ Incomplete, OneSided bool }

var trafficPass = engine.NewPass("traffic",
	func(t *traffic, args *trafficArgs, p engine.Piece) {
		if t.slots == nil {
			t.slots = make([]int32, 2*p.Graph.Run().WorldSize)
		}
		t.Ranks.Of(p.Rank).add(p, args, t.slots)
	},
	func(t, later *traffic) { t.Ranks.Merge(&later.Ranks) })

// arrangement is the shape of a run's traffic, and the rank in the middle if that is a star, or else trace.NoPeer.
type arrangement struct {
	shape  topology.Shape
	centre int
}

func arrangementOf(ctx context.Context, g *graphdata.Graph) (arrangement, error) {
	isOneSided := func(f trace.Function) bool { return f.Class == trace.ClassOneSided }
	each, err := trafficPass.Run(ctx, g, trafficArgs{!g.Complete(), slices.ContainsFunc(g.Trace().Functions(), isOneSided)})
	if err != nil {
		return arrangement{}, err
	}
	traffic, all := topology.Traffic{Ranks: g.Run().WorldSize}, rankTraffic{}
	for rank, own := range each.Ranks.All {
		traffic.Seen = append(traffic.Seen, g.Run().Ranks[rank])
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
	shape := topology.Infer(traffic)
	switch silent := len(traffic.Links) == 0; {
	case all.Untargeted > messages:
		shape = topology.Shape{Kind: topology.Irregular, Ranks: shape.Ranks}
	case all.Exchanged > 2*all.Sent, silent && all.Rootless > 0:
		shape = topology.Shape{Kind: topology.AllToAll, Ranks: shape.Ranks}
	case silent && all.Rooted > 0:
		shape.Kind = topology.Star
	case shape.Kind == topology.Star:
		return arrangement{shape, shape.Centre}, nil
	}
	return arrangement{shape, trace.NoPeer}, nil
}

func (t *rankTraffic) add(p engine.Piece, args *trafficArgs, slots []int32) {
	add := func(slot, source, dest int, bytes int64) {
		if slots[slot] == 0 {
			t.Links = append(t.Links, topology.Link{Source: source, Dest: dest})
			slots[slot] = int32(len(t.Links))
		}
		link := &t.Links[slots[slot]-1]
		link.Messages++
		link.Bytes += bytes
	}
	g, r := p.Graph, p.Events
	world, rank := g.Run().WorldSize, r.Number()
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
		other := g.Trace().Rank(peer)
		return other != nil && other.Len() > 0
	}
	for v, x := range p.Vertices() {
		kind, peer := x.Kind, int(x.Peer)
		switch {
		case kind == trace.Collective:
			t.addCollective(r.Function(int(x.Event)), g.BytesOf(v, x))
			neighbours, _ := r.Neighbors(int(x.Event))
			for to := range neighbours.All(world) {
				send(to.Rank, to.Bytes)
			}
		case peer < 0 || peer >= world || peer == rank:
		case kind == trace.Send:
			send(peer, g.BytesOf(v, x))
		case kind == trace.Recv && args.Incomplete && !hasEvents(peer):
			add(world+peer, peer, rank, g.BytesOf(v, x))
		}
	}
	for i := p.First; args.OneSided && i < p.End; i++ {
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
