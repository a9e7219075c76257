package graphdata

import (
	"maps"
	"slices"

	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/trace"
)

// groupsFromEdges finds a file's collectives from their stars and cliques. Each is known by its centre.
func (g *Graph) groupsFromEdges() *groups {
	byCentre, isMember := map[int][]int{}, map[int]bool{}
	for v, x := range g.Vertices(0, g.Len()) {
		if x.Kind != trace.Collective || g.options.Shape == NoEdges {
			continue
		}
		sources := slices.DeleteFunc(g.appendStatedSources(nil, v), func(from int) bool { return g.Kind(from) != trace.Collective })
		if len(sources) == 0 {
			continue
		}
		centre := v
		if flow := g.Function(v).Flow; flow == trace.FlowFromRoot {
			centre = sources[len(sources)-1]
		} else if flow != trace.FlowToRoot {
			centre = min(centre, slices.Min(sources))
		}
		for _, m := range append(sources, v) {
			if !isMember[m] {
				isMember[m] = true
				byCentre[centre] = append(byCentre[centre], m)
			}
		}
	}
	all := newGroups(nil, spool.NewColumn[group](nil, len(byCentre)), len(isMember))
	all.indexOf = make(map[int]int, len(isMember))
	next := 0
	for i, centre := range slices.Sorted(maps.Keys(byCentre)) {
		members, f := byCentre[centre], g.Function(centre)
		slices.Sort(members)
		c := all.list.Edit(i)
		*c = group{id: centre, first: next, all: int32(len(members)), size: int32(len(members)), root: none, flow: f.Flow}
		c.consistent = !slices.ContainsFunc(members, func(v int) bool { return g.Function(v) != f })
		if f.Rooted() {
			c.root = int32(slices.Index(members, centre))
		}
		all.members.Put(next, members)
		next += len(members)
		for _, v := range members {
			all.indexOf[v] = i
		}
	}
	return all
}
