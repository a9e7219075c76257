package waits

import (
	"slices"
	"sort"
	"sync"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/trace"
)

// releases has the calls that end each queue's locks, in the order of their entries.
type releases struct {
	mu      sync.Mutex
	byQueue map[*epoch.Queue][]moment
}

// addWindowNeeds is for a call that may wait for a lock, or for the other side of a post-start epoch.
// A library may put such a wait off until an access or the epoch's end, so the times say which call waited.
func (f *finder) addWindowNeeds(c *call, known *releases) {
	if c.function.Joint || causal.TargetOf(trace.Local, c.function, causal.May) == causal.Nothing {
		return
	}
	for i := range c.rows {
		event, last, kind := causal.Call{Rank: c.rank, Event: c.first + i}, moment{entry: never}, Lock
		if own := f.graph.Epochs().Of(event); own != nil {
			last, kind = f.lastPartner(c, own, c.events.Peer(event.Event)), LateEpoch
		} else if f.graph.Epochs().HasLocks() {
			last = f.lastRelease(c, f.graph.Epochs().Rivals(event), known)
		}
		if last.entry != never {
			c.add(i, kind, false).last = last
		}
	}
}

// lastPartner returns the last that came before the call returned. An access needs only its target.
func (f *finder) lastPartner(c *call, own *epoch.Epoch, target int) moment {
	last := moment{entry: never}
	for _, partner := range own.Met {
		if target >= 0 && f.ranks[partner.Rank].Number() != target {
			continue
		}
		if other := f.momentOf(partner); last.entry < other.entry && other.entry <= c.exit {
			last = other
		}
	}
	return last
}

// lastRelease returns the last release of a rival lock during the call, if that returns soon after.
func (f *finder) lastRelease(c *call, rivals []*epoch.Queue, known *releases) moment {
	last := moment{entry: never}
	for _, queue := range rivals {
		calls := known.of(f, queue)
		i := sort.Search(len(calls), func(i int) bool { return calls[i].entry > c.exit }) - 1
		if i >= 0 && calls[i].Rank != c.rank && calls[i].entry > last.entry {
			last = calls[i]
		}
	}
	if last.entry == never || !returnsSoonAfter(c.entry, last.entry, c.exit) {
		return moment{entry: never}
	}
	return last
}

func (r *releases) of(f *finder, queue *epoch.Queue) []moment {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls, known := r.byQueue[queue]
	if known {
		return calls
	}
	for _, lock := range queue.Locks {
		if lock.Close != epoch.Never {
			calls = append(calls, f.momentOf(causal.Call{Rank: lock.Rank, Event: lock.Close}))
		}
	}
	slices.SortFunc(calls, compareMoments)
	r.byQueue[queue] = calls
	return calls
}
