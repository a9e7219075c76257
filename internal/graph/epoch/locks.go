package epoch

import (
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// everyone is the target of MPI_Win_lock_all.
const everyone = -1

// Queue is some locks on one window, by rank and then in order.
type Queue struct{ Locks []*Epoch }

// queueKey names the locks on one target. For everyone, it names the locks of all targets at once, or else the exclusive locks of any.
type queueKey struct {
	window, target int
	onlyExclusive  bool
}

func (e *Epochs) addLock(o owner, event int, exclusive bool) {
	lock := &Epoch{Rank: o.rank, Open: event, Close: Never, Exclusive: exclusive}
	e.byOwner[o] = append(e.byOwner[o], lock)
	keys := []queueKey{{o.window, o.target, false}}
	if exclusive {
		keys = append(keys, queueKey{o.window, o.target, true}, queueKey{o.window, everyone, true})
	}
	for _, key := range keys {
		if e.queues[key] == nil {
			e.queues[key] = new(Queue)
		}
		e.queues[key].Locks = append(e.queues[key].Locks, lock)
	}
}

// HasLocks reports whether Rivals can find any.
func (e *Epochs) HasLocks() bool { return len(e.queues) > 0 }

// Rivals returns the locks that conflict with the one under which a call is made. Some may be the caller's own.
// A library may take a lock late, so this holds for an access, a flush or an unlock as for the lock itself.
func (e *Epochs) Rivals(c causal.Call) (rivals []*Queue) {
	o := e.ownerOf(c)
	if o.opener != trace.EpochLock || !e.isOnWindow(e.trace.Ranks()[c.Rank], c.Event) {
		return nil
	}
	keys := []queueKey{{o.window, o.target, true}}
	if own := e.around(o, c.Event); own != nil && own.Exclusive {
		keys = []queueKey{{o.window, o.target, false}, {o.window, everyone, false}}
	}
	for _, key := range keys {
		if q := e.queues[key]; q != nil {
			rivals = append(rivals, q)
		}
	}
	return rivals
}
