package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/engine/wire"
	"github.com/tracecomp/tracecomp/internal/run/partition"
	"github.com/tracecomp/tracecomp/trace"
)

// Link carries packets between the processes of a team. Its methods are safe for concurrent use.
type Link interface {
	// Send does not wait for the other process.
	Send(packet []byte, to int)
	// Receive waits for a packet. It reports false once the link is closed.
	Receive() (packet []byte, from int, ok bool)
}

// Team is one process's part in a job of several. Process 0, the leader, runs the command as it would alone,
// under a context from With. The others only answer calls: each reads some of the run's ranks, gives out
// their pages, and works on the tasks that it is dealt.
type Team struct {
	link        Link
	index, size int
	// ctx is that of the calls which this process answers.
	ctx       context.Context
	dismissed chan struct{}

	mu      sync.Mutex
	calls   int
	replies map[int]chan reply
	// shared is what this process knows of the run that was read last.
	*shared
}

type teamKey struct{}

// With returns a context whose runs are read and analysed by a team. It is for the leader.
func With(ctx context.Context, t *Team) context.Context { return context.WithValue(ctx, teamKey{}, t) }

func teamOf(ctx context.Context) *Team {
	t, _ := ctx.Value(teamKey{}).(*Team)
	return t
}

// Processes returns how many share the work on a run.
func Processes(ctx context.Context, run *trace.Trace) int {
	if t := teamFor(ctx, run); t != nil {
		return t.size
	}
	return 1
}

// NewTeam starts to answer calls, until the link is closed.
func NewTeam(ctx context.Context, link Link, index, size int) *Team {
	t := &Team{link: link, index: index, size: size, ctx: ctx, dismissed: make(chan struct{}), replies: map[int]chan reply{}, shared: newShared(size)}
	go func() {
		for packet, from, ok := link.Receive(); ok; packet, from, ok = link.Receive() {
			t.receive(packet, from)
		}
	}()
	return t
}

// Dismiss tells the other processes that the leader's command has ended.
func (t *Team) Dismiss() {
	for process := 1; process < t.size; process++ {
		t.send(process, dismissal, 0, "", nil)
	}
}

// Serve returns once the leader has dismissed this process, or with an error if the team's context ends first.
func (t *Team) Serve() error {
	select {
	case <-t.dismissed:
		return nil
	case <-t.ctx.Done():
		return t.ctx.Err()
	}
}

// A packet is its kind, the number of its call, a name that ends at a NUL, and a body.
const (
	request byte = iota
	answer
	failure
	dismissal
)

type reply struct {
	body []byte
	err  error
}

// handlers answer calls, by name.
var handlers = map[string]func(t *Team, from int, body []byte) ([]byte, error){}

// procedure is something that one process can call on another. Its argument and result are plain data.
type procedure[In, Out any] struct {
	name string
	do   func(t *Team, from int, in In) (Out, error)
}

// define is for a package's variable.
func define[In, Out any](name string, do func(t *Team, from int, in In) (Out, error)) procedure[In, Out] {
	if handlers[name] != nil {
		panic("engine: two procedures have the name " + name)
	}
	handlers[name] = func(t *Team, from int, body []byte) ([]byte, error) {
		out, err := do(t, from, partition.Decode[In](body))
		if err != nil {
			return nil, err
		}
		return partition.Encode(out), nil
	}
	return procedure[In, Out]{name, do}
}

// call waits for the answer even if its caller's work has failed meanwhile, so that no packet is under way when the team ends.
func (p procedure[In, Out]) call(t *Team, process int, in In) (out Out, err error) {
	if process == t.index {
		return p.do(t, t.index, in)
	}
	done := make(chan reply, 1)
	t.mu.Lock()
	t.calls++
	number := t.calls
	t.replies[number] = done
	t.mu.Unlock()
	t.send(process, request, number, p.name, partition.Encode(in))
	select {
	case r := <-done:
		if r.err == nil {
			out = partition.Decode[Out](r.body)
		}
		return out, r.err
	case <-t.ctx.Done():
		return out, t.ctx.Err()
	}
}

func (t *Team) send(to int, kind byte, number int, name string, body []byte) {
	packet := binary.LittleEndian.AppendUint64(append(make([]byte, 0, len(name)+len(body)+10), kind), uint64(number))
	t.link.Send(append(append(append(packet, name...), 0), body...), to)
}

func (t *Team) receive(packet []byte, from int) {
	kind, number := packet[0], int(binary.LittleEndian.Uint64(packet[1:]))
	name, body, _ := bytes.Cut(packet[9:], []byte{0})
	switch kind {
	case dismissal:
		close(t.dismissed)
	case request:
		go t.answer(from, number, string(name), body)
	default:
		r := reply{body: body}
		if kind == failure {
			r.err = errors.New(string(body))
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.replies[number] <- r
		delete(t.replies, number)
	}
}

func (t *Team) answer(caller, number int, name string, body []byte) {
	err := pool.Guard(func() (err error) {
		body, err = handlers[name](t, caller, body)
		if len(body) >= wire.MaxPacket-len(name)-10 {
			return fmt.Errorf("process %d has a result of %d bytes, which is too large to send; use more processes", t.index, len(body))
		}
		return err
	})
	if err != nil {
		t.send(caller, failure, number, "", []byte(err.Error()))
	} else {
		t.send(caller, answer, number, "", body)
	}
}

// everywhere runs work for each of so many items at once, since most of them only wait for another process.
// It returns the error of the first item that has one.
func everywhere(items int, work func(i int) error) error {
	errs := make([]error, items)
	var all sync.WaitGroup
	for i := range items {
		all.Go(func() { errs[i] = pool.Guard(func() error { return work(i) }) })
	}
	all.Wait()
	return cmp.Or(errs...)
}
