package graph

import (
	"context"
	"sort"
	"time"

	"github.com/tracecomp/tracecomp/internal/annex"
	"github.com/tracecomp/tracecomp/internal/match"
	"github.com/tracecomp/tracecomp/internal/pool"
	"github.com/tracecomp/tracecomp/trace"
)

// ghostSend is sends outside the selection, which come before or after the stored ones of their source.
type ghostSend struct {
	end    match.End
	before int32 // the vertex that they precede
}

func (g *Graph) matchMessages(ctx context.Context) error {
	if err := pool.Each(ctx, len(g.lanes), func(i int) error { g.screenSends(&g.lanes[i]); return nil }); err != nil {
		return err
	}
	if s := g.share(); s != nil {
		s.Trade(g.farSends)
	}
	first, sends := g.sendsByDestination()
	commIndex, ghosts := g.commIndex(), g.ghostSends()
	err := pool.EachWith(ctx, len(g.lanes), func(in *inbox, i int) error {
		l := &g.lanes[i]
		if first[i] == first[i+1] && l.rank.Len() == 0 {
			return nil
		}
		in.gatherSends(g, l, sends[first[i]:first[i+1]], ghosts[i])
		in.gatherReceives(g, l, commIndex)
		in.matcher.Match(in.sends, in.receives)
		in.apply(g, l)
		return nil
	})
	if s := g.share(); s != nil && err == nil {
		s.Answer(g.Len(), g.settleFarSend)
	}
	return err
}

// screenSends takes cancelled sends out of matching, and looks for threads that share a channel.
func (g *Graph) screenSends(l *lane) {
	r := l.rank
	withdraw := func(event int) {
		v := int(l.first) + sort.Search(int(l.end-l.first), func(i int) bool { return int(g.event[int(l.first)+i]) >= event })
		if v < int(l.end) && int(g.event[v]) == event && g.kind[v] == trace.Send {
			g.link[v] = withdrawn
		}
	}
	for i := 0; i < r.Len() && r.HasStatus(trace.Cancelled); i++ {
		if r.Status(i) == trace.Cancelled {
			withdraw(r.Origin(i))
		}
	}
	for _, ghost := range l.ghosts() {
		if ghost.Role == annex.Sends && ghost.Count == 0 {
			withdraw(ghost.Position - r.Offset())
		}
	}
	if r.Threaded() && g.options.timed {
		g.findThreadRaces(l)
	}
}

// findThreadRaces reports two threads on one channel at once: which of them MPI served first is not recorded.
func (g *Graph) findThreadRaces(l *lane) {
	type channel struct {
		kind            trace.Kind
		peer, comm, tag int
	}
	type use struct {
		thread     int
		start, end time.Duration
	}
	r, latest := l.rank, map[channel]use{}
	for v := int(l.first); v < int(l.end); v++ {
		i := int(g.event[v])
		if !g.isMessageEnd(v) || r.Origin(i) < 0 {
			continue
		}
		key, thread := channel{g.kind[v], r.Peer(i), r.Comm(i), r.Tag(i)}, r.Thread(r.Origin(i))
		start, end := r.Times(r.Origin(i))
		last, used := latest[key]
		if used && last.thread != thread && start < last.end && last.start < end {
			g.report(finding{cause: threadRace, lane: l, event: i})
		}
		latest[key] = use{thread, start, end}
	}
}

// sendsByDestination returns the send vertices, with those to lane i at sends[first[i]:first[i+1]].
func (g *Graph) sendsByDestination() (first, sends []int32) {
	first = make([]int32, len(g.lanes)+2)
	each := func(visit func(v int32, lane int)) {
		for v, kind := range g.kind {
			if kind == trace.Send && g.link[v] == unmatched {
				if lane := g.laneOfRank(int(g.peer[v])); lane >= 0 {
					visit(int32(v), lane)
				}
			}
		}
	}
	each(func(_ int32, lane int) { first[lane+2]++ })
	for i := 2; i < len(first); i++ {
		first[i] += first[i-1]
	}
	sends = make([]int32, first[len(first)-1])
	each(func(v int32, lane int) {
		sends[first[lane+1]] = v
		first[lane+1]++
	})
	return first, sends
}

func (g *Graph) commIndex() map[string]int32 {
	index := map[string]int32{"": 0}
	for i, c := range g.trace.Comms() {
		index[c.Name] = int32(i)
	}
	return index
}

func (l *lane) ghosts() []annex.Ghost {
	if l.cut == nil {
		return nil
	}
	return l.cut.Ghosts
}

func (l *lane) unread() bool { return l.cut != nil && l.cut.Unread }

func ghostEnd(ghost annex.Ghost, source int, commIndex map[string]int32) match.End {
	return match.End{Envelope: match.Envelope{Source: int32(source), Comm: commIndex[ghost.Comm], Tag: int32(ghost.Tag)}, Count: ghost.Count}
}

func (g *Graph) ghostSends() map[int][]ghostSend {
	commIndex, byLane := g.commIndex(), map[int][]ghostSend{}
	for i := range g.lanes {
		l := &g.lanes[i]
		for _, ghost := range l.ghosts() {
			if ghost.Role != annex.Sends || ghost.Count <= 0 {
				continue
			}
			s := ghostSend{ghostEnd(ghost, l.rank.Number(), commIndex), l.end}
			if ghost.Position < l.rank.Offset() {
				s.before = l.first
			}
			to := g.laneOfRank(ghost.Peer)
			byLane[to] = append(byLane[to], s)
		}
	}
	return byLane
}
