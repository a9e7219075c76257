// Package teamtest runs the processes of a team as goroutines, so that a test needs no MPI.
package teamtest

import (
	"context"

	"github.com/tracecomp/tracecomp/internal/engine"
)

// With returns a context whose runs are shared among so many processes, until ctx ends.
func With(ctx context.Context, processes int) context.Context {
	const backlog = 1 << 10
	inboxes := make([]chan packet, processes)
	for i := range inboxes {
		inboxes[i] = make(chan packet, backlog)
	}
	for i := 1; i < processes; i++ {
		engine.NewTeam(ctx, link{inboxes, i, ctx.Done()}, i, processes)
	}
	return engine.With(ctx, engine.NewTeam(ctx, link{inboxes, 0, ctx.Done()}, 0, processes))
}

type packet struct {
	data []byte
	from int
}

type link struct {
	inboxes []chan packet
	index   int
	closed  <-chan struct{}
}

func (l link) Send(data []byte, to int) {
	select {
	case l.inboxes[to] <- packet{data, l.index}:
	case <-l.closed:
	}
}

func (l link) Receive() (data []byte, from int, ok bool) {
	select {
	case p := <-l.inboxes[l.index]:
		return p.data, p.from, true
	case <-l.closed:
		return nil, 0, false
	}
}
