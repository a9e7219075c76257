package waits

import (
	"context"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/trace"
)

// Model says how long the messages and collectives of a replay take. It changes the times of the trials, and leaves the first alone.
type Model interface {
	// Enter is told of each call, once the recorded work before it has been added.
	Enter(thread int, x *Record, work time.Duration, now Times)
	// Return moves the time on to a call's return, or reports that the thread must wait. Then it is asked again later.
	// It is not asked about calls that wait on account of windows, files or new communicators, which take as long as they did.
	Return(w Waiter, thread int, x *Record, now Times) (waits bool)
}

// Waiter lets a Model wait for the entries of other calls.
type Waiter interface {
	// AwaitEvent waits for the call of an event of the rank with an index, and AwaitCollective for all members of one.
	AwaitEvent(thread, rank, event int) Answer
	AwaitCollective(thread, index, members int) Answer
}

// Answer is what comes of a wait.
type Answer uint8

// The answers.
const (
	Entered Answer = iota
	NotYet
	Never // the wait is part of a cycle, and is dropped
)

// isBeyondModel reports whether a function's calls keep their recorded needs under a Model.
func isBeyondModel(f *trace.Function) bool { return f.Joint || f.Makes || f.On == trace.ObjectWindow }

// MeasureForModel is Measure for a run that is only to be played by a Model.
func MeasureForModel(ctx context.Context, g *graphdata.Graph) (*Run, error) {
	return (&Run{graph: g, forModel: true}).measure(ctx)
}

// Play replays a run from MeasureForModel in some trials. It returns the recorded wall time, and then theirs. It fails only if ctx ends.
func (r *Run) Play(ctx context.Context, model Model, trials int) (Times, error) {
	p := &replay{sweep: r.newSweep(), width: 1 + trials, model: model, freeIn: make([][]int, len(r.Tallies))}
	return p.play(ctx)
}

type waiter struct{ *replay }

func (w waiter) AwaitEvent(thread, rank, event int) Answer {
	c, other := w.CallOf(rank, event), w.ranks[rank].firstThread
	if w.ranks[rank].endThread > other+1 {
		other = w.threadOf(c)
	}
	return w.answer(thread, w.givesUp != thread && w.scheduler.AwaitPosition(thread, other, c))
}

func (w waiter) AwaitCollective(thread, index, members int) Answer {
	return w.answer(thread, w.givesUp != thread && w.scheduler.Await(thread, causal.ForMembers(^index, members, members)))
}

func (w waiter) answer(thread int, waits bool) Answer {
	switch {
	case waits:
		return NotYet
	case w.givesUp == thread:
		w.givesUp = -1
		return Never
	}
	return Entered
}

// IsSlowerThanAnyNetwork reports whether some calls need over 0.2 ms each beyond their waiting, at less than 100 MB/s.
func IsSlowerThanAnyNetwork(calls int, bytes int64, beyondWaiting time.Duration) bool {
	const longestLatency, longestForByte = 200e-6, 1e-8
	return beyondWaiting.Seconds() > longestLatency*float64(calls)+longestForByte*float64(bytes)
}

// IsSpin reports whether an event is failed polls that only waited for the call after them. Those that share an event may have work between them.
func IsSpin(events *trace.Rank, event int) bool {
	const longestPoll = 5 * time.Microsecond
	if events.Status(event) != trace.Failed || event+1 == events.Len() {
		return false
	}
	start, end := events.Times(event)
	class, polls := events.Function(event+1).Class, time.Duration(events.Repeat(event))
	return (polls == 1 || (end-start)/polls <= longestPoll) && (class == trace.ClassComplete || class == trace.ClassProbe || class == trace.ClassRecv)
}
