package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
)

// Pass adds up a run, piece by piece, into a total T. Its arguments A name the columns that it reads beside the
// events and the graph, as fields of type *spool.Column, and hold whatever else it must be told.
//
// A and T are plain data, of which only the exported fields reach another process.
type Pass[A, T any] struct {
	visit func(total *T, args *A, p Piece)
	merge func(total, later *T)
}

// NewPass defines a pass. Call it for a package's variable, with a name that no other pass has.
//
// Each range of ranks has a total of its own, which begins as zero. Visit adds a piece to that, and gets
// the pieces of a rank in order. Merge adds the total of later ranks to that of earlier ones, or to zero.
func NewPass[A, T any](name string, visit func(total *T, args *A, p Piece), merge func(total, later *T)) Pass[A, T] {
	_ = name
	return Pass[A, T]{visit, merge}
}

// Run returns the total of a run. It fails only if ctx ends, or a page is lost.
func (p Pass[A, T]) Run(ctx context.Context, g *graphdata.Graph, args A) (total T, err error) {
	parts, err := walk(ctx, g, Ranks{End: len(g.Trace().Ranks())}, func(part *T, piece Piece) { p.visit(part, &args, piece) }, nil)
	for i := range parts {
		p.merge(&total, &parts[i])
	}
	return total, err
}

// ByRank is the part of a total that each rank has for itself, by the rank's index.
type ByRank[V any] map[int]*V

// Of returns a rank's value, which begins as zero.
func (b *ByRank[V]) Of(rank int) *V {
	if *b == nil {
		*b = ByRank[V]{}
	}
	if (*b)[rank] == nil {
		(*b)[rank] = new(V)
	}
	return (*b)[rank]
}

// Merge takes in the values of other ranks.
func (b *ByRank[V]) Merge(later *ByRank[V]) {
	if *b == nil {
		*b = ByRank[V]{}
	}
	maps.Copy(*b, *later)
}

// All yields the values in the order of their ranks.
func (b ByRank[V]) All(yield func(rank int, value *V) bool) {
	for _, rank := range slices.Sorted(maps.Keys(b)) {
		if !yield(rank, b[rank]) {
			return
		}
	}
}
