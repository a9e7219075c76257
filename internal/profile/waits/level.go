package waits

import (
	"slices"
	"time"
)

// lastLevel returns the last time before two calls at which their threads were known to be level:
// one had waited for the other, or both for the last member of a collective.
// It walks back along both, always on the one that is later, and on neither past a meeting.
func (b *blamer) lastLevel(waiter, late Call) time.Duration {
	const leastCalls, overdraft = 32, 256
	limit := max(leastCalls, overdraft*b.budget/(b.waits+1))
	waiterFirst, lateFirst := b.Threads[b.thread[waiter]].First, b.Threads[b.thread[late]].First
	since := unknown
	i, j := waiter-1, late-1
	for calls := 0; i >= waiterFirst || j >= lateFirst; calls++ {
		c, otherFirst, otherEnd := j, waiterFirst, waiter
		if j < lateFirst || i >= waiterFirst && b.exit[i] > b.exit[j] {
			c, otherFirst, otherEnd = i, lateFirst, late
			i = b.before(i)
		} else {
			j = b.before(j)
		}
		if b.exit[c] <= since {
			break
		}
		if calls >= limit {
			return b.exit[c]
		}
		b.budget--
		since = max(since, b.levelIn(c, otherFirst, otherEnd))
	}
	return since
}

// before returns the call before one, or None at a meeting.
func (r *Run) before(c Call) Call {
	if r.isMeeting[c] {
		return None
	}
	return c - 1
}

// levelIn returns when a call was level with one of those from first up to but without end, or else unknown.
func (r *Run) levelIn(c, first, end Call) time.Duration {
	cause := r.cause[c]
	if cause == None {
		return unknown
	}
	if first <= cause && cause < end {
		return r.waitEnd(c)
	}
	if r.kind[c] != Barrier && r.kind[c] != AllToAll {
		return unknown
	}
	if n := r.needsOf(c)[0]; n.shared {
		group := r.groups.groupAt[n.on]
		members := r.groups.inCallOrder[r.groups.firstSeat[group]:r.groups.firstSeat[group+1]]
		if i, _ := slices.BinarySearch(members, first); i < len(members) && members[i] < end {
			return r.waitEnd(c)
		}
	}
	return unknown
}
