package compress

import (
	"cmp"
	"slices"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/outline"
	"github.com/tracecomp/tracecomp/internal/saturate"
)

// edgeTally adds up the edges between steps.
type edgeTally struct {
	List []StepEdge
	// first is the first edge into each step, plus one. Only the others need the index.
	first []int32
	index map[uint64]int32
}

func newEdgeTally(steps int) edgeTally {
	return edgeTally{List: make([]StepEdge, 0, steps), first: make([]int32, steps), index: map[uint64]int32{}}
}

func (t *edgeTally) add(from, to int32, kind graph.EdgeKind, count int, bytes int64) {
	if from == outline.NoStep {
		return
	}
	i := t.first[to]
	if i == 0 {
		i = t.newEdge(from, to, kind)
		t.first[to] = i
	} else if e := &t.List[i-1]; e.From != int(from) || e.Kind != kind {
		key := uint64(from)<<33 | uint64(to)<<2 | uint64(kind)
		i = t.index[key]
		if i == 0 {
			i = t.newEdge(from, to, kind)
			t.index[key] = i
		}
	}
	t.List[i-1].Count += count
	t.List[i-1].Bytes = saturate.Add(t.List[i-1].Bytes, bytes)
}

func (t *edgeTally) newEdge(from, to int32, kind graph.EdgeKind) int32 {
	t.List = append(t.List, StepEdge{From: int(from), To: int(to), Kind: kind})
	return int32(len(t.List))
}

// setEdges orders the edges with a counting sort by To.
func (o *Outlined) setEdges(edges []StepEdge) {
	o.edges, o.firstEdge = make([]StepEdge, len(edges)), make([]int32, o.Len()+1)
	for _, e := range edges {
		o.firstEdge[e.To+1]++
	}
	for id := range o.Len() {
		o.firstEdge[id+1] += o.firstEdge[id]
	}
	next := slices.Clone(o.firstEdge)
	for _, e := range edges {
		o.edges[next[e.To]] = e
		next[e.To]++
	}
	for id := range o.Len() {
		slices.SortFunc(o.edges[o.firstEdge[id]:o.firstEdge[id+1]], func(a, b StepEdge) int {
			return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Kind, b.Kind))
		})
	}
}
