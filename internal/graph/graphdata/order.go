package graphdata

import (
	"slices"

	"github.com/tracecomp/tracecomp/internal/graph/causal"
	"github.com/tracecomp/tracecomp/trace"
)

// ordering lists the vertices in a causal order. The scheduler's threads are the ranks, as a rank's
// vertices form one chain, and its positions are events. An event passes these stages:
//
//  1. The previous event of its thread returns.
//  2. If it ends a receive or a request, it returns itself: its vertex stands for that return.
//  3. The vertices at the starts of its in-edges are listed.
type ordering struct {
	*Graph
	scheduler *causal.Scheduler
	cursors   []orderCursor
}

type orderCursor struct {
	event int
	stage int // from edgeStage on, it also counts the in-edges
	// sources are the starts of those edges.
	sources []int
	// open has, by thread, the last event if its return has not been waited for.
	open map[int]int
}

const (
	previousStage = iota
	ownStage
	edgeStage
)

func (o *ordering) ThreadOf(call causal.Call) int { return call.Rank }

// CausalOrder yields every vertex after those that it depends on. It cuts each cycle somewhere.
func (g *Graph) CausalOrder(yield func(int) bool) {
	o := &ordering{Graph: g, cursors: make([]orderCursor, len(g.ranks))}
	o.scheduler = causal.NewScheduler(len(g.ranks), o)
	for {
		for rank, ready := o.scheduler.Next(); ready; rank, ready = o.scheduler.Next() {
			if !o.advance(rank, yield) {
				return
			}
		}
		stuck, waits := o.scheduler.LowestWaiting()
		if !waits {
			return
		}
		o.cutCycle(stuck)
	}
}

// advance takes a rank as far as it can go. It reports false if yield does.
func (o *ordering) advance(rank int, yield func(int) bool) bool {
	r, c := &o.ranks[rank], &o.cursors[rank]
	for ; c.event < r.events.Len(); c.event, c.stage = c.event+1, previousStage {
		v, isVertex := o.VertexFrom(rank, c.event)
		if o.awaitReturns(rank) || isVertex && o.awaitEdges(rank, v) {
			return true
		}
		if isVertex && !yield(v) {
			return false
		}
		o.scheduler.Pass(rank, c.event+1)
	}
	return true
}

// standsForReturn reports whether an event's vertex is the end of an operation, and not its start.
func standsForReturn(events *trace.Rank, i int) bool {
	return events.Kind(i) == trace.Recv || events.Origin(i) != i
}

// awaitReturns is stages 1 and 2. It reports whether the rank must wait.
func (o *ordering) awaitReturns(rank int) bool {
	events, c := o.ranks[rank].events, &o.cursors[rank]
	await := func(event int) bool { return o.scheduler.Await(rank, o.WaitOf(causal.Call{Rank: rank, Event: event})) }
	if c.stage == previousStage {
		previous, exists := c.event-1, c.event > 0
		if events.Threaded() {
			previous, exists = c.open[events.Thread(c.event)]
		}
		if exists && !standsForReturn(events, previous) && await(previous) {
			return true
		}
		c.stage++
	}
	if c.stage == ownStage {
		if standsForReturn(events, c.event) && await(c.event) {
			return true
		}
		c.stage++
	}
	if events.Threaded() {
		if c.open == nil {
			c.open = map[int]int{}
		}
		c.open[events.Thread(c.event)] = c.event
	}
	return false
}

// awaitEdges is stage 3. It reports whether the rank must wait.
func (o *ordering) awaitEdges(rank, v int) bool {
	c := &o.cursors[rank]
	if c.stage == edgeStage {
		c.sources = c.sources[:0]
		if o.file != nil {
			c.sources = o.appendStatedSources(c.sources, v)
		} else if o.Kind(v) == trace.Collective {
			c.sources = append(c.sources, o.collectiveSources(v, Star)...)
		}
	}
	for ; c.stage-edgeStage < len(c.sources); c.stage++ {
		from := c.sources[c.stage-edgeStage]
		if from != v && !o.isBackInClique(from, v) && o.scheduler.Await(rank, causal.For(o.CallOf(from))) {
			return true
		}
	}
	return false
}

// isBackInClique reports whether a listed edge leads away from a clique's lowest member. Only those towards it count.
func (o *ordering) isBackInClique(from, to int) bool {
	if o.file == nil || from > to || o.At(from).Kind != trace.Collective || o.At(to).Kind != trace.Collective {
		return false
	}
	return !o.Function(to).Rooted() && o.At(from).flags&listed != 0
}

// cutCycle makes one rank give up a wait. It prefers a wait that is no edge of the graph.
func (o *ordering) cutCycle(stuck int) {
	cycle := o.scheduler.Cycle(stuck)
	rank := cycle[max(slices.IndexFunc(cycle, o.waitsWithoutEdge), 0)]
	o.cursors[rank].stage++
	o.scheduler.Resume(rank)
}

func (o *ordering) waitsWithoutEdge(rank int) bool {
	c := &o.cursors[rank]
	return c.stage == previousStage || c.stage == ownStage && o.ranks[rank].events.Kind(c.event) != trace.Recv
}
