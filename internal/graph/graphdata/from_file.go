package graphdata

import (
	"context"
	"math/bits"
	"sync"

	"github.com/tracecomp/tracecomp/internal/engine/pool"
	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// file is what a graph file states, with the in-edges of the listed vertices.
type file struct {
	*store.GraphFile
	// listed marks those vertices. The edges into the i-th of them start at sources[first[i]:first[i+1]].
	listed         []marks
	first, sources []int32
}

func (f *file) indexOf(v int) int { return f.listed[v>>6].before(v) }

// sourcesOf returns the starts of a listed vertex's in-edges, other than its program edge.
func (f *file) sourcesOf(v int) []int32 {
	i := f.indexOf(v)
	return f.sources[f.first[i]:f.first[i+1]]
}

// appendStatedSources is sourcesOf for any vertex of a graph file.
func (g *Graph) appendStatedSources(sources []int, v int) []int {
	if x := g.At(v); x.flags&listed != 0 {
		for _, from := range g.file.sourcesOf(v) {
			sources = append(sources, int(from))
		}
	} else if x.Kind == trace.Recv && x.link() >= 0 {
		sources = append(sources, x.link())
	}
	return sources
}

// fromFile returns the graph that a graph file states. t has its vertices. It fails only if ctx ends.
func fromFile(ctx context.Context, t *trace.Trace, stated *store.GraphFile, options Options) (*Graph, error) {
	run := runOf(t)
	run.Times, run.Tags, run.Bytes = stated.HasTimes, stated.HasTags, stated.HasBytes
	run.Collectives, run.Posts = stated.Nodes.Used(store.NodeCollective), false
	b, err := placeVertices(ctx, t, options, run)
	if err != nil {
		return nil, err
	}
	b.file, b.renumbered = &file{GraphFile: stated}, b.renumbered || stated.Number != nil
	linkers := b.newLinkers(pool.Jobs(ctx))
	err = pool.Each(ctx, len(linkers), func(i int) error {
		linkers[i].link()
		return nil
	})
	if err != nil {
		return nil, err
	}
	var edges [][]store.Edge
	for _, l := range linkers {
		edges, b.hasLooseEnds = append(edges, l.listed), b.hasLooseEnds || l.foundLoose
	}
	b.file.list(edges, b.Len())
	g := seal(b.columns)
	g.groups = sync.OnceValue(g.groupsFromEdges)
	return g, nil
}

func (b *builder) fillFromFile(rank int) {
	r := &b.ranks[rank]
	b.fill(rank, r.events.Len())
	for v, node := r.first, r.firstNumber; v < r.end; v, node = v+1, node+1 {
		if b.file.Unchained.At(node) {
			b.vertices.Edit(v).flags &^= follows
		}
	}
}

// list takes the edges into the listed vertices, and keeps the order of those into each.
func (f *file) list(lists [][]store.Edge, vertices int) {
	f.listed = make([]marks, vertices>>6+1)
	for _, edges := range lists {
		for _, e := range edges {
			f.listed[e.To>>6].bits |= 1 << (e.To & 63)
		}
	}
	count := 0
	for i := range f.listed {
		f.listed[i].first = count
		count += bits.OnesCount64(f.listed[i].bits)
	}
	for _, edges := range lists {
		for i, e := range edges {
			edges[i].To = int32(f.indexOf(int(e.To)))
		}
	}
	f.first, f.sources = store.GroupByTarget(lists, count)
}
