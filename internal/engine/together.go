package engine

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

type turnKey struct{}

// Together runs some analyses that take turns at each cut, so that one loading of a page serves them all.
// It returns the error of the first that has one.
func Together(ctx context.Context, analyses ...func(context.Context) error) error {
	errs, running := make([]error, len(analyses)), make([]func() (struct{}, bool), len(analyses))
	for i, analysis := range analyses {
		running[i], _ = iter.Pull(func(yield func(struct{}) bool) {
			errs[i] = pool.Guard(func() error { return analysis(context.WithValue(ctx, turnKey{}, yield)) })
		})
	}
	for len(running) > 0 {
		running = slices.DeleteFunc(running, func(resume func() (struct{}, bool)) bool {
			_, more := resume()
			return !more
		})
		endTurn(ctx)
	}
	return cmp.Or(errs...)
}

// endTurn lets the other analyses of Together catch up.
func endTurn(ctx context.Context) {
	if yield, isTogether := ctx.Value(turnKey{}).(func(struct{}) bool); isTogether {
		yield(struct{}{})
	}
}
