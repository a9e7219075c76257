package compress

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/internal/saturate"
	"github.com/tracecomp/tracecomp/trace"
)

// totals is what some passes of a lane add up to.
type totals struct {
	bytes []int64 // by leaf
	edges []Edge  // by To and From
	tags  []leafTag
}

// leafTag is a leaf in its high half and a tag in its low one.
type leafTag uint64

// partialSums is the totals of a lane's ranks so far, each much smaller than the one
// before it. So a rank's edges are merged only a few times, however many ranks follow.
type partialSums []totals

func (p *partialSums) push(t totals) {
	for last := len(*p) - 1; last >= 0 && (*p)[last].size() <= 2*t.size(); last-- {
		t.add((*p)[last])
		*p = slices.Delete(*p, last, last+1)
	}
	*p = append(*p, t)
}

func (p partialSums) sum() totals {
	for _, t := range slices.Backward(p[:len(p)-1]) {
		p[len(p)-1].add(t)
	}
	return p[len(p)-1]
}

func (t *totals) size() int { return len(t.bytes) + len(t.edges) + len(t.tags) }

func (t *totals) add(other totals) {
	for i, n := range other.bytes {
		t.bytes[i] = saturate.Add(t.bytes[i], n)
	}
	t.edges = union(t.edges, other.edges, compareEdges, (*Edge).absorb)
	t.tags = union(t.tags, other.tags, cmp.Compare, func(*leafTag, leafTag) {})
}

// union merges two sorted lists. Alike ranks have lists with the same items, which takes no new one.
func union[T any](a, b []T, compare func(T, T) int, absorb func(*T, T)) []T {
	same := 0
	for ; same < min(len(a), len(b)) && compare(a[same], b[same]) == 0; same++ {
		absorb(&a[same], b[same])
	}
	if same == len(b) {
		return a
	}
	merged := append(make([]T, 0, len(a)+len(b)-same), a[:same]...)
	for a, b = a[same:], b[same:]; len(a) > 0 && len(b) > 0; {
		order := compare(a[0], b[0])
		if order == 0 {
			absorb(&a[0], b[0])
			b = b[1:]
		}
		if order <= 0 {
			merged, a = append(merged, a[0]), a[1:]
		} else {
			merged, b = append(merged, b[0]), b[1:]
		}
	}
	return append(append(merged, a...), b...)
}

func mergeTags(tags []leafTag) []leafTag {
	slices.Sort(tags)
	return slices.Compact(tags)
}

func (t *totals) tagsOf(leaf int) (tags []int) {
	for i, _ := slices.BinarySearch(t.tags, leafTag(leaf)<<32); i < len(t.tags) && int(t.tags[i]>>32) == leaf; i++ {
		tags = append(tags, int(uint32(t.tags[i])))
	}
	return tags
}

// adder keeps the working memory of one rank for the next.
type adder struct {
	next    []int32 // for each condensed node, the one in its leaf's next pass
	heads   []int32 // for each leaf, its first
	edges   []Edge
	tags    []leafTag
	hasTags bool // the input gives them
}

// addUp returns the totals of the condensed nodes first to end, which are on one rank.
func (a *adder) addUp(f *Folded, lane Lane, first, end int) totals {
	const none, slack = -1, 256
	a.hasTags = f.source.source.Known().Tags
	a.next, a.heads = slices.Grow(a.next[:0], end-first)[:end-first], a.heads[:0]
	for range lane.End - lane.First {
		a.heads = append(a.heads, none)
	}
	for id := end - 1; id >= first; id-- {
		leaf := *f.leafOf.At(id)
		a.next[id-first], a.heads[leaf] = a.heads[leaf], int32(id-first)
	}
	t := totals{bytes: make([]int64, len(a.heads)), edges: make([]Edge, 0, 2*len(a.heads)), tags: make([]leafTag, 0, len(a.heads))}
	for leaf, at := range a.heads {
		a.edges, a.tags = a.edges[:0], a.tags[:0]
		for merged := 0; at != none; at = a.next[at] {
			t.bytes[leaf] = saturate.Add(t.bytes[leaf], a.addPass(f, first+int(at), leaf))
			if len(a.edges)+len(a.tags) > 2*merged+slack {
				a.edges, a.tags = mergeEdges(a.edges), mergeTags(a.tags)
				merged = len(a.edges) + len(a.tags)
			}
		}
		t.edges, t.tags = append(t.edges, mergeEdges(a.edges)...), append(t.tags, mergeTags(a.tags)...)
	}
	return t
}

// addPass gathers the edges and tags of a condensed node, and returns its bytes.
func (a *adder) addPass(f *Folded, id, leaf int) (bytes int64) {
	start, to := len(a.edges), f.NodeOf(id)
	all := f.source.AppendEdgesInto(a.edges, id)
	a.edges = all[:start]
	for _, e := range all[start:] {
		if e.From, e.To = f.NodeOf(e.From), to; e.From != to {
			a.edges = append(a.edges, e)
		}
	}
	g := f.source.source
	for v := range f.source.Vertices(id) {
		bytes = saturate.Add(bytes, g.Bytes(v))
		if kind := g.Kind(v); (kind == trace.Send || kind == trace.Recv) && a.hasTags {
			if r, event := g.Locate(v); r.Tag(event) != trace.AnyTag {
				a.tags = append(a.tags, leafTag(leaf)<<32|leafTag(r.Tag(event)))
			}
		}
	}
	return bytes
}
