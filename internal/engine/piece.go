// Package engine runs every analysis of a run, whether that is in memory, in temporary files or on several processes.
//
// A run is matched once, and is then cut into pieces. A piece is some events of one rank. The engine takes the pieces
// of all ranks side by side, a stretch of time after another, so the pages that an analysis touches stay few.
// An analysis may look beyond its piece at any event or vertex, and so its result never depends on the cuts.
package engine

import (
	"context"
	"iter"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/progress"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// Piece is some whole calls of one rank.
type Piece struct {
	Graph *graphdata.Graph
	// Rank is an index into the trace's Ranks, and Events is that rank.
	Rank   int
	Events *trace.Rank
	// Its events are those from First up to but without End, and likewise its vertices.
	First, End             int
	FirstVertex, EndVertex int
}

// Vertices yields the piece's vertices.
func (p Piece) Vertices() iter.Seq2[int, *graphdata.Vertex] {
	return p.Graph.Vertices(p.FirstVertex, p.EndVertex)
}

// pieceOf returns a rank's piece that ends at the cut with an index, or else at the rank's end. It may be empty.
func pieceOf(g *graphdata.Graph, cut, rank int) Piece {
	r := g.Trace().Ranks()[rank]
	callAt := func(cut int) int {
		if cut == len(g.Cuts()) {
			return r.Len()
		}
		event := int(g.Cuts()[cut][rank])
		for event < r.Len() && r.Continues(event) {
			event++
		}
		return event
	}
	p := Piece{Graph: g, Rank: rank, Events: r, End: callAt(cut)}
	if cut > 0 {
		p.First = callAt(cut - 1)
	}
	p.FirstVertex, _ = g.VertexFrom(rank, p.First)
	p.EndVertex, _ = g.VertexFrom(rank, p.End)
	return p
}

// Ranks is those with an index from First up to but without End.
type Ranks struct{ First, End int }

// divide cuts some ranks into about so many ranges, with about the same number of events in each.
func divide(t *trace.Trace, ranks Ranks, count int) (ranges []Ranks) {
	weight := func(rank int) int { return t.Ranks()[rank].Len() + 1 }
	total := 0
	for rank := ranks.First; rank < ranks.End; rank++ {
		total += weight(rank)
	}
	first, sum := ranks.First, 0
	for rank := first; rank < ranks.End; rank++ {
		if sum += weight(rank); sum*count >= (len(ranges)+1)*total || rank == ranks.End-1 {
			ranges, first = append(ranges, Ranks{first, rank + 1}), rank+1
		}
	}
	return ranges
}

// Walk visits every piece, on this process. It is for work that fills columns, which it trims between pieces.
//
// The pieces of a rank come in order, and always with the same scratch value. Those of other ranks may come at the same time.
// It fails only if ctx ends, or a page is lost.
func Walk[S any](ctx context.Context, g *graphdata.Graph, visit func(scratch *S, p Piece), written ...spool.Trimmer) error {
	_, err := walk(ctx, g, Ranks{End: len(g.Trace().Ranks())}, visit, written)
	return err
}

// walk returns the scratch values in the order of their ranks.
func walk[S any](ctx context.Context, g *graphdata.Graph, ranks Ranks, visit func(*S, Piece), written []spool.Trimmer) ([]S, error) {
	// With more ranges than jobs, a slow one holds up no other job.
	ranges, meter := divide(g.Trace(), ranks, 2*pool.Jobs(ctx)), progress.From(ctx)
	events := 0
	for _, r := range g.Trace().Ranks()[ranks.First:ranks.End] {
		events += r.Len()
	}
	meter.Expect(int64(events), progress.Events)
	scratch := make([]S, len(ranges))
	for cut := range len(g.Cuts()) + 1 {
		err := pool.Each(ctx, len(ranges), func(i int) error {
			for rank := ranges[i].First; rank < ranges[i].End && ctx.Err() == nil; rank++ {
				if p := pieceOf(g, cut, rank); p.First < p.End {
					visit(&scratch[i], p)
					meter.Add(int64(p.End - p.First))
				}
			}
			return nil
		})
		for _, column := range written {
			column.Trim()
		}
		if err != nil {
			return nil, err
		}
		endTurn(ctx)
	}
	return scratch, nil
}

// FromPartners returns a column by vertex. At each message's end of some kind, it has a value of the other end, if that is a vertex.
// Work that goes rank by rank needs this, since it would otherwise load the pages of all a rank's partners.
func FromPartners[T any](ctx context.Context, g *graphdata.Graph, kind trace.Kind, valueOf func(partner int) T) (*spool.Column[T], error) {
	values := spool.NewColumn[T](g.Cache(), g.Len())
	return values, Walk(ctx, g, func(_ *struct{}, p Piece) {
		for v, x := range p.Vertices() {
			if partner, matched := x.Partner(); matched && x.Kind == kind {
				*values.Edit(v) = valueOf(partner)
			}
		}
	}, values)
}
