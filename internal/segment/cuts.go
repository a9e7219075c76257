package segment

import (
	"context"
	"slices"

	"github.com/tracecomp/tracecomp/internal/causal"
	"github.com/tracecomp/tracecomp/internal/column"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/internal/store"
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
	return !t.IsGraph() && !t.Partial() && !slices.ContainsFunc(t.Ranks(), (*trace.Rank).Threaded) &&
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
	err := pool.Each(ctx, len(ranks), func(i int) (err error) {
		// Ranks make calls at different rates, so each reads the same share of its own.
		end := min(from[i].events+int(share*float64(ranks[i].Len()))+1, ranks[i].Len())
		meetings[i], err = findMeetings(t, ranks[i], from[i], end)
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
func findMeetings(t *trace.Trace, r *trace.Rank, from place, end int) (meetings []meeting, err error) {
	// Whole groups of the columns are read without being copied.
	start, stop := from.events-from.events%column.GroupRows, min(end-end%column.GroupRows+column.GroupRows, r.Len())
	if err := store.Of(r).Events.Hold(start, stop); err != nil {
		return nil, err
	}
	part, err := store.Derive(r, []store.Span{{First: start, End: stop}})
	if err != nil {
		return nil, err
	}
	at := from
	var room column.Run
	for at.events < end {
		for _, flags := range store.Of(part).Events.Read(store.FieldFlags, at.events-start, end-start, &room) {
			i := at.events - start
			at.events++
			if trace.Kind(flags&store.KindMask) != trace.Collective {
				continue
			}
			at.collectives++
			if isMeeting(t, part, i) {
				meetings = append(meetings, meeting{at, store.Of(r).IsBusyAfter(at.collectives-1) || !endsCall(part, i)})
			}
		}
	}
	return meetings, nil
}

func isMeeting(t *trace.Trace, r *trace.Rank, i int) bool {
	f, comm := r.Function(i), r.Comm(i)
	hasAll := comm == 0 || len(t.Comms()[comm].Members) == t.WorldSize()
	return hasAll && !f.NonBlocking && causal.TargetOf(trace.Collective, f, causal.Must) == causal.Members
}

// endsCall reports whether another call is known to follow an event.
func endsCall(r *trace.Rank, i int) bool { return i+1 < r.Len() && !r.Continues(i+1) }
