package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/wire"
)

// mpiLink is a Link over MPI. One goroutine makes all its calls, and polls while it has nothing to do.
type mpiLink struct {
	channel  wire.Channel
	outgoing chan mpiPacket
	incoming chan mpiPacket
}

type mpiPacket struct {
	data []byte
	peer int
}

// OnMPI runs a command on process 0 of a job, with the others as its team. It returns once the command has ended.
// Unless ctx ends first, it then leaves the job. Only process 0 has the command's error.
func OnMPI(ctx context.Context, job wire.Job, command func(context.Context) error) (err error) {
	const backlog = 64
	l := &mpiLink{channel: job.Open(), outgoing: make(chan mpiPacket, backlog), incoming: make(chan mpiPacket, backlog)}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		l.carry()
	}()
	index, size := job.Place()
	if t := NewTeam(ctx, l, index, size); index > 0 {
		err = t.Serve()
	} else if err = pool.Guard(func() error { return command(With(ctx, t)) }); ctx.Err() == nil {
		t.Dismiss()
	}
	if ctx.Err() != nil {
		return cmp.Or(err, ctx.Err()) // calls may still be under way, and the launcher is ending the job
	}
	close(l.outgoing)
	<-ended
	l.channel.Close()
	job.Leave()
	return err
}

func (l *mpiLink) Send(packet []byte, to int) { l.outgoing <- mpiPacket{packet, to} }

func (l *mpiLink) Receive() ([]byte, int, bool) {
	p, ok := <-l.incoming
	return p.data, p.peer, ok
}

// carry returns once outgoing is closed and all has been sent.
func (l *mpiLink) carry() {
	// An answer mostly comes soon, and a process that has long been idle should leave its core to others.
	const shortestPause, longestPause = 10 * time.Microsecond, 2 * time.Millisecond
	defer close(l.incoming)
	pause, outgoing := time.Duration(0), l.outgoing
	for timer := time.NewTimer(0); ; timer.Reset(pause) {
		pause = min(max(shortestPause, pause+pause/8), longestPause)
		select {
		case p, open := <-outgoing:
			if pause = 0; open {
				l.channel.Post(p.data, p.peer)
			} else {
				outgoing = nil
			}
		case <-timer.C:
		}
		for data, from := l.channel.Collect(); data != nil; data, from = l.channel.Collect() {
			l.incoming <- mpiPacket{data, from}
			pause = 0
		}
		if _, pending := l.channel.Progress(); pending > 0 {
			pause = min(pause, shortestPause)
		} else if outgoing == nil {
			return
		}
	}
}
