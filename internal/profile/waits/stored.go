package waits

import (
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/run/spool"
)

// storedNeeds is the needs of all calls, as a replay reads them.
type storedNeeds struct {
	// list has each thread's in order, from the index of its first call on. An event has at most one.
	list *spool.Column[storedNeed]
	// seats has the members of each group that some call needs, in the order of inOrder.
	seats *spool.Column[seat]
	// uses counts the needs and seats that name each call.
	uses Uses
}

// storedNeed is a call or a seat, times four, plus its marks.
type storedNeed int

const (
	isSeat   storedNeed = 1 << iota // the need is for the group's members up to that seat
	endsCall                        // it is the last of its call's needs
)

func (n storedNeed) index() int { return int(n >> 2) }

type seat struct {
	member Call
	place  int32
	// waiters is set in a group's first seat. It counts the needs for the group.
	waiters int32
}

// seating is a group's first seat, and how many of its members are seated.
type seating struct{ first, members int }

func newStoredNeeds(g *graphdata.Graph) storedNeeds {
	events := g.Trace().Len()
	return storedNeeds{spool.NewColumn[storedNeed](g.Cache(), events), spool.NewColumn[seat](g.Cache(), events), NewUses(events)}
}

// storeNeeds stores those of a call, from an index on, and marks the call.
func (w *recorder) storeNeeds(c *call, x *Record, next *int) {
	var last *storedNeed
	for i := range c.needs {
		n := &c.needs[i]
		if n.kind == NoWait {
			continue
		}
		if n.last.Rank != c.rank {
			x.bits |= isJoin
		}
		last = w.needs.list.Edit(*next)
		*next++
		if n.group == nil {
			*last = storedNeed(w.use(n.last)) << 2
		} else {
			*last = storedNeed(w.seat(n.group, int(n.members)))<<2 | isSeat
		}
	}
	if last != nil {
		*last |= endsCall
		x.bits |= hasNeeds
	}
}

func (w *recorder) use(m moment) Call {
	c := w.CallOf(m.Rank, m.Event)
	w.needs.uses.Add(c)
	return c
}

// seat returns the seat of the last of a group's first members, for one more need.
func (w *recorder) seat(g *group, members int) int {
	s, inOrder := &w.needs, g.inOrder()
	w.mu.Lock()
	defer w.mu.Unlock()
	own := w.seating.Edit(g.id)
	if own.members == 0 {
		own.first = w.seatsUsed
		w.seatsUsed += len(inOrder)
	}
	for ; own.members < members; own.members++ {
		*s.seats.Edit(own.first + own.members) = seat{member: w.use(inOrder[own.members].moment), place: int32(own.members)}
	}
	s.seats.Edit(own.first).waiters++
	return own.first + members - 1
}
