package waits

import (
	"context"

	"github.com/tracecomp/tracecomp/trace"
)

// findCauses is step 4. It goes backwards, because a failed poll waits for the same call as the one that ends its loop.
func (r *Run) findCauses(ctx context.Context) error {
	return r.eachThread(ctx, func(t Thread) {
		var loopEnd *trace.Function // the function of the next call that is no failed poll
		awaited := None             // the last call that it needs
		for c := t.End - 1; c >= t.First; c-- {
			p := &r.Places[r.place[c]]
			cause, kind := None, NoWait
			switch {
			case p.Failed && awaited != None:
				cause, kind = awaited, kindOfPoll(p.Function, loopEnd)
			case !p.interruptsPolling():
			default:
				loopEnd = p.Function
				cause, kind, awaited = r.chooseCause(c, p.Function)
			}
			if kind == NoWait || r.entry[cause] <= r.entry[c] || r.exit[c] == r.entry[c] {
				cause, kind = None, NoWait
			}
			r.cause[c], r.kind[c] = cause, kind
		}
	})
}

func kindOfPoll(poll, loopEnd *trace.Function) Kind {
	switch {
	case poll.Class == trace.ClassProbe && (loopEnd.Class == trace.ClassProbe || loopEnd.Class == trace.ClassRecv):
		return Probe
	case poll.Class == trace.ClassComplete && loopEnd.Class == trace.ClassComplete:
		return Polling
	}
	return NoWait
}

// chooseCause returns the call that counts as the cause of a wait, and the last call that is needed at all.
func (r *Run) chooseCause(c Call, f *trace.Function) (cause Call, kind Kind, last Call) {
	cause, last = None, None
	isTest := f.NonBlocking && f.Class == trace.ClassComplete
	for _, n := range r.needsOf(c) {
		if n.kind == NoWait {
			continue
		}
		other := r.lastOf(n)
		if last == None || r.entry[other] > r.entry[last] {
			last = other
		}
		switch {
		case isTest, r.entry[other] <= r.entry[c]:
		case n.kind == LateReceiver && (kind == LateSender || f.Class == trace.ClassSendrecv):
		case cause == None, r.entry[other] > r.entry[cause], n.kind == LateSender && kind == LateReceiver:
			cause, kind = other, n.kind
		}
	}
	return cause, kind, last
}
