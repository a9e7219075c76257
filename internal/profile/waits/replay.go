package waits

import (
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// replay plays a run again, in several ways at once. Each of those is a trial.
//
// Each call returns as long after the last entry that it needs as it did in the run.
// With a Model, that says instead how long messages and collectives take.
// Messages meet the same receives, so a program that adapts to delays would do better.
type replay struct {
	*sweep
	// freeIn has, by tally, the trials in which its calls take no time beyond their waiting.
	freeIn   [][]int
	remedies []remedy
	// The trials from firstSpare on each lack the calls that are spare for one reason.
	spares     *SpareCalls
	firstSpare int
	leaderOf   func(phase int) int

	// width is the length of all times.
	width   int
	threads []replayedThread
	entries *Moments               // by call
	groups  map[int]*replayedGroup // by first seat
	// ends has the last return so far.
	ends Times
	// released is the index of the need that was last given up.
	released int

	// If model is set, it times the calls that have no stored needs. GivesUp is the thread whose next wait for it is dropped, or negative.
	model   Model
	givesUp int
}

// Times has one moment as it was in the run, and then as it is in each trial.
type Times []time.Duration

// raise makes each time at least that of another moment, less some offset.
func (t Times) raise(other Times, offset time.Duration) {
	other = other[:len(t)]
	for i := range t {
		t[i] = max(t[i], other[i]-offset)
	}
}

// remedy is the changes in the work for two trials in a row: the one that spreads it, and the one that drops it.
type remedy struct {
	trial   int
	changes *spool.Column[change]
	// If wholePhases is set, it takes the place of changes in the phases that the suspect leads.
	wholePhases *spool.Column[change]
	suspect     int
}

type replayedThread struct {
	// ready is when the thread's call was entered, and all of its needs that have been met.
	ready Times
	// need is the index of its first need that is not met.
	need, phase int
	// changes has those of each remedy in the thread's phase.
	changes []*spool.Column[change]
}

// replayedGroup is a group that some call waits for.
type replayedGroup struct {
	// latest has, for each of its first members, the last entry up to that one.
	latest  Times
	waiters int32
}

// play returns the wall time of each trial. It drops a need from each cycle, which only a damaged trace has.
func (p *replay) play(ctx context.Context) (Times, error) {
	start, _ := p.Span()
	p.entries = NewMoments(p.needs.uses, p.width)
	p.groups, p.ends, p.released, p.givesUp = map[int]*replayedGroup{}, slices.Repeat(Times{start}, p.width), -1, -1
	p.threads = make([]replayedThread, len(p.Threads))
	for i, t := range p.Threads {
		own := &p.threads[i]
		own.ready, own.need = slices.Repeat(Times{p.At(t.First).Entry}, p.width), t.First
		p.beginPhase(own)
		p.entries.Keep(t.First, own.ready)
		if p.model != nil {
			p.model.Enter(i, p.At(t.First), 0, own.ready)
		}
	}
	for {
		if err := p.run(ctx, p.advance); err != nil {
			return nil, err
		}
		stuck, waits := p.scheduler.LowestWaiting()
		if !waits {
			break
		}
		thread := p.scheduler.Cycle(stuck)[0]
		if p.At(p.next[thread]).is(hasNeeds) {
			p.released = p.threads[thread].need
		} else {
			p.givesUp = thread
		}
		p.scheduler.Resume(thread)
	}
	for i := range p.ends {
		p.ends[i] -= start
	}
	return p.ends, nil
}

func (p *replay) beginPhase(t *replayedThread) {
	t.changes = t.changes[:0]
	for _, r := range p.remedies {
		if r.wholePhases != nil && p.leaderOf(t.phase) == r.suspect {
			t.changes = append(t.changes, r.wholePhases)
		} else {
			t.changes = append(t.changes, r.changes)
		}
	}
}

func (p *replay) advance(thread int) {
	t, end := &p.threads[thread], p.Threads[thread].End
	for c := p.next[thread]; c < end; c = p.next[thread] {
		x := p.At(c)
		if p.pausesAt(thread, x) || x.is(hasNeeds) && p.meet(thread, c, x) {
			return
		}
		if p.model != nil && !x.is(hasNeeds) {
			if p.model.Return(waiter{p}, thread, x, t.ready) {
				return
			}
			t.ready[0] = x.Exit
		}
		if x.is(isMeeting) {
			t.phase++
			p.beginPhase(t)
		}
		if c+1 < end {
			next := p.At(c + 1)
			p.leave(t, x, next.Entry)
			p.enter(thread, c+1, next, next.Entry-x.Exit)
		} else {
			p.leave(t, x, x.Exit)
			p.ends.raise(t.ready, 0)
		}
		p.next[thread]++
		p.scheduler.Pass(thread, c+2)
	}
}

// meet is await, except that a spare call takes no time in the trial that lacks it.
func (p *replay) meet(thread int, c Call, x *Record) (waits bool) {
	reason, isSpare := p.spares.reasonOf(c, x)
	if !isSpare {
		return p.await(thread, x.Exit)
	}
	ready, trial := p.threads[thread].ready, p.firstSpare+int(reason)
	entry := ready[trial]
	waits = p.await(thread, x.Exit)
	if ready[trial] = entry; !waits {
		ready[trial] -= x.Exit - ready[0] // leave adds that
	}
	return waits
}

// await takes in the entries that a thread's call needs, and reports whether it must wait for one.
func (p *replay) await(thread int, exit time.Duration) bool {
	t := &p.threads[thread]
	for {
		n := *p.needs.list.At(t.need)
		if t.need != p.released {
			var entry Times
			if n&isSeat != 0 {
				entry = p.awaitMembers(thread, n.index())
			} else if !p.scheduler.AwaitPosition(thread, p.threadOf(n.index()), n.index()) {
				entry = p.entries.Take(n.index())
			}
			if entry == nil {
				return true
			}
			// What is left of the clocks' errors can put an entry after the return.
			t.ready.raise(entry, max(0, entry[0]-exit))
		}
		t.need++
		if n&endsCall != 0 {
			return false
		}
	}
}

// awaitMembers returns the last entry among a group's members up to a seat, or nil if the thread must wait.
func (p *replay) awaitMembers(thread, seat int) Times {
	place := int(p.needs.seats.At(seat).place)
	first := seat - place
	waiters := p.needs.seats.At(first).waiters
	if p.scheduler.Await(thread, causal.ForMembers(first, place+1, int(waiters))) {
		return nil
	}
	g := p.groups[first]
	if g == nil {
		g = &replayedGroup{latest: make(Times, 0, (place+1)*p.width), waiters: waiters}
		p.groups[first] = g
	}
	for i := len(g.latest) / p.width; i <= place; i++ {
		g.latest = append(g.latest, p.entries.Take(p.needs.seats.At(first+i).member)...)
		if i > 0 {
			g.latest[i*p.width:].raise(g.latest[(i-1)*p.width:], 0)
		}
	}
	if g.waiters--; g.waiters == 0 {
		delete(p.groups, first)
	}
	return g.latest[place*p.width:][:p.width]
}

// leave moves a thread that is ready in a call on to a later moment of the run.
func (p *replay) leave(t *replayedThread, x *Record, until time.Duration) {
	ready := t.ready
	beyondWaiting, step := x.Exit-ready[0], until-ready[0]
	if x.is(isFailed) && p.model == nil {
		step -= x.Wait // the call that ends the loop waits instead
		beyondWaiting -= x.Wait
	}
	for i := range ready {
		ready[i] += step
	}
	ready[0] = until
	for _, trial := range p.freeIn[x.Tally] {
		ready[trial] -= beyondWaiting
	}
}

func (p *replay) enter(thread int, c Call, x *Record, work time.Duration) {
	t := &p.threads[thread]
	for i, changes := range t.changes {
		by, trial := changes.At(c), p.remedies[i].trial
		t.ready[trial] += by.spread
		t.ready[trial+1] += by.drop
	}
	if p.model != nil {
		p.model.Enter(thread, x, work, t.ready)
	}
	p.entries.Keep(c, t.ready)
}
