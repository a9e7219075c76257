package waits

import (
	"context"
	"slices"
	"time"
)

// Activity is the work before the calls at a place, or else the time in them that is no waiting. Zero is neither.
type Activity int32

func workBefore(place int32) Activity { return Activity(2*place + 1) }
func timeIn(place int32) Activity     { return Activity(2*place + 2) }

// Place returns the activity's place, and whether it is the work before that.
func (a Activity) Place() (place int, isWork bool) { return int(a-1) / 2, a%2 == 1 }

// Blame is the waiting that each call and the work before it caused, in nanoseconds. It adds up to all the waits.
type Blame struct {
	// Before is for the work before each call, and InCall for the call itself.
	Before, InCall []float64
	// Chief has, for each call that waited, the activity that bears most of the blame.
	// It is zero if most passes on to earlier waits.
	Chief []Activity
}

// blamer follows Böhme and others, "Identifying the root causes of wait states in large-scale parallel applications".
//
// A wait arises between the time that two threads last met and the entry of its cause. It is shared out, by
// their lengths, between the activities on which the late thread spent longer, and that thread's own waits.
// Those carry their shares on to their own causes, so the waits are taken from last to first.
type blamer struct {
	*Run
	result Blame
	passed []float64 // by call: what later waits have passed on to its wait, or settled

	// These describe the wait at hand. The activities are those of the late thread, and only their times are valid.
	lateParts, waiterParts []part
	activities             []Activity
	times                  []activityTimes

	// Threads that seldom meet have long stretches to compare. To keep the time linear, the waits of a phase share a budget of calls.
	budget, waits int
	// charges counts the waits that have been charged.
	charges  int
	hasPolls bool
}

// activityTimes is how long the late thread took for an activity, and how much longer than the waiter.
type activityTimes struct {
	spent, excess time.Duration
	rate          float64 // the blame for each nanosecond that it spent
	charge        int     // the value of charges for which all this holds
}

const settled = -1

// Blame charges each wait to the work that caused it. Do not modify the result. It fails only if ctx ends.
func (r *Run) Blame(ctx context.Context) (*Blame, error) { return r.blame(ctx) }

func (r *Run) findBlame(ctx context.Context) (*Blame, error) {
	order, err := r.order(ctx)
	if err != nil {
		return nil, err
	}
	b := &blamer{Run: r, passed: make([]float64, r.Calls()), times: make([]activityTimes, 2*len(r.Places)+1)}
	b.result = Blame{make([]float64, r.Calls()), make([]float64, r.Calls()), make([]Activity, r.Calls())}
	b.hasPolls = slices.ContainsFunc(r.Places, func(p Place) bool { return p.Failed })
	starts := slices.Concat([]int{0}, order.phaseEnds)
	for i, end := range slices.Backward(order.phaseEnds) {
		if err := b.chargePhase(ctx, order.calls[starts[i]:end]); err != nil {
			return nil, err
		}
	}
	result := b.result // without the working memory
	return &result, nil
}

func (b *blamer) chargePhase(ctx context.Context, calls []Call) error {
	const callsEach, spareCalls = 3, 1 << 21
	b.budget, b.waits = callsEach*len(calls)+spareCalls*len(calls)/max(b.basis.events, 1), 0
	for _, c := range calls {
		if b.cause[c] != None {
			b.waits++
		}
	}
	for i, c := range slices.Backward(calls) {
		if i%callsPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if b.hasPolls && b.Places[b.place[c]].Failed {
			continue
		}
		if b.cause[c] != None {
			b.result.Chief[c] = b.charge(c, b.settle(c))
		}
		if b.hasPolls && b.Places[b.place[c]].interruptsPolling() {
			b.chargePollsBefore(c)
		}
	}
	return nil
}

// settle returns the cost of a wait, with all that was passed on to it.
func (b *blamer) settle(c Call) float64 {
	cost := float64(b.Waited(c)) + b.passed[c]
	b.passed[c] = settled
	b.waits--
	return cost
}

// chargePollsBefore takes the failed polls of a loop as one wait.
func (b *blamer) chargePollsBefore(end Call) {
	first, cost := end, 0.0
	for c := end - 1; c >= b.Threads[b.thread[end]].First && !b.Places[b.place[c]].interruptsPolling(); c-- {
		if b.cause[c] != None && b.passed[c] != settled {
			first = c
			cost += b.settle(c)
		}
	}
	if first == end {
		return
	}
	chief := b.charge(first, cost)
	for c := first; c < end; c++ {
		b.result.Chief[c] = chief
	}
}

// part is what a thread did in a stretch of time at one call: the work before it, its waiting, and the rest of its time.
type part struct {
	work, wait, rest time.Duration
	place            int32
}

// appendParts appends what a thread did from a time until the entry of a call, the last first.
// It goes back no further than the end of the wait in the last meeting.
func (r *Run) appendParts(parts []part, end Call, since time.Duration) []part {
	first := r.Threads[r.thread[end]].First
	for c := end; c >= first && r.exit[c] > since; c-- {
		p, entry := part{place: r.place[c]}, max(r.entry[c], since)
		if c < end && r.isMeeting[c] {
			p.rest = r.exit[c] - max(r.waitEnd(c), since)
			return append(parts, p)
		}
		if c > first {
			p.work = entry - min(entry, max(r.exit[c-1], since))
		}
		if c < end {
			waitEnd := max(r.waitEnd(c), since)
			p.wait, p.rest = waitEnd-entry, r.exit[c]-waitEnd
		}
		parts = append(parts, p)
	}
	return parts
}

// charge shares out the cost of a call's wait, and returns the activity that gets the most.
func (b *blamer) charge(waiter Call, cost float64) Activity {
	b.charges++
	late := b.cause[waiter]
	since := b.lastLevel(waiter, late)
	b.lateParts, b.waiterParts = b.appendParts(b.lateParts[:0], late, since), b.appendParts(b.waiterParts[:0], waiter, since)
	var ownWaits time.Duration
	for i, p := range b.lateParts {
		b.spend(workBefore(p.place), p.work)
		b.spend(timeIn(p.place), p.rest)
		if p.wait > 0 && b.passed[late-Call(i)] != settled {
			ownWaits += p.wait
		}
	}
	for _, p := range b.waiterParts {
		b.times[workBefore(p.place)].excess -= p.work
		b.times[timeIn(p.place)].excess -= p.rest
	}
	chief, most, total := Activity(0), ownWaits, ownWaits
	for _, a := range b.activities {
		excess := b.times[a].excess
		total += max(0, excess)
		if excess > most {
			chief, most = a, excess
		}
	}
	if total == 0 {
		// The late thread began late, or the clocks are off.
		chief = workBefore(b.place[late])
		b.result.Before[late] += cost
	} else {
		b.shareOut(late, cost/float64(total))
	}
	b.activities = b.activities[:0]
	return chief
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
func (b *blamer) shareOut(late Call, rate float64) {
	for _, a := range b.activities {
		t := &b.times[a]
		t.rate = rate * float64(max(0, t.excess)) / float64(t.spent)
	}
	for i, p := range b.lateParts {
		c := late - Call(i)
		if p.work > 0 {
			b.result.Before[c] += float64(p.work) * b.times[workBefore(p.place)].rate
		}
		if p.rest > 0 {
			b.result.InCall[c] += float64(p.rest) * b.times[timeIn(p.place)].rate
		}
		if p.wait > 0 && b.passed[c] != settled {
			b.passed[c] += rate * float64(p.wait)
		}
	}
}
