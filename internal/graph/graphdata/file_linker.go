package graphdata

import (
	"sort"

	"github.com/tracecomp/tracecomp/internal/run/store"
	"github.com/tracecomp/tracecomp/trace"
)

// fileLinker fills in the vertices of some ranks, from first up to but without end, and links them by a file's edges.
// A "node" is a vertex's index in the whole file, before any selection.
type fileLinker struct {
	*builder
	firstRank, endRank int
	first, end         int
	low, high          int32 // the nodes of the first and the last
	// listed has the edges into those that are listed.
	listed     []store.Edge
	foundLoose bool
}

// newLinkers divides the ranks among some jobs.
func (b *builder) newLinkers(jobs int) (linkers []fileLinker) {
	// Each linker reads every edge, so more of them would gain little.
	const mostLinkers = 16
	count, l := min(jobs, mostLinkers), fileLinker{builder: b}
	for rank, r := range b.ranks {
		if l.endRank, l.end = rank+1, r.end; l.end*count >= (len(linkers)+1)*b.Len() && len(linkers) < count-1 || l.endRank == len(b.ranks) {
			linkers, l = append(linkers, l), fileLinker{builder: b, firstRank: l.endRank, first: l.end}
		}
	}
	return linkers
}

// link takes the edges into the vertices first, so a vertex of an unknown function with both sorts is a receive.
func (f *fileLinker) link() {
	for rank := f.firstRank; rank < f.endRank; rank++ {
		f.fillFromFile(rank)
	}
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
