package report

import (
	"slices"
	"time"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// mostPinned steps, and as many folded nodes, get a call.
const mostPinned = 20_000

// pins returns the calls that the timeline of a long run keeps wherever they lie, so that every link leads to a call.
func (r *run) pins() []graph.Call {
	pins := slices.Concat(r.longestCalls(), r.heavyMessages(), slices.Concat(r.Check.Cycles...))
	for _, n := range r.notes {
		if pins = append(pins, n.event); n.awaited != nil {
			pins = append(pins, *n.awaited)
		}
	}
	for id := 0; r.folded != nil && id < min(r.folded.Len(), mostPinned); id++ {
		pins = append(pins, r.eventOf(r.condensed.Node(r.folded.Node(id).First).First))
	}
	return pins
}

// longestCalls returns the longest of each rank, of each step, and of each function and site that is no step.
func (r *run) longestCalls() (calls []graph.Call) {
	byStep, byRank := make([]longestCall, min(r.outlined.Len(), mostPinned)), make([]longestCall, len(r.Trace.Ranks()))
	byPlace := map[place]*longestCall{}
	for index, rank := range r.Trace.Ranks() {
		for i := range rank.Len() {
			event, took := graph.Call{Rank: rank.Number(), Event: i}, r.timeline.Duration(index, i)
			byRank[index].take(event, took)
			if step := r.stepOf(rank.Number(), i); step < 0 {
				at := place{rank.Function(i).Name, rank.Site(i)}
				if byPlace[at] == nil {
					byPlace[at] = new(longestCall)
				}
				byPlace[at].take(event, took)
			} else if step < len(byStep) {
				byStep[step].take(event, took)
			}
		}
	}
	for _, l := range byPlace {
		byStep = append(byStep, *l)
	}
	for _, l := range slices.Concat(byRank, byStep) {
		if l.found {
			calls = append(calls, l.event)
		}
	}
	return calls
}

// longestCall is the first of the longest among some calls.
type longestCall struct {
	event graph.Call
	took  time.Duration
	found bool
}

func (l *longestCall) take(event graph.Call, took time.Duration) {
	if !l.found || took > l.took {
		*l = longestCall{event, took, true}
	}
}

// heavyMessages returns the first send of each of the heaviest pairs.
func (r *run) heavyMessages() (sends []graph.Call) {
	g := r.execution
	wanted := map[int]map[int]bool{} // by source and destination
	for _, p := range heaviest(r.Stats.Pairs, mostPinned) {
		if wanted[p.Source] == nil {
			wanted[p.Source] = map[int]bool{}
		}
		wanted[p.Source][p.Dest] = true
	}
	for source, destinations := range wanted {
		for vertex, end := g.OnRank(source); vertex < end && len(destinations) > 0; vertex++ {
			if g.Kind(vertex) == trace.Send && destinations[g.Peer(vertex)] {
				sends = append(sends, r.eventOf(vertex))
				delete(destinations, g.Peer(vertex))
			}
		}
	}
	return sends
}
