package segment

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/internal/run/column"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// place is a point in a rank's events, given by what lies before it.
type place struct{ events, collectives int }

// canCut reports whether a trace tells enough, and carries little enough from call to call, to be taken in segments.
func canCut(t *trace.Trace) bool {
	lacksMembers := func(c trace.Comm) bool {
		return c.Members == nil && c.Object == trace.ObjectComm && c.Name != trace.World && c.Name != trace.Self
	}
	// Whether the start of a persistent send is buffered shows only where it was prepared.
	preparesBuffered := func(f trace.Function) bool { return f.Buffered && f.Class == trace.ClassPrepareSend }
	return !t.IsGraph() && !slices.ContainsFunc(t.Ranks(), (*trace.Rank).Threaded) &&
		!slices.ContainsFunc(t.Comms(), lacksMembers) && !slices.ContainsFunc(t.Functions(), preparesBuffered)
}

// meeting is the end of a collective that no rank leaves before all have entered it.
type meeting struct {
	place
	open bool // a request or the call itself goes on past it
}

// findCut returns, for each rank, the end of the last meeting within about so many events from some places
// at which no request is open. It returns nil if there is none.
func findCut(ctx context.Context, t *trace.Trace, from []place, events int) ([]place, error) {
	ranks, share := t.Ranks(), float64(events)/float64(t.Len())
	meetings := make([][]meeting, len(ranks))
	var begun map[string]int
	if t.Partial() && from[0].events == 0 {
		begun = begunEarlier(ranks)
	}
	err := pool.Each(ctx, len(ranks), func(i int) (err error) {
		// Ranks make calls at different rates, so each reads the same share of its own.
		end := min(from[i].events+int(share*float64(ranks[i].Len()))+1, ranks[i].Len())
		meetings[i], err = findMeetings(t, ranks[i], from[i], end, begun)
		return err
	})
	if err != nil {
		return nil, err
	}
	common := len(slices.MinFunc(meetings, func(a, b []meeting) int { return len(a) - len(b) }))
	for n := common - 1; n >= 0; n-- {
		if slices.ContainsFunc(meetings, func(own []meeting) bool { return own[n].open }) {
			continue
		}
		cut := make([]place, len(ranks))
		for i := range cut {
			cut[i] = meetings[i][n].place
		}
		return cut, nil
	}
	return nil, nil
}

// findMeetings returns a rank's meetings from a place up to an event.
// At the start of a window it leaves out those that some rank began earlier, as begunEarlier counts them.
func findMeetings(t *trace.Trace, r *trace.Rank, from place, end int, begun map[string]int) (meetings []meeting, err error) {
	// The event after a meeting tells whether that ends its call.
	span := store.Span{First: from.events, End: min(end+1, r.Len())}
	if err := store.Of(r).Events.Hold(span.First, span.End); err != nil {
		return nil, err
	}
	part, err := store.Derive(r, []store.Span{span})
	if err != nil {
		return nil, err
	}
	collectives, busyUntil := from.collectives, endOfEarlierRequests(r)
	var made map[string]int
	if begun != nil {
		made = earlierCollectives(r)
	}
	var room column.Run
	for first := 0; first < end-span.First; first += len(room) {
		for j, flags := range store.Of(part).Events.Read(store.FieldFlags, first, end-span.First, &room) {
			if trace.Kind(flags&store.KindMask) != trace.Collective {
				continue
			}
			collectives++
			i := first + j
			if comm := t.Comms()[part.Comm(i)].Name; begun != nil && made[comm] < begun[comm] {
				made[comm]++
			} else if causal.IsMeeting(t, part, i) {
				isBusy := store.Of(r).IsBusyAfter(collectives-1) || part.Offset()+i <= busyUntil
				meetings = append(meetings, meeting{place{span.First + i + 1, collectives}, isBusy || !endsCall(part, i)})
			}
		}
	}
	return meetings, nil
}

// endsCall reports whether another call is known to follow an event.
func endsCall(r *trace.Rank, i int) bool { return i+1 < r.Len() && !r.Continues(i+1) }
