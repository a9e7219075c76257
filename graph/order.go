package graph

import (
	"iter"

	"github.com/tracecomp/tracecomp/trace"
)

// CausalOrder yields every vertex's ID after those of the vertices that it
// depends on, in linear time. What follows a barrier or an allreduce comes
// after all its members. A cycle, which only a faulty run has, is cut anywhere.
func (g *Graph) CausalOrder() iter.Seq[int] {
	return func(yield func(int) bool) {
		g.walk(g.dependency, func(_ *lane, v, _ int32) bool { return yield(int(v)) })
	}
}

// dependency returns the k-th vertex beside its predecessor that v waits for,
// v itself if there is none at that place, and a negative number past the last.
func (g *Graph) dependency(v, k int32) int32 {
	if g.given != nil {
		return g.givenDependency(v, k)
	}
	// The lowest member of a synchronising collective waits for the others, and their next vertices for it.
	if k == 0 {
		if v > g.laneOf(int(v)).first {
			if members := g.synchronised(v - 1); members != nil {
				return members[0]
			}
		}
		return v
	}
	switch {
	case g.kind[v] == trace.Recv && k == 1:
		return g.link[v]
	case g.kind[v] != trace.Collective:
		return -1
	}
	sources := g.synchronised(v)
	if sources == nil || sources[0] != v {
		sources = g.collectiveSources(int(v), Star)
	}
	if int(k) > len(sources) {
		return -1
	}
	return sources[k-1]
}

// synchronised returns the members of v's collective, if none of them can leave it before all have entered.
func (g *Graph) synchronised(v int32) []int32 {
	if g.kind[v] != trace.Collective {
		return nil
	}
	op := &g.collectives.operations[g.link[v]]
	if !op.consistent || !op.blocking || op.flow != trace.FlowAllToAll && op.flow != trace.FlowBarrier {
		return nil
	}
	return g.collectives.membersOf(int(g.link[v]))
}

func (g *Graph) givenDependency(v, k int32) int32 {
	whole := g.whole(int(v))
	sources := g.given.Sources[g.given.First[whole]:g.given.First[whole+1]]
	if int(k) >= len(sources) {
		return -1
	}
	from, ok := g.selected(int(sources[k]))
	// In a clique, only the edges towards the lowest member count.
	if !ok || g.kind[v] == trace.Collective && from < int(v) && !g.function(v).Rooted() && g.isJoinedCollective(from) {
		return v
	}
	return int32(from)
}

// isJoinedCollective reports whether a graph file's vertex is a collective that other members' edges end at.
func (g *Graph) isJoinedCollective(id int) bool {
	whole := g.whole(id)
	return g.kind[id] == trace.Collective && g.given.First[whole+1] > g.given.First[whole]
}

// walk visits each lane's vertices in order, each after its dependencies, and
// tells visit the last of them that was not cut, or -1.
func (g *Graph) walk(dependency func(v, k int32) int32, visit func(l *lane, v, after int32) bool) {
	const visited = -1
	type cursor struct {
		v, k  int32
		next  int32 // one more than the next lane that waits for the same vertex
		waits bool
	}
	cursors := make([]cursor, len(g.lanes))
	waiting := make([]int32, g.Len()) // one more than the first lane that waits for the vertex, or visited
	ready := make([]int32, 0, len(g.lanes))
	for i := len(g.lanes) - 1; i >= 0; i-- {
		cursors[i].v = g.lanes[i].first
		ready = append(ready, int32(i))
	}
	advance := func(i int32) bool {
		l, c := &g.lanes[i], &cursors[i]
		for ; c.v < l.end; c.v, c.k = c.v+1, 0 {
			after := int32(-1)
			for u := dependency(c.v, c.k); u >= 0; u = dependency(c.v, c.k) {
				if waiting[u] == visited {
					after = u
				} else if u != c.v {
					c.next, c.waits, waiting[u] = waiting[u], true, i+1
					return true
				}
				c.k++
			}
			if !visit(l, c.v, after) {
				return false
			}
			for w := waiting[c.v]; w > 0; w = cursors[w-1].next {
				ready, cursors[w-1].waits = append(ready, w-1), false
			}
			waiting[c.v] = visited
		}
		return true
	}
	for stuck := 0; ; {
		for len(ready) > 0 {
			i := ready[len(ready)-1]
			if ready = ready[:len(ready)-1]; !advance(i) {
				return
			}
		}
		for stuck < len(cursors) && !cursors[stuck].waits {
			stuck++
		}
		if stuck == len(cursors) {
			return
		}
		// Cut a cycle: the lowest lane that waits gives up that dependency.
		c := &cursors[stuck]
		link := &waiting[dependency(c.v, c.k)]
		for *link != int32(stuck+1) {
			link = &cursors[*link-1].next
		}
		*link, c.waits, c.k = c.next, false, c.k+1
		ready = append(ready, int32(stuck))
	}
}
