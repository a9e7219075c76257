package graphdata

import (
	"context"
	"math/bits"
	"sort"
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
	if err := pool.Each(ctx, len(b.ranks), b.fillFromFile); err != nil {
		return nil, err
	}
	// Each linker reads every edge, so more of them would gain little.
	const mostLinkers = 16
	linkers := make([]fileLinker, min(pool.Jobs(ctx), mostLinkers))
	err = pool.Each(ctx, len(linkers), func(i int) error {
		linkers[i] = fileLinker{builder: b, first: i * b.Len() / len(linkers), end: (i + 1) * b.Len() / len(linkers)}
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

func (b *builder) fillFromFile(rank int) error {
	r := &b.ranks[rank]
	b.fill(rank, r.events.Len())
	for v, node := r.first, r.firstNumber; v < r.end; v, node = v+1, node+1 {
		if b.file.Unchained.At(node) {
			b.vertices.Edit(v).flags &^= follows
		}
	}
	return nil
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

// fileLinker links the vertices from first up to but without end by a file's edges.
// A "node" is a vertex's index in the whole file, before any selection.
type fileLinker struct {
	*builder
	first, end int
	low, high  int32 // the nodes of the first and the last
	// listed has the edges into those that are listed.
	listed     []store.Edge
	foundLoose bool
}

// link takes the edges into the vertices first, so a vertex of an unknown function with both sorts is a receive.
func (f *fileLinker) link() {
	if f.first == f.end {
		return
	}
	f.low, f.high = f.nodeOf(f.first), f.nodeOf(f.end-1)
	for _, edges := range f.file.Edges {
		for edges = f.linkPlainReceives(edges); len(edges) > 0; edges = f.linkPlainReceives(edges[1:]) {
			f.addInEdge(edges[0])
		}
	}
	for _, edges := range f.file.Edges {
		for edges = f.linkPlainSends(edges); len(edges) > 0; edges = f.linkPlainSends(edges[1:]) {
			f.addOutEdge(edges[0])
		}
	}
	for _, x := range f.Vertices(f.first, f.end) {
		if x.isLoose() {
			f.foundLoose = true
			return
		}
	}
}

// vertexOf returns a node's vertex, or outside, and the index of its rank.
func (f *fileLinker) vertexOf(node int32) (v, rank int) {
	if !f.trace.Partial() {
		return int(node), f.RankIndexOf(int(node))
	}
	rank = sort.Search(len(f.ranks), func(i int) bool { return f.ranks[i].firstNumber-f.ranks[i].before > int(node) }) - 1
	r := &f.ranks[rank]
	if v = r.first + int(node) - r.firstNumber; v < r.first || v >= r.end {
		v = outside
	}
	return v, rank
}

// linkPlainReceives is addInEdge for the usual edges, and returns the others from the first on.
// Its loop is short enough for the processor to fetch many vertices at once.
func (f *fileLinker) linkPlainReceives(edges []store.Edge) []store.Edge {
	low, high, isPartial := f.low, f.high, f.trace.Partial()
	for i, e := range edges {
		if e.To < low || e.To > high {
			continue
		}
		if isPartial {
			return edges[i:]
		}
		x := f.vertices.Edit(int(e.To))
		if x.Kind != trace.Recv || x.linkHigh >= 0 {
			return edges[i:]
		}
		sender := f.RankIndexOf(int(e.From))
		x.setLink(int(e.From))
		if x.Peer = int32(f.run.Ranks[sender]); f.run.Bytes {
			f.takeSize(int(e.To), x, sender)
		}
	}
	return nil
}

// linkPlainSends is the same for addOutEdge.
func (f *fileLinker) linkPlainSends(edges []store.Edge) []store.Edge {
	low, high, isPartial := f.low, f.high, f.trace.Partial()
	for i, e := range edges {
		if e.From < low || e.From > high {
			continue
		}
		if isPartial {
			return edges[i:]
		}
		x := f.vertices.Edit(int(e.From))
		if x.Kind != trace.Send || x.linkHigh >= 0 {
			return edges[i:]
		}
		x.setLink(int(e.To))
		x.Peer = int32(f.run.Ranks[f.RankIndexOf(int(e.To))])
	}
	return nil
}

// takeSize gives a receive the size of its partner, which is on the rank with an index.
func (f *fileLinker) takeSize(v int, x *Vertex, sender int) {
	r := &f.ranks[sender]
	if size := r.events.Bytes(x.link() - r.first); size != f.BytesOf(v, x) {
		f.resize(v, x, size)
	}
}

func (f *fileLinker) addInEdge(e store.Edge) {
	v, _ := f.vertexOf(e.To)
	if v == outside {
		return
	}
	x := f.vertices.Edit(v)
	from, sender := f.vertexOf(e.From)
	mayReceive := x.Kind == trace.Recv || x.Kind == trace.Other
	if !mayReceive || x.link() != unmatched {
		if x.flags&listed == 0 && x.link() >= 0 {
			f.addListed(x, x.link(), v)
		}
		if from != outside {
			f.addListed(x, from, v)
		}
	}
	if mayReceive && f.offer(v, trace.Recv, from, sender) && from != outside && f.run.Bytes {
		f.takeSize(v, x, sender)
	}
}

func (f *fileLinker) addOutEdge(e store.Edge) {
	if v, _ := f.vertexOf(e.From); v != outside && (f.Kind(v) == trace.Send || f.Kind(v) == trace.Other) {
		to, receiver := f.vertexOf(e.To)
		f.offer(v, trace.Send, to, receiver)
	}
}

func (f *fileLinker) addListed(x *Vertex, from, to int) {
	x.flags |= listed
	f.listed = append(f.listed, store.Edge{From: int32(from), To: int32(to)})
}

// offer proposes a partner, on the rank with an index, for a vertex. It reports whether that takes it.
func (f *fileLinker) offer(v int, as trace.Kind, partner, on int) bool {
	x, rank := f.vertices.Edit(v), int32(f.run.Ranks[on])
	if x.link() != unmatched && !f.prefers(v, x, partner, rank) {
		return false
	}
	x.setLink(partner)
	x.Kind, x.Peer = as, rank
	return true
}

// prefers reports whether a vertex changes its partner. One on another rank wins, and then the first in the file.
func (f *fileLinker) prefers(v int, x *Vertex, partner int, rank int32) bool {
	own := int32(f.rankOf(v).events.Number())
	oldIsFirst := partner < 0 || x.link() < 0 || f.Number(x.link()) < f.Number(partner)
	return rank != own && (x.Peer == own || !oldIsFirst)
}

func (f *fileLinker) nodeOf(v int) int32 {
	r := f.rankOf(v)
	return int32(r.firstNumber + v - r.first)
}
