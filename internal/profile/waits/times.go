package waits

import (
	"context"
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/skew"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/internal/run/stream"
	"github.com/tracecomp/tracecomp/trace"
)

// clock gives the entry of any event's call, without reading the calls before it.
type clock struct {
	Ranks []rankClock
	// Shifts has, by event, what tidying adds to a start that is within its rank's bounds. Few are not zero.
	Shifts *spool.Column[time.Duration]
	// Corrections is nil, or has one for each rank.
	Corrections []skew.Correction
}

type rankClock struct {
	// Start is the return of MPI_Init, and End the entry of MPI_Finalize. The calls are cut to these bounds.
	Start, End time.Duration
	// Shifted marks the blocks of the rank's events that have Shifts. Past its end, none has.
	Shifted []bool
}

const shiftBlock = 256 // events

// newClock returns a clock without shifts or corrections.
func newClock(ctx context.Context, t *trace.Trace) (clock, error) {
	k := clock{Ranks: make([]rankClock, len(t.Ranks()))}
	begins, ends := hasClass(t, trace.ClassInit), hasClass(t, trace.ClassFinalize)
	return k, pool.Each(ctx, len(k.Ranks), func(rank int) error {
		own, events := rankClock{Start: never, End: forever}, t.Ranks()[rank]
		if begins {
			own.Start = returnOfInit(events)
		}
		if ends {
			own.End = max(own.Start, entryOfFinalize(events))
		}
		k.Ranks[rank] = own
		return nil
	})
}

func hasClass(t *trace.Trace, class trace.Class) bool {
	return slices.ContainsFunc(t.Functions(), func(f trace.Function) bool { return f.Class == class })
}

func returnOfInit(events *trace.Rank) time.Duration {
	for _, e := range stream.Rows(events, 0, events.Len()) {
		if e.Function().Class == trace.ClassInit {
			_, end := e.Times()
			return end
		}
	}
	return never
}

func entryOfFinalize(events *trace.Rank) time.Duration {
	for event := events.Len() - 1; event >= 0; event-- {
		if events.Function(event).Class != trace.ClassFinalize {
			continue
		}
		// A row that was typed without times has zeros.
		if start := startOf(events, event); start != 0 {
			return start
		}
	}
	return forever
}

// startOf returns an event's start as the trace has it.
func startOf(events *trace.Rank, event int) time.Duration {
	return time.Duration(store.Of(events).Events.At(event, store.FieldStart))
}

func (k *rankClock) bound(t time.Duration) time.Duration { return min(max(t, k.Start), k.End) }

// entryOf returns the entry of the call of an event that has some start.
func (k *clock) entryOf(rank int, events *trace.Rank, event int, start time.Duration) time.Duration {
	entry := k.Ranks[rank].bound(start)
	if shifted := k.Ranks[rank].Shifted; event/shiftBlock < len(shifted) && shifted[event/shiftBlock] {
		entry += *k.Shifts.At(indexOf(events, event))
	}
	return k.correct(rank, entry)
}

// noteShifts fills in those of a call.
func (k *clock) noteShifts(c *call) {
	own := &k.Ranks[c.rank]
	for i := range c.rows {
		shift := c.shift + own.bound(c.rows[0].start) - own.bound(c.rows[i].start)
		if shift == 0 {
			continue
		}
		if own.Shifted == nil {
			own.Shifted = make([]bool, c.events.Len()/shiftBlock+1)
		}
		own.Shifted[(c.first+i)/shiftBlock], *k.Shifts.Edit(indexOf(c.events, c.first+i)) = true, shift
	}
}

// withShifts returns a clock with the same bounds, whose shifts are still to be noted.
func (k *clock) withShifts(g *graphdata.Graph) clock {
	return clock{Ranks: slices.Clone(k.Ranks), Shifts: spool.NewColumn[time.Duration](g.Cache(), g.Trace().Len())}
}

func (k *clock) correct(rank int, t time.Duration) time.Duration {
	if k.Corrections == nil {
		return t
	}
	return k.Corrections[rank].Apply(t)
}
