package waits

import "time"

// A look back takes at least leastLookBack calls, and at most mostLookBack.
const leastLookBack, mostLookBack = 32, 1 << 14

// lookBack is one thread's side of the search for a level.
type lookBack struct {
	// The thread's calls before the wait are those from first up to but without end.
	first, end Call
	// at is the call that the search has come to.
	at Call
	// together is when the last member entered the latest barrier or all-to-all collective in which the search saw this thread wait.
	// Arrived is the entry of the latest collective call in which it did not wait.
	together, arrived time.Duration
}

func (r *Run) lookBackFrom(c Call) lookBack {
	return lookBack{first: r.Threads[r.Tallies[r.At(c).Tally].Thread].First, end: c, at: c, together: never, arrived: never}
}

// stepBack returns the call before the one that the search has come to, or nil at the thread's start.
func (r *Run) stepBack(l *lookBack) *Record {
	if l.at--; l.at < l.first {
		return nil
	}
	return r.At(l.at)
}

// lastLevel returns the last time before two calls at which their threads were known to be level:
// one had waited for the other, or both for the last member of a collective.
// It walks back along both, always on the one that is later, and on neither past a meeting.
// After a limit of calls it gives up, and returns the time that it has reached. It also returns how many it took.
func (r *Run) lastLevel(waiter, late Call, limit int) (since time.Duration, calls int) {
	a, b := r.lookBackFrom(waiter), r.lookBackFrom(late)
	inA, inB := r.stepBack(&a), r.stepBack(&b)
	for since = never; inA != nil || inB != nil; calls++ {
		x, own, other := inB, &b, &a
		if inB == nil || inA != nil && inA.Exit > inB.Exit {
			x, own, other = inA, &a, &b
		}
		if x.Exit <= since {
			break
		}
		if calls >= limit {
			return x.Exit, calls
		}
		if x.Wait > 0 || x.is(isCollective) {
			since = max(since, levelIn(x, own, other))
		}
		var earlier *Record
		if !x.is(isMeeting) {
			earlier = r.stepBack(own)
		}
		if own == &a {
			inA = earlier
		} else {
			inB = earlier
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
