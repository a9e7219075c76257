// Package pool runs numbered tasks on a bounded number of goroutines.
package pool

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tracecomp/tracecomp/internal/run/spool"
)

type jobsKey struct{}

// maxJobs keeps a mistyped count from costing memory.
const maxJobs = 1024

// WithJobs returns a context whose tasks run on at most n goroutines.
func WithJobs(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, jobsKey{}, n)
}

// Jobs returns the number of goroutines to use: by default, one for each core.
func Jobs(ctx context.Context) int {
	if n, _ := ctx.Value(jobsKey{}).(int); n > 0 {
		return min(n, maxJobs)
	}
	return runtime.GOMAXPROCS(0)
}

// Each runs task for 0 to n-1. It returns the error of the lowest task that
// failed, so that the outcome does not depend on scheduling.
func Each(ctx context.Context, n int, task func(i int) error) error {
	return EachWith(ctx, n, func(_ *struct{}, i int) error { return task(i) })
}

// All is Each for tasks that differ.
func All(ctx context.Context, tasks ...func() error) error {
	return Each(ctx, len(tasks), func(i int) error { return tasks[i]() })
}

// EachWith is Each with a scratch value that a goroutine keeps between tasks.
func EachWith[S any](ctx context.Context, n int, task func(scratch *S, i int) error) error {
	var (
		next     atomic.Int64
		stop     atomic.Bool
		mu       sync.Mutex
		failed   = n
		firstErr error
		workers  sync.WaitGroup
	)
	for range min(Jobs(ctx), n) {
		workers.Go(func() {
			var scratch S
			for !stop.Load() && ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				if err := Guard(func() error { return task(&scratch, i) }); err != nil {
					stop.Store(true)
					mu.Lock()
					if i < failed {
						failed, firstErr = i, err
					}
					mu.Unlock()
				}
			}
		})
	}
	workers.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	return firstErr
}

// Ordered runs a three-stage pipeline over items that it reuses. Calls of
// fetch are serial, and end when one returns false. Calls of work are
// parallel. Calls of deliver are serial and in the order of fetch.
func Ordered[T any](ctx context.Context, fetch func(*T) (bool, error), work func(*T), deliver func(*T) error) error {
	type slot struct {
		item T
		err  error
		done bool
	}
	var (
		ring               = make([]slot, 2*Jobs(ctx))
		fetching, mu       sync.Mutex
		room               = sync.NewCond(&mu)
		fetched, delivered int
		drained, busy      bool
		failure            error
		workers            sync.WaitGroup
	)
	take := func() *slot {
		fetching.Lock()
		defer fetching.Unlock()
		mu.Lock()
		for failure == nil && fetched-delivered == len(ring) {
			room.Wait()
		}
		over := failure != nil || drained
		mu.Unlock()
		if over {
			return nil
		}
		s := &ring[fetched%len(ring)]
		more := false
		s.err = ctx.Err()
		if s.err == nil {
			s.err = Guard(func() (err error) { more, err = fetch(&s.item); return err })
		}
		drained = !more || s.err != nil
		if drained && s.err == nil {
			return nil
		}
		fetched++
		return s
	}
	// Whoever finishes the oldest item delivers it, and those that wait behind it.
	finish := func(s *slot) {
		mu.Lock()
		defer mu.Unlock()
		s.done = true
		for !busy && failure == nil && ring[delivered%len(ring)].done {
			oldest := &ring[delivered%len(ring)]
			busy = true
			mu.Unlock()
			err := oldest.err
			if err == nil {
				err = Guard(func() error { return deliver(&oldest.item) })
			}
			mu.Lock()
			oldest.done, busy, failure = false, false, err
			delivered++
			room.Broadcast()
		}
	}
	for range Jobs(ctx) {
		workers.Go(func() {
			for s := take(); s != nil; s = take() {
				if s.err == nil {
					s.err = Guard(func() error { work(&s.item); return nil })
				}
				finish(s)
			}
		})
	}
	workers.Wait()
	return failure
}

// Guard runs work. If that loses a page of a temporary file, the panic becomes its error.
func Guard(work func() error) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case spool.Lost:
			err = cause
		default:
			panic(cause)
		}
	}()
	return work()
}
