package engine

import (
	"cmp"
	"context"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// Subject is what a task works on: a run, its graph if the task needs one, and the task's arguments.
//
// The arguments are plain data. They name the columns that the task reads beside the events and
// the graph, as fields of type *spool.Column. Only exported fields reach another process.
type Subject[A any] struct {
	Run   *trace.Trace
	Graph *graphdata.Graph
	Args  *A
}

// Task is work that any process can do, in parts. It turns each In into an Out, and both are plain data.
// S is memory that it keeps from one part to the next, into which an Out may point.
type Task[A, S, In, Out any] struct {
	do        func(ctx context.Context, s Subject[A], scratch *S, in In) (Out, error)
	procedure procedure[assignment[In], []byte]
}

// assignment is a part of a task, with the numbers under which its subject is shared.
type assignment[In any] struct {
	Graph, Args int
	In          In
}

// NewTask defines a task. Call it for a package's variable, with a name that no other has.
func NewTask[A, S, In, Out any](name string, do func(context.Context, Subject[A], *S, In) (Out, error)) Task[A, S, In, Out] {
	spare := sync.Pool{New: func() any { return new(S) }}
	return Task[A, S, In, Out]{do, define(name, func(t *Team, _ int, a assignment[In]) ([]byte, error) {
		g, errGraph := t.receivedGraph(a.Graph)
		args, errArgs := received(t, a.Args, func(args **A) *A { return cmp.Or(*args, new(A)) })
		if err := cmp.Or(errGraph, errArgs); err != nil {
			return nil, err
		}
		scratch, _ := spare.Get().(*S)
		defer spare.Put(scratch)
		out, err := do(t.ctx, Subject[A]{t.current().run, g, args}, scratch, a.In)
		return partition.Encode(out), err
	})}
}

// dealer returns a function that has a process do a part. The team may be nil.
func (k Task[A, S, In, Out]) dealer(ctx context.Context, t *Team, s Subject[A]) func(process int, scratch *S, in In) (Out, error) {
	var graph, args int
	if t != nil {
		graph, args = t.current().shareGraph(s.Graph), share(t.current(), s.Args)
	}
	return func(process int, scratch *S, in In) (out Out, err error) {
		if t == nil || process == 0 {
			return k.do(ctx, s, scratch, in)
		}
		data, err := k.procedure.call(t, process, assignment[In]{graph, args, in})
		if err == nil {
			out = partition.Decode[Out](data)
		}
		return out, err
	}
}

// InOrder does the parts that next gives until that reports false, each on any process that has a job free.
// It delivers their results in the same order. No two calls of next overlap, and neither do two of deliver.
func (k Task[A, S, In, Out]) InOrder(ctx context.Context, s Subject[A], next func() (In, bool), deliver func(In, Out) error) error {
	processes := Processes(ctx, s.Run)
	deal, free := k.dealer(ctx, teamFor(ctx, s.Run), s), make(chan int, processes*pool.Jobs(ctx))
	for job := range cap(free) {
		free <- job % processes
	}
	type part struct {
		scratch S
		in      In
		out     Out
		err     error
	}
	fetch := func(p *part) (more bool, _ error) {
		p.in, more = next()
		return more, nil
	}
	work := func(p *part) {
		process := <-free
		defer func() { free <- process }()
		p.out, p.err = deal(process, &p.scratch, p.in)
	}
	return pool.Ordered(pool.WithJobs(ctx, cap(free)), fetch, work, func(p *part) error {
		if p.err != nil {
			return p.err
		}
		return deliver(p.in, p.out)
	})
}
