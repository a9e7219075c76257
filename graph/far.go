package graph

import (
	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/match"
	"github.com/tracecomp/tracecomp/internal/share"
	"github.com/tracecomp/tracecomp/trace"
)

// A graph that is one process's share of a run matches the messages to its
// ranks, wherever they come from, and hands over those to any other rank.

type shareSlot = annex.Slot[*share.Share]

func (g *Graph) share() *share.Share { return *annex.Of(&g.shareSlot) }

func (g *Graph) farSends(yield func(share.Send) bool) {
	for v, kind := range g.kind {
		if kind != trace.Send || g.link[v] != unmatched || g.laneOfRank(int(g.peer[v])) >= 0 {
			continue
		}
		r, i := g.Locate(v)
		s := share.Send{Bytes: r.Bytes(i), Source: int32(r.Number()), Dest: g.peer[v], Comm: int32(r.Comm(i)), Tag: int32(r.Tag(i)), Origin: int32(v), With: unmatched}
		if !yield(s) {
			return
		}
	}
}

func (g *Graph) settleFarSend(v, with int32) {
	if g.link[v] = with; with >= 0 {
		g.link[v] = outside
	}
}

// arrival is a send from another process, at its place among an inbox's.
type arrival struct {
	*share.Send
	place int
}

func (in *inbox) addArrivals(g *Graph, l *lane, lower bool) {
	if g.share() == nil {
		return
	}
	for s := range g.share().Arrivals(l.rank.Number(), lower) {
		in.arrivals = append(in.arrivals, arrival{s, len(in.sends)})
		in.sends = append(in.sends, match.End{Envelope: match.Envelope{Source: s.Source, Comm: s.Comm, Tag: s.Tag}, Count: 1})
		in.sendRef = append(in.sendRef, outside)
	}
}
