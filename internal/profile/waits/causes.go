package waits

import (
	"github.com/tracecomp/tracecomp/trace"
)

// chooseCause is step 4. It returns the need that counts as the cause of a call's wait, or nil if that did not wait.
// As in Scalasca, a late receiver counts only in a call that has no late sender.
func (c *call) chooseCause() *need {
	if len(c.needs) == 0 || c.exit == c.entry || c.function.NonBlocking && c.function.Class == trace.ClassComplete || !c.isActive() {
		return nil
	}
	var cause, receiver *need
	receiversCount := c.function.Class != trace.ClassSendrecv
	for i := range c.needs {
		switch n := &c.needs[i]; {
		case n.kind == NoWait || n.last.entry <= c.entry:
		case n.kind == LateReceiver:
			receiver = later(receiver, n)
		default:
			cause, receiversCount = later(cause, n), receiversCount && n.kind != LateSender
		}
	}
	if receiversCount {
		return later(cause, receiver)
	}
	return cause
}

// lastNeed returns the need whose entry is last, whether or not the call waited for it. It may be nil.
func (c *call) lastNeed() (last *need) {
	for i := range c.needs {
		if c.needs[i].kind != NoWait {
			last = later(last, &c.needs[i])
		}
	}
	return last
}

// later returns the need whose entry is later, or else a. Either may be nil.
func later(a, b *need) *need {
	if a == nil || b != nil && b.last.entry > a.last.entry {
		return b
	}
	return a
}

// kindOfPoll names the wait of a failed poll, given the function that ends its loop.
func kindOfPoll(poll, loopEnd *trace.Function) Kind {
	switch {
	case poll.Class == trace.ClassProbe && (loopEnd.Class == trace.ClassProbe || loopEnd.Class == trace.ClassRecv):
		return Probe
	case poll.Class == trace.ClassComplete && loopEnd.Class == trace.ClassComplete:
		return Polling
	}
	return NoWait
}
