package misuse

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

var (
	outsideEpoch   = diagnose.Cause{Kind: diagnose.EpochError, Name: "outside an epoch"}
	neverClosed    = diagnose.Cause{Kind: diagnose.EpochError, Name: "an epoch is never closed"}
	needsLock      = diagnose.Cause{Kind: diagnose.EpochError, Name: "a request outside a lock's epoch"}
	falseAssertion = diagnose.Cause{Kind: diagnose.EpochError, Name: "a fence that should end no epoch ends one"}
)

const (
	none     = -1
	allRanks = trace.NoPeer // the target of MPI_Win_lock_all
)

// epochs is what a rank has open on one window. Each is given by the event that opened it, or is none.
type epochs struct {
	locks       map[int]int // by target
	start, post int
	// afterFence means that a fence has opened an epoch, and fenced is the first access in that.
	afterFence bool
	fenced     int
}

func (f *finder) checkEpochs(r *trace.Rank) {
	omitted := store.Of(r).Omitted
	if !f.hasWindows || omitted != nil && omitted.Before.Events > 0 {
		return
	}
	windows := map[int]*epochs{}
	for i := range r.Len() {
		c, window := diagnose.Call{Rank: r, Event: i}, r.Comm(i)
		if f.trace.Comms()[window].Object != trace.ObjectWindow || r.Arguments(i).Error != "" || r.Peer(i) == trace.NullPeer {
			continue
		}
		if windows[window] == nil {
			windows[window] = &epochs{locks: map[int]int{}, start: none, post: none, fenced: none}
		}
		f.checkAssertion(c, windows[window])
		if !windows[window].follow(c) {
			f.Add(outsideEpoch, c, func() string { return f.describeOutside(c) })
		} else if givesRequest(c.Function()) && !windows[window].isLocked(r.Peer(i)) {
			f.Add(needsLock, c, func() string {
				return f.describeCall(c) + " in an epoch of a fence or of MPI_Win_start, and MPI allows that call only under a lock"
			})
		}
		if c.Function().Frees {
			f.reportOpen(r, windows[window], "it freed the window")
			delete(windows, window)
		}
	}
	if diagnose.HasFinished(r) {
		for _, window := range slices.Sorted(maps.Keys(windows)) {
			f.reportOpen(r, windows[window], "MPI_Finalize")
		}
	}
}

// givesRequest holds for MPI_Rput, MPI_Rget, MPI_Raccumulate and MPI_Rget_accumulate.
func givesRequest(f *trace.Function) bool {
	return f.Class == trace.ClassOneSided && strings.HasPrefix(f.Name, "MPI_R")
}

func (f *finder) checkAssertion(c diagnose.Call, e *epochs) {
	if e.fenced != none && c.Function().Epoch == trace.EpochFence && argumentsOf(c).HasMode("noprecede") {
		f.Add(falseAssertion, c, func() string {
			access := diagnose.Name(f.trace, diagnose.Call{Rank: c.Rank, Event: e.fenced})
			return f.describeCall(c) + " with MPI_MODE_NOPRECEDE, although that fence must complete its " + access
		})
	}
}

// follow takes in a call, and reports whether the epoch that it needs is open.
func (e *epochs) follow(c diagnose.Call) bool {
	r, target := c.Rank, c.Rank.Peer(c.Event)
	wasOpen := true
	switch c.Function().Epoch {
	case trace.EpochFence:
		e.afterFence, e.fenced = !r.Arguments(c.Event).HasMode("nosucceed"), none
	case trace.EpochLock:
		e.locks[target] = c.Event
	case trace.EpochUnlock:
		wasOpen = e.isLocked(target)
		delete(e.locks, target)
	case trace.EpochFlush:
		wasOpen = e.isLocked(target)
	case trace.EpochStart:
		e.start = c.Event
	case trace.EpochComplete:
		wasOpen, e.start = e.start != none, none
	case trace.EpochPost:
		e.post = c.Event
	case trace.EpochWait:
		if r.Status(c.Event) == trace.Returned {
			wasOpen, e.post = e.post != none, none
		}
	case trace.EpochNone:
		wasOpen = c.Function().Class != trace.ClassOneSided || e.access(c)
	}
	return wasOpen
}

func (e *epochs) isLocked(target int) bool {
	_, own := e.locks[target]
	_, all := e.locks[allRanks]
	return own || all || target == allRanks && len(e.locks) > 0
}

func (e *epochs) access(c diagnose.Call) bool {
	target := c.Rank.Peer(c.Event)
	if e.isLocked(target) {
		return true
	}
	if e.start != none {
		group := c.Rank.Arguments(e.start).Group
		return group.Len() == 0 || target < 0 || group.Contains(target)
	}
	if e.afterFence && e.fenced == none {
		e.fenced = c.Event
	}
	return e.afterFence
}

func (f *finder) describeCall(c diagnose.Call) string {
	text := fmt.Sprintf("rank %d called %s", c.Rank.Number(), c.Function().Name)
	if target := c.Rank.Peer(c.Event); target >= 0 {
		text += fmt.Sprintf(" for rank %d", target)
	}
	return text + diagnose.On(f.trace, c)
}

func (f *finder) describeOutside(c diagnose.Call) string {
	if c.Function().Class == trace.ClassOneSided {
		return f.describeCall(c) + ", and no fence, lock or MPI_Win_start had opened an epoch for that"
	}
	return f.describeCall(c) + ", and no epoch of that kind was open"
}

func (f *finder) reportOpen(r *trace.Rank, e *epochs, end string) {
	for _, event := range append(slices.Sorted(maps.Values(e.locks)), e.start, e.post, e.fenced) {
		if c := (diagnose.Call{Rank: r, Event: event}); event != none {
			f.Add(neverClosed, c, func() string {
				return fmt.Sprintf("rank %d called %s%s, and did not close that epoch before %s", r.Number(), c.Function().Name, diagnose.On(f.trace, c), end)
			})
		}
	}
}
