package waits

import "time"

// A look back takes at least leastLookBack calls, and at most mostLookBack.
const leastLookBack, mostLookBack = 32, 1 << 14

// lookBack is one thread's side of the search for a level.
type lookBack struct {
	// The thread's calls before the wait are those from first up to but without end.
	first, end Call
	// The search has come to the call at, whose record is nil once there is no further call.
	at     Call
	record *Record
	// together is when the last member entered the latest barrier or all-to-all collective in which the search saw this thread wait.
	// Arrived is the entry of the latest collective call in which it did not wait.
	together, arrived time.Duration
}

func (r *Run) lookBackFrom(c Call) lookBack {
	l := lookBack{first: r.Threads[r.Tallies[r.At(c).Tally].Thread].First, end: c, at: c - 1, together: never, arrived: never}
	if l.at >= l.first {
		l.record = r.At(l.at)
	}
	return l
}

// lastLevel returns the last time before two calls at which their threads were known to be level:
// one had waited for the other, or both for the last member of a collective.
// It walks back along both, always on the one that is later, and on neither past a meeting.
// After a limit of calls it gives up, and returns the time that it has reached. It also returns how many it took.
func (r *Run) lastLevel(waiter, late Call, limit int) (since time.Duration, calls int) {
	a, b := r.lookBackFrom(waiter), r.lookBackFrom(late)
	for since = never; a.record != nil || b.record != nil; calls++ {
		own, other := &b, &a
		if b.record == nil || a.record != nil && a.record.Exit > b.record.Exit {
			own, other = &a, &b
		}
		x := own.record
		if x.Exit <= since {
			break
		}
		if calls >= limit {
			return x.Exit, calls
		}
		if x.Wait > 0 || x.is(isCollective) {
			since = max(since, levelIn(x, own, other))
		}
		own.at, own.record = own.at-1, nil
		if own.at >= own.first && !x.is(isMeeting) {
			own.record = r.At(own.at)
		}
	}
	return since, calls
}

// levelIn returns when a collective call or a wait of one side was level with the other side, or else never.
// Two calls are taken to be in one collective if they end their waits at the same moment. Its last members wait for no time.
func levelIn(x *Record, own, other *lookBack) time.Duration {
	switch cause, kind := x.Cause(), x.Kind(); {
	case other.first <= cause && cause < other.end:
		return x.waitEnd()
	case kind == Barrier || kind == AllToAll:
		if own.together = x.waitEnd(); own.together == other.together || own.together == other.arrived {
			return own.together
		}
	case kind == NoWait:
		if own.arrived = x.Entry; own.arrived == other.together {
			return own.arrived
		}
	}
	return never
}
