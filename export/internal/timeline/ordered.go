package timeline

import (
	"github.com/tracecomp/tracecomp/export/internal/calls"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/graph/graphdata"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// ordered is the clock of a run that cannot be profiled. It knows the order of the calls, and no waits.
type ordered struct {
	ranks  []*trace.Rank
	calls  *spool.Column[waits.Record]
	callOf *spool.Column[waits.Call] // by event
}

func orderedClock(g *graph.Graph) (o *ordered, rows []waits.Thread) {
	cache, events := graphdata.Of(g).Cache(), g.Trace().Len()
	o = &ordered{g.Trace().Ranks(), spool.NewColumn[waits.Record](cache, events), spool.NewColumn[waits.Call](cache, events)}
	next := 0
	for index, rank := range o.ranks {
		for _, thread := range calls.Threads(rank) {
			first := next
			for c := range thread.Calls(g) {
				for _, event := range c.Events {
					*o.callOf.Edit(store.Of(rank).Before + event) = next
				}
				*o.calls.Edit(next) = waits.Record{Entry: c.Start, Exit: c.End, Event: int32(c.Events[0])}
				if next++; next%spool.PageLength == 0 {
					o.trim()
				}
			}
			if next > first {
				rows = append(rows, waits.Thread{Rank: index, First: first, End: next})
			}
		}
	}
	o.trim()
	return o, rows
}

func (o *ordered) trim() {
	o.calls.Trim()
	o.callOf.Trim()
}

func (o *ordered) CallOf(rank, event int) waits.Call {
	return *o.callOf.At(store.Of(o.ranks[rank]).Before + event)
}

func (o *ordered) At(c waits.Call) *waits.Record     { return o.calls.At(c) }
func (*ordered) CriticalPath(func(waits.Piece) bool) {}
