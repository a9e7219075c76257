package report

import (
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// mostPinned steps, and as many folded nodes, get a call.
const mostPinned = 20_000

// pins returns the calls that the timeline of a long run keeps wherever they lie, so that every link leads to a call.
func (r *run) pins() []graph.Call {
	pins := slices.Concat(r.longestCalls(), r.heavyMessages(), slices.Concat(r.Check.Cycles...))
	for _, n := range r.notes {
		pins = append(pins, n.event)
	}
	for id := range min(r.folded.Len(), mostPinned) {
		pins = append(pins, r.eventOf(r.condensed.Node(r.folded.Node(id).First).First))
	}
	return pins
}

// longestCalls returns the longest of each rank, of each step, and of each function and site that is no step.
func (r *run) longestCalls() []graph.Call {
	none := graph.Call{Rank: -1}
	longer := func(a, b graph.Call) graph.Call {
		if a.Rank < 0 || r.timeline.Duration(b) > r.timeline.Duration(a) {
			return b
		}
		return a
	}
	byStep := slices.Repeat([]graph.Call{none}, min(r.outlined.Len(), mostPinned))
	byPlace := map[place]graph.Call{}
	var byRank []graph.Call
	for _, rank := range r.Trace.Ranks() {
		longest := none
		for i := range rank.Len() {
			event, step := graph.Call{Rank: rank.Number(), Event: i}, r.stepOf(rank.Number(), i)
			longest = longer(longest, event)
			if step < 0 {
				at := place{rank.Function(i).Name, rank.Site(i)}
				if _, known := byPlace[at]; !known {
					byPlace[at] = event
				}
				byPlace[at] = longer(byPlace[at], event)
			} else if step < len(byStep) {
				byStep[step] = longer(byStep[step], event)
			}
		}
		byRank = append(byRank, longest)
	}
	all := slices.Concat(byRank, byStep, slices.Collect(maps.Values(byPlace)))
	return slices.DeleteFunc(all, func(c graph.Call) bool { return c == none })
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
