// Package epoch matches the calls that synchronise one-sided accesses without being collective:
// each MPI_Win_start with its targets' MPI_Win_post, and each lock with its rivals.
package epoch

import (
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// Never stands for the event of a call that has not been made.
const Never = -1

// Epoch is the events of one rank from a call that opens an epoch to the one that closes it.
type Epoch struct {
	// Rank is an index into the trace's Ranks.
	Rank        int
	Open, Close int
	// Exclusive is for a lock.
	Exclusive bool
	// Met and Absent are for a start or a post. Met has the partners' calls that it needs: for a start their posts, and for
	// a post their MPI_Win_complete. Absent has the world ranks of the partners that never made that call.
	Met    []causal.Call
	Absent []int
	// Index numbers the starts and posts.
	Index int

	group trace.RankSet
}

// Epochs is those of a run. It is immutable.
type Epochs struct {
	trace *trace.Trace
	// byOwner has each rank's epochs of one sort, in order.
	byOwner map[owner][]*Epoch
	// matched has the starts and the posts, by Index.
	matched []*Epoch
	queues  map[queueKey]*Queue
}

// owner is a rank's starts, posts or locks on one window. Only a lock has a target.
type owner struct {
	rank, window, target int
	opener               trace.Epoch
}

// Match finds none in a trace whose ranks lack some of their earlier calls.
func Match(t *trace.Trace) *Epochs {
	e := &Epochs{trace: t, byOwner: map[owner][]*Epoch{}, queues: map[queueKey]*Queue{}}
	opens := func(f trace.Function) bool {
		return f.Epoch == trace.EpochLock || f.Epoch == trace.EpochStart || f.Epoch == trace.EpochPost
	}
	beginsLate := func(r *trace.Rank) bool { return store.Of(r).Omitted != nil && store.Of(r).Omitted.Before.Events > 0 }
	if !slices.ContainsFunc(t.Functions(), opens) || slices.ContainsFunc(t.Ranks(), beginsLate) {
		return e
	}
	for rank, r := range t.Ranks() {
		for i := range r.Len() {
			if r.Function(i).Epoch != trace.EpochNone && e.isOnWindow(r, i) {
				e.add(causal.Call{Rank: rank, Event: i})
			}
		}
	}
	e.pairUp()
	return e
}

func (e *Epochs) isOnWindow(r *trace.Rank, i int) bool {
	return e.trace.Comms()[r.Comm(i)].Object == trace.ObjectWindow && r.Peer(i) != trace.NullPeer && r.Arguments(i).Error == ""
}

// ownerOf returns whose epoch a call opens, closes or flushes.
func (e *Epochs) ownerOf(c causal.Call) owner {
	r := e.trace.Ranks()[c.Rank]
	o := owner{rank: c.Rank, window: r.Comm(c.Event), target: everyone}
	switch r.Function(c.Event).Epoch {
	case trace.EpochStart, trace.EpochComplete:
		o.opener = trace.EpochStart
	case trace.EpochPost, trace.EpochWait:
		o.opener = trace.EpochPost
	default:
		o.opener, o.target = trace.EpochLock, max(r.Peer(c.Event), everyone)
	}
	return o
}

func (e *Epochs) add(c causal.Call) {
	r, o := e.trace.Ranks()[c.Rank], e.ownerOf(c)
	switch sort := r.Function(c.Event).Epoch; sort {
	case trace.EpochStart, trace.EpochPost:
		opened := &Epoch{Rank: c.Rank, Open: c.Event, Close: Never, Index: len(e.matched), group: r.Arguments(c.Event).Group}
		e.byOwner[o], e.matched = append(e.byOwner[o], opened), append(e.matched, opened)
	case trace.EpochLock:
		e.addLock(o, c.Event, r.Arguments(c.Event).HasMode("exclusive"))
	case trace.EpochUnlock, trace.EpochComplete, trace.EpochWait:
		if open := e.around(o, c.Event); open != nil && r.Status(c.Event) != trace.Failed {
			open.Close = c.Event
		}
	default:
	}
}

// around returns the owner's epoch that an event lies in, or nil.
func (e *Epochs) around(o owner, event int) *Epoch {
	own := e.byOwner[o]
	i := sort.Search(len(own), func(i int) bool { return own[i].Open > event }) - 1
	if i < 0 || own[i].Close != Never && own[i].Close < event {
		return nil
	}
	return own[i]
}

// pairUp matches an origin's nth start that names a target with that target's nth post that names the origin.
func (e *Epochs) pairUp() {
	type pair struct {
		window, own, partner int // world ranks
		isStart              bool
	}
	pairOf := func(own *Epoch, partner int) pair {
		r := e.trace.Ranks()[own.Rank]
		return pair{r.Comm(own.Open), r.Number(), partner, r.Function(own.Open).Epoch == trace.EpochStart}
	}
	naming := map[pair][]*Epoch{}
	for _, own := range e.matched {
		for partner := range ranksIn(e.trace, own.group) {
			key := pairOf(own, partner)
			naming[key] = append(naming[key], own)
		}
	}
	turns := map[pair]int{}
	for _, own := range e.matched {
		for partner := range ranksIn(e.trace, own.group) {
			key := pairOf(own, partner)
			others, turn := naming[pair{key.window, partner, key.own, !key.isStart}], turns[key]
			turns[key]++
			switch {
			case turn >= len(others), !key.isStart && others[turn].Close == Never:
				own.Absent = append(own.Absent, partner)
			case key.isStart:
				own.Met = append(own.Met, causal.Call{Rank: others[turn].Rank, Event: others[turn].Open})
			default:
				own.Met = append(own.Met, causal.Call{Rank: others[turn].Rank, Event: others[turn].Close})
			}
		}
	}
}

// Matched returns the start or post with an Index.
func (e *Epochs) Matched(index int) *Epoch { return e.matched[index] }

// Of returns the start or the post whose epoch a call opens, closes, or makes an access in. It returns nil if there is none.
func (e *Epochs) Of(c causal.Call) *Epoch {
	if len(e.matched) == 0 {
		return nil
	}
	o := e.ownerOf(c)
	if e.trace.Ranks()[c.Rank].Function(c.Event).Class == trace.ClassOneSided {
		o.opener, o.target = trace.EpochStart, everyone
	}
	if o.opener == trace.EpochLock {
		return nil
	}
	return e.around(o, c.Event)
}
