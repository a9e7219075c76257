package stream

import (
	"slices"
	"sort"

	"github.com/tracecomp/tracecomp/trace"
)

// queue holds a rank's sends, or its receives, in the order of their starts until they can be matched.
//
// An operation is held while it is unsettled, or while an earlier unsettled one could
// want the same message. Take Irecv(any source) followed by Recv(3): the second gets
// rank 3's first message or its second, and only the first's completion tells which.
type queue struct {
	ops      []Op
	released int // how many at the front were handed out by the last release
	found    int // the one that findOpen last found
	sortAt   int // the length at which it is next worth looking behind the first unsettled operation
}

const fewestToSort = 1024

// envelope is what an unsettled operation could match. Its fields are negative where they are open.
type envelope struct{ peer, comm, tag int32 }

const anything = -1

// dropReleased forgets what the last release handed out. A queue keeps room for about batch operations.
func (q *queue) dropReleased(batch int) {
	held := q.ops[q.released:]
	switch {
	case len(held) > q.released:
		q.ops = held
	case cap(q.ops) > 4*(batch+len(held)):
		q.ops = slices.Clone(held)
	default:
		q.ops = q.ops[:copy(q.ops, held)]
	}
	q.released = 0
}

// findOpen returns the open operation that began at a position, or nil.
func (q *queue) findOpen(start int) *Op {
	// Requests mostly end in the order of their starts.
	if q.found++; q.found >= len(q.ops) || q.ops[q.found].Start != start || q.ops[q.found].State != open {
		q.found = q.search(start)
	}
	if q.found < 0 || q.ops[q.found].Start != start || q.ops[q.found].State != open {
		return nil
	}
	return &q.ops[q.found]
}

// search returns the last operation that began at or before a position, or -1.
func (q *queue) search(start int) int {
	// Most requests end soon, so the search begins at the end and doubles its stride.
	low, high := len(q.ops)-1, len(q.ops)
	for stride := 1; low > 0 && q.ops[low].Start > start; stride *= 2 {
		low, high = max(low-stride, 0), low
	}
	if low < 0 {
		return low
	}
	return low + sort.Search(high-low-1, func(i int) bool { return q.ops[low+1+i].Start > start })
}

func isUnsettled(op *Op) bool { return op.State == open || op.IsVague() }

// release returns the operations that need not be held any longer. They are valid until dropReleased.
func (q *queue) release() []Op {
	for q.released < len(q.ops) && !isUnsettled(&q.ops[q.released]) {
		q.released++
	}
	held := len(q.ops) - q.released
	q.sortAt = min(q.sortAt, 2*held)
	if held >= q.sortAt+fewestToSort {
		q.releaseOvertakers()
		q.sortAt = 2 * (len(q.ops) - q.released)
	}
	return q.ops[:q.released]
}

// releaseOvertakers lets operations pass the unsettled ones that they do not compete with.
// So a receive that stays posted for the whole run holds up only its own channels.
func (q *queue) releaseOvertakers() {
	contested := map[envelope]bool{}
	var held []Op
	for _, op := range q.ops[q.released:] {
		switch {
		case isUnsettled(&op) && op.Peer == trace.NoPeer:
			contested[envelope{anything, anything, anything}] = true
		case isUnsettled(&op):
			contested[envelope{op.Peer, op.Comm, op.Tag}] = true
		case !competes(contested, &op):
			q.ops[q.released] = op
			q.released++
			continue
		}
		held = append(held, op)
	}
	copy(q.ops[q.released:], held)
}

func competes(contested map[envelope]bool, op *Op) bool {
	return contested[envelope{op.Peer, op.Comm, op.Tag}] ||
		contested[envelope{anything, op.Comm, op.Tag}] ||
		contested[envelope{op.Peer, op.Comm, anything}] ||
		contested[envelope{anything, op.Comm, anything}] ||
		contested[envelope{anything, anything, anything}]
}
