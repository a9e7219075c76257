// Package trace is the event model: what each rank of an MPI run did, in
// program order, with peers as world ranks.
//
// A [Trace] comes from package ingest, from package mpi, or from a [Builder].
// It is immutable and safe for concurrent use. [WriteCSV] stores it.
package trace

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
)

// WithJobs returns a context under which every package of this module works on
// at most n goroutines. The default, also for n < 1, is one for each core.
// Results do not depend on n.
func WithJobs(ctx context.Context, n int) context.Context { return pool.WithJobs(ctx, n) }
