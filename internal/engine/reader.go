package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// Reader reads a run. Its arguments A are plain data.
type Reader[A any] struct {
	read      func(context.Context, A, partition.Partition) (*trace.Trace, error)
	procedure procedure[A, struct{ Done bool }]
}

// NewReader defines a reader. Call it for a package's variable.
// In a team, each process calls read with its own partition, and must get the whole run from that.
func NewReader[A any](name string, read func(context.Context, A, partition.Partition) (*trace.Trace, error)) Reader[A] {
	return Reader[A]{read, define(name, func(t *Team, _ int, args A) (done struct{ Done bool }, err error) {
		t.forget()
		t.current().run, err = read(t.ctx, args, t.partition())
		return done, err
	})}
}

// forget lets go of the run that was read last.
func (t *Team) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shared = newShared(t.size)
}

func (t *Team) partition() partition.Partition {
	return partition.Partition{Index: t.index, Count: t.size, Team: &partition.Team{
		Index:   t.index,
		Events:  func(process, rank int) spool.Fetch { return t.fetcher(process, rankEvents, rank) },
		Samples: func(process, rank int) spool.Fetch { return t.fetcher(process, rankSamples, rank) },
		Allgather: func(own []byte) [][]byte {
			all, err := gather.call(t, 0, own)
			if err != nil {
				panic(spool.Lost{Err: err})
			}
			return all
		},
	}}
}

// Read returns the run. The events of a run that a team has read earlier can then no longer be reached.
func (r Reader[A]) Read(ctx context.Context, args A) (run *trace.Trace, err error) {
	t := teamOf(ctx)
	if t == nil || t.size == 1 {
		return r.read(ctx, args, partition.Partition{})
	}
	t.forget()
	s := t.current()
	err = everywhere(t.size, func(process int) error {
		err := pool.Guard(func() (err error) {
			if process == 0 {
				run, err = r.read(ctx, args, t.partition())
			} else {
				_, err = r.procedure.call(t, process, args)
			}
			return err
		})
		if err == nil || err.Error() == errOtherFailed.Error() {
			return nil
		}
		s.gathering.fail()
		return err
	})
	if err != nil {
		return nil, err
	}
	s.run = run
	return run, nil
}

var errOtherFailed = errors.New("another process has failed")

// gathering is where the processes that read a run meet, at the leader.
type gathering struct {
	mu     sync.Mutex
	round  *round
	failed chan struct{}
	fail   func()
}

type round struct {
	parts   [][]byte
	missing int
	done    chan struct{}
}

func newRound(processes int) *round {
	return &round{parts: make([][]byte, processes), missing: processes, done: make(chan struct{})}
}

func newGathering(processes int) *gathering {
	g := &gathering{round: newRound(processes), failed: make(chan struct{})}
	g.fail = sync.OnceFunc(func() { close(g.failed) })
	return g
}

var gather = define("gather", func(t *Team, from int, own []byte) ([][]byte, error) {
	g := t.current().gathering
	g.mu.Lock()
	r := g.round
	r.parts[from] = own
	if r.missing--; r.missing == 0 {
		g.round = newRound(t.size)
		close(r.done)
	}
	g.mu.Unlock()
	select {
	case <-r.done:
		return r.parts, nil
	case <-g.failed:
		return nil, errOtherFailed
	case <-t.ctx.Done():
		return nil, t.ctx.Err()
	}
})
