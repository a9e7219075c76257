package causal

import "context"

// Step is one event of a call, with what the call's return waits for on its account.
type Step struct {
	Call Call
	Wait Wait
}

// Run is the threads of a matched run. It has a cursor on each, and so serves one replay.
type Run interface {
	Directory
	Threads() int
	// NextCall appends the steps of a thread's next call. It appends none at the thread's end.
	NextCall(ctx context.Context, thread int, steps []Step) ([]Step, error)
}

// Visitor is told what happens in a replay. Any of its fields may be nil.
type Visitor struct {
	// Enter is called for each call once its thread's previous call has returned.
	Enter func(thread int, call []Step)
	// Return is called for each call once all the calls that it waits for have been entered.
	Return func(thread int, call []Step)
	// Cycle is given calls of which each waits for the next, and the last for the first. It returns
	// the index of the one that is to give up that wait, and whether to go on. By default the first gives up.
	Cycle func([]Call) (givesUp int, goOn bool)
}

type replay struct {
	run       Run
	visitor   Visitor
	scheduler *Scheduler
	threads   []replayedThread
}

type replayedThread struct {
	call []Step // the call that it is in, if any
	met  int    // how many of its steps wait no longer
}

// Replay runs the calls of all threads again, in an order that MPI allows. It fails only if ctx ends.
func Replay(ctx context.Context, run Run, visitor Visitor) error {
	r := &replay{run: run, visitor: visitor, scheduler: NewScheduler(run.Threads(), run), threads: make([]replayedThread, run.Threads())}
	for {
		for t, ok := r.scheduler.Next(); ok; t, ok = r.scheduler.Next() {
			if err := r.advance(ctx, t); err != nil {
				return err
			}
		}
		stuck, found := r.scheduler.LowestWaiting()
		if !found || !r.cutCycle(stuck) {
			return ctx.Err()
		}
	}
}

func (r *replay) advance(ctx context.Context, thread int) error {
	t := &r.threads[thread]
	for range Turn {
		for ; t.met < len(t.call); t.met++ {
			if wait := &t.call[t.met].Wait; wait.Calls > 0 && r.scheduler.Await(thread, *wait) {
				return nil
			}
		}
		if len(t.call) > 0 && r.visitor.Return != nil {
			r.visitor.Return(thread, t.call)
		}
		var err error
		t.call, err = r.run.NextCall(ctx, thread, t.call[:0])
		if t.met = 0; len(t.call) == 0 {
			return err
		}
		if r.visitor.Enter != nil {
			r.visitor.Enter(thread, t.call)
		}
		r.scheduler.Pass(thread, t.call[len(t.call)-1].Call.Event+1)
	}
	r.scheduler.Yield(thread)
	return nil
}

func (r *replay) cutCycle(stuck int) bool {
	threads := r.scheduler.Cycle(stuck)
	calls := make([]Call, len(threads))
	for i, t := range threads {
		calls[i] = r.threads[t].call[r.threads[t].met].Call
	}
	givesUp, goOn := 0, true
	if r.visitor.Cycle != nil {
		givesUp, goOn = r.visitor.Cycle(calls)
	}
	r.threads[threads[givesUp]].met++
	r.scheduler.Resume(threads[givesUp])
	return goOn
}
