package waits

import (
	"context"
	"math/bits"
	"time"
)

// Activity is the work before the calls at a place, or else the time in them that is no waiting. Zero is neither.
type Activity int32

func workBefore(place int32) Activity { return Activity(2*place + 1) }
func timeIn(place int32) Activity     { return Activity(2*place + 2) }

// Place returns the activity's place, and whether it is the work before that.
func (a Activity) Place() (place int, isWork bool) { return int(a-1) / 2, a%2 == 1 }

// Blame is the waiting that a call and the work before it caused, in nanoseconds. That of all calls adds up to all the waits.
type Blame struct {
	Before, InCall float64
	// Chief is the activity that bears most of the blame for the call's own wait. It is zero if most passes on to earlier waits.
	Chief Activity

	passed float64 // what later waits have passed on to the call's wait
}

// blamer follows Böhme and others, "Identifying the root causes of wait states in large-scale parallel applications".
//
// A wait arises between the time that two threads were last level and the entry of its cause. It is shared out, by
// their lengths, between the activities on which the late thread spent longer, and that thread's own waits.
// Those carry their shares on to their own causes, so the waits are taken from last to first.
type blamer struct {
	*Run
	visit   func(thread int, c Call, blame *Blame)
	ledgers []ledger // by thread

	// These describe the wait at hand. The activities are those of the late thread, and only their times are valid.
	lateParts, waiterParts []part
	activities             []Activity
	times                  []activityTimes

	// Threads that are seldom level have long stretches to compare. To keep the time linear, the waits of a phase share a budget of calls.
	budget, waits int
	// charges counts the waits that have been charged.
	charges int
}

// ledger has the blame of those of a thread's calls that may still get more.
type ledger struct {
	// The waits from the call settled on have been charged, and the calls from visited on are done with.
	settled, visited Call
	// first is the thread's first call in the span.
	first Call
	// ring has each call's at its number modulo the length, which is a power of two.
	ring []Blame
	// The polls from firstPoll on have been charged, as one wait with this chief.
	firstPoll Call
	pollChief Activity
}

// of returns the blame of a call that has not been visited.
func (l *ledger) of(c Call) *Blame { return &l.ring[c&(len(l.ring)-1)] }

// reach makes room for the calls from one on.
func (l *ledger) reach(first Call) {
	if l.visited-first <= len(l.ring) {
		return
	}
	old := *l
	l.ring = make([]Blame, 1<<bits.Len(uint(l.visited-first)))
	for c := l.visited - len(old.ring); c < l.visited; c++ {
		*l.of(c) = *old.of(c)
	}
}

// activityTimes is how long the late thread took for an activity, and how much longer than the waiter.
type activityTimes struct {
	spent, excess time.Duration
	rate          float64 // the blame for each nanosecond that it spent
	charge        int     // the value of charges for which all this holds
}

// chargePhase takes the last phase among the first turns of an order, and returns how many turns are left.
func (b *blamer) chargePhase(ctx context.Context, order order, turns int) (int, error) {
	const callsEach, spareCalls, turnsPerCheck = 3, 1 << 21, 1 << 10
	first, calls, waits := order.lastPhase(turns)
	b.budget, b.waits = callsEach*calls+spareCalls*calls/b.calls.Len(), waits
	for i := turns - 1; i >= first; i-- {
		if i%turnsPerCheck == 0 && ctx.Err() != nil {
			return 0, ctx.Err()
		}
		t := order.turns.At(i)
		for range t.calls {
			b.settle(int(t.thread))
		}
	}
	for thread := range b.ledgers {
		b.visitSettled(thread)
	}
	return first, nil
}

// visitSettled is done with a thread's last call that was settled. Until the return before it, a wait could still be charged to its work.
func (b *blamer) visitSettled(thread int) {
	if l := &b.ledgers[thread]; l.visited > l.settled {
		l.visited--
		blame := l.of(l.visited)
		b.visit(thread, l.visited, blame)
		*blame = Blame{}
	}
}

// settle charges the wait of a thread's last call that has not been settled, with all that was passed on to it.
func (b *blamer) settle(thread int) {
	b.visitSettled(thread)
	l := &b.ledgers[thread]
	l.settled--
	c := l.settled
	switch x := b.At(c); {
	case x.Wait == 0:
	case !x.is(isFailed):
		b.waits--
		chief := b.charge(l, c, float64(x.Wait)+l.of(c).passed)
		l.of(c).Chief = chief
	case c < l.firstPoll:
		b.chargePolls(l, c)
		fallthrough
	default:
		l.of(c).Chief = l.pollChief
	}
}

// chargePolls takes the failed polls of a loop as one wait, given the last of them that waited.
func (b *blamer) chargePolls(l *ledger, last Call) {
	cost := 0.0
	for c := last; !b.At(c).is(isActive); c-- {
		x := b.At(c)
		if x.Wait > 0 {
			l.firstPoll = c
			b.waits--
			cost += float64(x.Wait)
			if l.visited-c <= len(l.ring) {
				cost += l.of(c).passed
			}
		}
		if x.is(isFirst) {
			break
		}
	}
	l.pollChief = b.charge(l, l.firstPoll, cost)
}

// part is what a thread did in a stretch of time at one call: the work before it, its waiting, and the rest of its time.
type part struct {
	work, wait, rest time.Duration
	place            int32
}

// appendParts appends what a thread did from a time until the entry of a call, the last first.
// It goes back no further than the end of the wait in the last meeting.
func (r *Run) appendParts(parts []part, end Call, since time.Duration) []part {
	for c, x := end, r.At(end); x.Exit > since; c-- {
		p, entry := part{place: r.Tallies[x.Tally].Place}, max(x.Entry, since)
		if c < end {
			waitEnd := max(x.waitEnd(), since)
			p.wait, p.rest = waitEnd-entry, x.Exit-waitEnd
			if x.is(isMeeting) {
				p.wait = 0
				return append(parts, p)
			}
		}
		if x.is(isFirst) {
			return append(parts, p)
		}
		x = r.At(c - 1)
		p.work = entry - min(entry, max(x.Exit, since))
		parts = append(parts, p)
	}
	return parts
}

// charge shares out the cost of a call's wait, and returns the activity that gets the most.
func (b *blamer) charge(own *ledger, waiter Call, cost float64) Activity {
	// A wait may take many times its share of the budget, since most take little.
	const overdraft = 256
	late := b.At(waiter).Cause()
	tally := &b.Tallies[b.At(late).Tally]
	l := &b.ledgers[tally.Thread]
	if late >= l.visited { // only in a damaged trace
		own.of(own.settled).InCall += cost
		return 0
	}
	since, calls := b.lastLevel(waiter, late, min(max(leastLookBack, overdraft*b.budget/(b.waits+1)), mostLookBack))
	b.budget -= calls
	b.lateParts, b.waiterParts = b.appendParts(b.lateParts[:0], late, since), b.appendParts(b.waiterParts[:0], waiter, since)
	l.reach(late - len(b.lateParts))
	chief, total := b.compareParts(l, late)
	if total == 0 {
		// The late thread began late, or the clocks are off.
		l.of(late).Before += cost
		return workBefore(tally.Place)
	}
	b.shareOut(l, late, cost/float64(total))
	return chief
}

// compareParts returns the activity with the most excess, and the sum of all excess and of the late thread's own waits.
func (b *blamer) compareParts(l *ledger, late Call) (chief Activity, total time.Duration) {
	b.charges++
	b.activities = b.activities[:0]
	for i := range b.lateParts {
		p := &b.lateParts[i]
		b.spend(workBefore(p.place), p.work)
		b.spend(timeIn(p.place), p.rest)
		if late-i >= min(l.settled, l.firstPoll) || late-i < l.first {
			p.wait = 0 // it is charged apart from this one, which only a damaged trace or wrong clocks bring about
		}
		total += p.wait
	}
	for _, p := range b.waiterParts {
		b.times[workBefore(p.place)].excess -= p.work
		b.times[timeIn(p.place)].excess -= p.rest
	}
	most := total
	for _, a := range b.activities {
		excess := b.times[a].excess
		total += max(0, excess)
		if excess > most {
			chief, most = a, excess
		}
	}
	return chief, total
}

// spend counts a time of the late thread.
func (b *blamer) spend(a Activity, spent time.Duration) {
	if spent == 0 {
		return
	}
	t := &b.times[a]
	if t.charge != b.charges {
		*t = activityTimes{charge: b.charges}
		b.activities = append(b.activities, a)
	}
	t.spent += spent
	t.excess += spent
}

// shareOut charges each nanosecond of excess and of waiting with a rate.
func (b *blamer) shareOut(l *ledger, late Call, rate float64) {
	for _, a := range b.activities {
		t := &b.times[a]
		t.rate = rate * float64(max(0, t.excess)) / float64(t.spent)
	}
	for i, p := range b.lateParts {
		blame := l.of(late - i)
		if p.work > 0 {
			blame.Before += float64(p.work) * b.times[workBefore(p.place)].rate
		}
		if p.rest > 0 {
			blame.InCall += float64(p.rest) * b.times[timeIn(p.place)].rate
		}
		blame.passed += rate * float64(p.wait)
	}
}
