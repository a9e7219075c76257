package graphdata

import (
	"context"
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/spool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// FromFile returns the graph that a graph file states. t has its vertices. It fails only if ctx ends.
func FromFile(ctx context.Context, t *trace.Trace, file *store.FileEdges, options Options) (*Graph, error) {
	run := runOf(t)
	run.Times, run.Tags, run.Bytes = file.WallTime != nil, file.HasTags, file.HasBytes
	run.Collectives, run.Posts = file.CollectiveID != nil, false
	b, err := placeVertices(ctx, t, options, run)
	if err != nil {
		return nil, err
	}
	err = pool.Each(ctx, len(b.ranks), func(rank int) error {
		b.fill(rank, b.ranks[rank].events.Len())
		return nil
	})
	if err != nil {
		return nil, err
	}
	b.hasLooseEnds = true
	f := fileLinker{b, file}
	f.linkMessages()
	b.renumbered = b.renumbered || file.Number != nil
	b.stated = stated{
		edges:         f.selectEdges(),
		numbers:       selectColumn(b, file.Number),
		logicalTimes:  selectColumn(b, file.LogicalTime),
		wallTimes:     selectColumn(b, file.WallTime),
		collectiveIDs: selectColumn(b, file.CollectiveID),
		eventTypes:    selectColumn(b, file.EventType),
		typeNames:     file.EventTypes,
	}
	g := seal(b.columns)
	g.groups = sync.OnceValue(g.groupsFromEdges)
	return g, nil
}

// fileLinker links messages by a file's edges. A "node" is a vertex's index in the whole file, before any selection.
type fileLinker struct {
	*builder
	file *store.FileEdges
}

func (f fileLinker) sourcesOf(node int) []int32 {
	return f.file.Sources[f.file.First[node]:f.file.First[node+1]]
}

func (f fileLinker) linkMessages() {
	for i := range f.ranks {
		r := &f.ranks[i]
		end := r.firstNumber + r.end - r.first + r.after
		for target := r.firstNumber - r.before; target < end; target++ {
			for _, source := range f.sourcesOf(target) {
				if !f.trace.Partial() && f.linkPlainly(int(source), target, r) {
					continue
				}
				f.offer(int(source), target, trace.Send)
				f.offer(target, int(source), trace.Recv)
			}
		}
	}
}

// linkPlainly is offer for both ends of the usual message: the first edge of a send and of a receive.
func (f fileLinker) linkPlainly(send, receive int, receiver *rankVertices) bool {
	s, r := f.vertices.Edit(send), f.vertices.Edit(receive)
	if s.Kind != trace.Send || r.Kind != trace.Recv || s.link != unmatched || r.link != unmatched {
		return false
	}
	s.link, s.Peer = receive, int32(receiver.events.Number())
	r.link, r.Peer = send, int32(f.rankOf(send).events.Number())
	f.setSize(receive, r, f.BytesOf(send, s))
	return true
}

// offer proposes another node as a node's partner. Of several, one on another rank wins, and then the first in the file.
func (f fileLinker) offer(node, other int, as trace.Kind) {
	v, selected := f.vertexOf(node)
	if !selected || f.At(v).Kind != as && f.At(v).Kind != trace.Other {
		return
	}
	rank := int32(f.rankAround(other).events.Number())
	partner, selected := f.vertexOf(other)
	if !selected {
		partner = outside
	}
	if old := f.At(v).link; old != unmatched {
		own := int32(f.rankOf(v).events.Number())
		oldIsFirst := !selected || old < 0 || f.placeInFile(old) < f.placeInFile(partner)
		if rank == own || f.At(v).Peer != own && oldIsFirst {
			return
		}
	}
	x := f.vertices.Edit(v)
	x.Kind, x.link, x.Peer = as, partner, rank
	if as == trace.Recv && selected {
		f.setSize(v, x, f.Bytes(partner))
	}
}

func (f fileLinker) placeInFile(v int) int {
	if f.file.Number == nil {
		return v
	}
	return int(f.file.Number[f.Number(v)])
}

// rankAround returns the rank of a node, selected or not.
func (f fileLinker) rankAround(node int) *rankVertices {
	next := sort.Search(len(f.ranks), func(i int) bool { return f.ranks[i].firstNumber-f.ranks[i].before > node })
	return &f.ranks[next-1]
}

// vertexOf returns a node's vertex, if it is selected.
func (f fileLinker) vertexOf(node int) (int, bool) {
	if !f.trace.Partial() {
		return node, true
	}
	r := f.rankAround(node)
	v := r.first + node - r.firstNumber
	return v, v >= r.first && v < r.end
}

// selectEdges returns the file's edges between the selected vertices.
func (f fileLinker) selectEdges() *edgeList {
	if !f.trace.Partial() {
		return &edgeList{f.file.Follows, f.file.First, f.file.Sources}
	}
	list := &edgeList{follows: selectColumn(f.builder, f.file.Follows), first: make([]int32, 1, f.Len()+1)}
	for v := range f.Len() {
		for _, source := range f.sourcesOf(f.Number(v)) {
			if from, selected := f.vertexOf(int(source)); selected {
				list.sources = append(list.sources, int32(from))
			}
		}
		list.first = append(list.first, int32(len(list.sources)))
	}
	return list
}

// selectColumn returns the values of the selected vertices, or nil if the file lacks the column.
func selectColumn[T any](b *builder, byNode []T) []T {
	if byNode == nil || !b.trace.Partial() {
		return byNode
	}
	byVertex := make([]T, 0, b.Len())
	for i := range b.ranks {
		r := &b.ranks[i]
		byVertex = append(byVertex, byNode[r.firstNumber:][:r.end-r.first]...)
	}
	return byVertex
}

// groupsFromEdges finds a file's collectives from their stars and cliques. Each is known by its centre.
func (g *Graph) groupsFromEdges() *groups {
	byCentre, isMember := map[int][]int{}, map[int]bool{}
	for v, x := range g.Vertices(0, g.Len()) {
		if x.Kind != trace.Collective || g.options.Shape == NoEdges {
			continue
		}
		var sources []int
		for _, from := range g.stated.edges.sourcesOf(v) {
			if g.Kind(int(from)) == trace.Collective {
				sources = append(sources, int(from))
			}
		}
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
