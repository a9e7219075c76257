package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/store"
)

// Pass adds up a run, piece by piece, into a total T. Its arguments A are those of a Subject, and T is plain data.
type Pass[A, T any] struct {
	task  Task[A, struct{}, Ranks, T]
	merge func(total, later *T)
}

// NewPass defines a pass. Call it for a package's variable, with a name that no other pass has.
//
// Each range of ranks has a total of its own, which begins as zero. Visit adds a piece to that, and gets
// the pieces of a rank in order. Merge adds the total of later ranks to that of earlier ones, or to zero.
func NewPass[A, T any](name string, visit func(total *T, args *A, p Piece), merge func(total, later *T)) Pass[A, T] {
	return Pass[A, T]{merge: merge, task: NewTask(name, func(ctx context.Context, s Subject[A], _ *struct{}, ranks Ranks) (total T, err error) {
		parts, err := walk(ctx, s.Graph, ranks, func(part *T, p Piece) { visit(part, s.Args, p) }, nil)
		for i := range parts {
			merge(&total, &parts[i])
		}
		return total, err
	})}
}

// Run returns the total of a run. It fails only if ctx ends, or a page is lost.
func (p Pass[A, T]) Run(ctx context.Context, g *graphdata.Graph, args A) (total T, err error) {
	var ranges []Ranks
	ranks := g.Trace().Ranks()
	for i, r := range ranks {
		if i == 0 || store.Of(r).Process != store.Of(ranks[i-1]).Process {
			ranges = append(ranges, Ranks{First: i})
		}
		ranges[len(ranges)-1].End = i + 1
	}
	deal := p.task.dealer(ctx, teamFor(ctx, g.Trace()), Subject[A]{g.Trace(), g, &args})
	parts := make([]T, len(ranges))
	err = everywhere(len(ranges), func(i int) (err error) {
		parts[i], err = deal(store.Of(ranks[ranges[i].First]).Process, nil, ranges[i])
		return err
	})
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
