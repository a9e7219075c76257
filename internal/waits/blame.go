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

	// excess has, by activity, how much longer the late thread took, and spent how long it took in all.
	excess, spent []time.Duration
	touched       []Activity

	// Threads that seldom meet have long stretches to compare. To keep the time linear, all waits share a budget of calls.
	budget, waits int
}

const settled = -1

// Blame charges each wait to the work that caused it. It fails only if ctx ends.
func (r *Run) Blame(ctx context.Context) (*Blame, error) {
	order, err := r.order(ctx)
	if err != nil {
		return nil, err
	}
	const callsEach, spareCalls = 8, 1 << 24
	b := &blamer{Run: r, passed: make([]float64, r.Calls()), budget: callsEach*r.Calls() + spareCalls}
	b.result = Blame{make([]float64, r.Calls()), make([]float64, r.Calls()), make([]Activity, r.Calls())}
	b.excess, b.spent = make([]time.Duration, 2*len(r.Places)+1), make([]time.Duration, 2*len(r.Places)+1)
	for _, cause := range r.cause {
		if cause != None {
			b.waits++
		}
	}
	hasPolls := slices.ContainsFunc(r.Places, func(p Place) bool { return p.Failed })
	for i, c := range slices.Backward(order) {
		if i%callsPerCheck == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if hasPolls && r.Places[r.place[c]].Failed {
			continue
		}
		if r.cause[c] != None {
			b.result.Chief[c] = b.charge(c, b.settle(c))
		}
		if hasPolls && r.Places[r.place[c]].interruptsPolling() {
			b.chargePollsBefore(c)
		}
	}
	return &b.result, nil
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

// charge shares out the cost of a call's wait, and returns the activity that gets the most.
func (b *blamer) charge(waiter Call, cost float64) Activity {
	late := b.cause[waiter]
	since := b.lastMeeting(waiter, late)
	var ownWaits time.Duration
	b.eachPart(waiter, since, func(c Call, work, _, rest time.Duration) {
		b.count(workBefore(b.place[c]), -work, 0)
		b.count(timeIn(b.place[c]), -rest, 0)
	})
	b.eachPart(late, since, func(c Call, work, wait, rest time.Duration) {
		b.count(workBefore(b.place[c]), work, work)
		b.count(timeIn(b.place[c]), rest, rest)
		if b.passed[c] != settled {
			ownWaits += wait
		}
	})
	chief, most, total := Activity(0), ownWaits, ownWaits
	for _, a := range b.touched {
		total += max(0, b.excess[a])
		if b.excess[a] > most {
			chief, most = a, b.excess[a]
		}
	}
	if total == 0 {
		// The late thread began late, or the clocks are off.
		chief = workBefore(b.place[late])
		b.result.Before[late] += cost
	} else {
		b.shareOut(late, since, cost/float64(total))
	}
	for _, a := range b.touched {
		b.excess[a], b.spent[a] = 0, 0
	}
	b.touched = b.touched[:0]
	return chief
}

func (b *blamer) count(a Activity, excess, spent time.Duration) {
	if excess == 0 {
		return
	}
	// The waiter's times are counted first, so the two are zero only for an activity that is new.
	if b.excess[a] == 0 && b.spent[a] == 0 {
		b.touched = append(b.touched, a)
	}
	b.excess[a] += excess
	b.spent[a] += spent
}

// shareOut charges each nanosecond of excess and of waiting with a rate.
func (b *blamer) shareOut(late Call, since time.Duration, rate float64) {
	share := func(a Activity, part time.Duration) float64 {
		return rate * float64(b.excess[a]) * float64(part) / float64(b.spent[a])
	}
	b.eachPart(late, since, func(c Call, work, wait, rest time.Duration) {
		if a := workBefore(b.place[c]); work > 0 && b.excess[a] > 0 {
			b.result.Before[c] += share(a, work)
		}
		if a := timeIn(b.place[c]); rest > 0 && b.excess[a] > 0 {
			b.result.InCall[c] += share(a, rest)
		}
		if wait > 0 && b.passed[c] != settled {
			b.passed[c] += rate * float64(wait)
		}
	})
}

// eachPart visits what a thread did from a time until the entry of a call: for
// each call the work before it, its waiting, and the rest of its time.
func (r *Run) eachPart(end Call, since time.Duration, visit func(c Call, work, wait, rest time.Duration)) {
	first := r.Threads[r.thread[end]].First
	for c := end; c >= first && r.exit[c] > since; c-- {
		var work, wait, rest time.Duration
		entry := max(r.entry[c], since)
		if c > first {
			work = entry - min(entry, max(r.exit[c-1], since))
		}
		if c < end {
			waitEnd := max(r.waitEnd(c), since)
			wait, rest = waitEnd-entry, r.exit[c]-waitEnd
		}
		visit(c, work, wait, rest)
	}
}
