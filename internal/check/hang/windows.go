package hang

import (
	"fmt"
	"slices"

	"github.com/tracecomp/tracecomp/internal/check/diagnose"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/graph/epoch"
	"github.com/tracecomp/tracecomp/trace"
)

func (h *Hang) indexed(c diagnose.Call) causal.Call {
	rank, _ := h.graph.RankIndex(c.Rank.Number())
	return causal.Call{Rank: rank, Event: c.Event}
}

// needOnWindow returns the ranks that keep a call on a window from having its epoch, or nil if none does.
func (h *Hang) needOnWindow(start diagnose.Call) *need {
	if own := h.graph.Epochs().Of(h.indexed(start)); own != nil {
		return h.absentFromEpoch(start, own)
	}
	return h.holdersOfLock(start)
}

func (h *Hang) absentFromEpoch(start diagnose.Call, own *epoch.Epoch) *need {
	absent := own.Absent
	if target := start.Rank.Peer(start.Event); target >= 0 {
		absent = slices.DeleteFunc(slices.Clone(absent), func(rank int) bool { return rank != target })
	}
	if len(absent) == 0 {
		return nil
	}
	n := h.newNeed(absent)
	n.purpose = " to call MPI_Win_post"
	if start.Function().Epoch == trace.EpochWait {
		n.purpose = " to call MPI_Win_complete"
	}
	return n
}

func (h *Hang) holdersOfLock(start diagnose.Call) *need {
	var ranks []int
	var first diagnose.Call
	for _, queue := range h.graph.Epochs().Rivals(h.indexed(start)) {
		for _, lock := range h.heldIn(queue) {
			if lock.Rank == start.Rank || h.isAfterLock(lock) {
				continue
			}
			if ranks == nil {
				first = lock
			}
			ranks = append(ranks, lock.Rank.Number())
		}
	}
	if ranks == nil {
		return nil
	}
	n := h.newNeed(slices.Compact(slices.Sorted(slices.Values(ranks))))
	n.purpose, n.lock = " to release a lock", first
	return n
}

// heldIn returns the calls that took those of some locks which were never released.
func (h *Hang) heldIn(queue *epoch.Queue) []diagnose.Call {
	held, known := h.held[queue]
	if known {
		return held
	}
	for _, lock := range queue.Locks {
		r := h.trace.Ranks()[lock.Rank]
		if lock.Close == epoch.Never && lock.Open != epoch.Never && r.Status(lock.Open) == trace.Returned {
			held = append(held, diagnose.Call{Rank: r, Event: lock.Open})
		}
	}
	h.held[queue] = held
	return held
}

// isAfterLock reports whether a rank is blocked under a lock. It may then still be waiting for that, since a library may take it late.
func (h *Hang) isAfterLock(lock diagnose.Call) bool {
	r, own := lock.Rank, h.ranks[lock.Rank.Number()]
	return own != nil && slices.ContainsFunc(own.calls, func(c *Call) bool {
		sameTarget := r.Peer(c.Event) == r.Peer(lock.Event) || r.Peer(lock.Event) < 0
		return r.Comm(c.Event) == r.Comm(lock.Event) && sameTarget && !c.Function().Joint
	})
}

// describeLock says who holds what.
func (h *Hang) describeLock(lock diagnose.Call) string {
	what := "a shared lock on all ranks"
	if target := lock.Rank.Peer(lock.Event); target >= 0 {
		what = fmt.Sprintf("a shared lock on rank %d", target)
		if lock.Rank.Arguments(lock.Event).HasMode("exclusive") {
			what = fmt.Sprintf("the exclusive lock on rank %d", target)
		}
	}
	return fmt.Sprintf("rank %d has held %s since its %s", lock.Rank.Number(), what, diagnose.Name(h.trace, lock))
}
