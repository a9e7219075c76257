package timeline

import (
	"time"

	"github.com/tracecomp/tracecomp/export/internal/calls"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/profile/waits"
)

// ordered is the clock of a run that cannot be profiled. It knows the order of the calls, and no waits.
type ordered struct {
	entries, exits []time.Duration
	callOf         [][]waits.Call // by rank and event
}

func orderedClock(g *graph.Graph) (o *ordered, rows []waits.Thread) {
	o = new(ordered)
	for index, rank := range g.Trace().Ranks() {
		callOf := make([]waits.Call, rank.Len())
		for _, thread := range calls.Threads(rank) {
			first := waits.Call(o.Calls())
			for c := range thread.Calls(g) {
				for _, event := range c.Events {
					callOf[event] = waits.Call(o.Calls())
				}
				o.entries, o.exits = append(o.entries, c.Start), append(o.exits, c.End)
			}
			if end := waits.Call(o.Calls()); end > first {
				rows = append(rows, waits.Thread{Rank: index, First: first, End: end})
			}
		}
		o.callOf = append(o.callOf, callOf)
	}
	return o, rows
}

func (o *ordered) Calls() int                                     { return len(o.entries) }
func (o *ordered) CallOf(rank, event int) waits.Call              { return o.callOf[rank][event] }
func (o *ordered) Times(c waits.Call) (entry, exit time.Duration) { return o.entries[c], o.exits[c] }
func (*ordered) Waited(waits.Call) time.Duration                  { return 0 }
func (*ordered) Cause(waits.Call) (waits.Call, waits.Kind)        { return waits.None, waits.NoWait }
func (*ordered) CriticalPath(func(waits.Piece) bool)              {}
