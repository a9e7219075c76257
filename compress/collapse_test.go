package compress_test

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"testing"

	dgraph "github.com/dominikbraun/graph"
	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func collapse(g *graph.Graph) *compress.Graph {
	return tracetest.Must(compress.Collapse(context.Background(), g))
}

// naiveNodes returns each node's vertices, and the program edges between nodes.
func naiveNodes(run *tracetest.Run) (nodes [][]int, edges map[[2]int]compress.Edge) {
	edges = map[[2]int]compress.Edge{}
	for _, lane := range run.Vertices {
		for first := len(nodes); len(lane) > 0; {
			n := 1
			for n < len(lane) && lane[n].Function == lane[0].Function && (lane[0].Kind == trace.Send || lane[0].Kind == trace.Recv) {
				n++
			}
			var sends, rest []int
			for _, v := range lane[:n] {
				if v.Kind == trace.Send {
					sends = append(sends, v.ID)
				} else {
					rest = append(rest, v.ID)
				}
			}
			for _, part := range [][]int{sends, rest} {
				if id := len(nodes); part != nil {
					if nodes = append(nodes, part); id > first {
						edges[[2]int{id - 1, id}] = compress.Edge{From: id - 1, To: id}
					}
				}
			}
			lane = lane[n:]
		}
	}
	return nodes, edges
}

func addEdge(edges map[[2]int]compress.Edge, e compress.Edge) {
	if old, known := edges[[2]int{e.From, e.To}]; known {
		e.Kind, e.Messages, e.Bytes = min(e.Kind, old.Kind), e.Messages+old.Messages, e.Bytes+old.Bytes
	}
	if e.From != e.To {
		edges[[2]int{e.From, e.To}] = e
	}
}

func inOrder(edges map[[2]int]compress.Edge) []compress.Edge {
	return slices.SortedFunc(maps.Values(edges), func(a, b compress.Edge) int { return cmp.Or(a.To-b.To, a.From-b.From) })
}

func TestCollapseAgreesWithANaiveModel(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		c := collapse(run.Graph())
		nodes, edges := naiveNodes(run)
		if c.Len() != len(nodes) {
			t.Fatalf("%d nodes, want %d", c.Len(), len(nodes))
		}
		nodeOf := map[int]int{}
		for id, want := range nodes {
			if got := slices.Collect(c.Vertices(id)); !slices.Equal(got, want) || c.Node(id).Count != len(want) {
				t.Fatalf("node %d holds %v, want %v", id, got, want)
			}
			for _, v := range want {
				if nodeOf[v] = id; c.NodeOf(v) != id {
					t.Fatalf("vertex %d is in node %d, want %d", v, c.NodeOf(v), id)
				}
			}
		}
		for _, e := range run.Edges() {
			image := compress.Edge{From: nodeOf[e.From], To: nodeOf[e.To], Kind: e.Kind, Bytes: e.Bytes}
			if e.Kind == graph.MessageEdge {
				image.Messages = 1
			}
			if e.Kind != graph.ProgramEdge {
				addEdge(edges, image)
			}
		}
		if got := slices.Collect(c.Edges()); !slices.Equal(got, inOrder(edges)) {
			t.Fatalf("edges %v, want %v", got, inOrder(edges))
		}
	})
}

func TestAcyclicStaysAcyclic(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		g := tracetest.Random(t).Graph()
		if _, err := dgraph.TopologicalSort(g.View()); err != nil {
			t.Fatalf("the execution graph: %v", err)
		}
		if _, err := dgraph.TopologicalSort(collapse(g).View()); err != nil {
			t.Fatalf("the condensed graph: %v", err)
		}
	})
}

func TestARankMayEndInsideARunAndCallAnything(t *testing.T) {
	c := collapse(tracetest.Graph(t, "rank,function,peer\n0,solve,\n0,solve,\n0,isend,1\n0,isend,1\n1,recv,0\n1,recv,0\n"))
	var counts []int
	for n := range c.Nodes() {
		counts = append(counts, n.Count)
	}
	if want := []int{1, 1, 2, 2}; !slices.Equal(counts, want) {
		t.Errorf("runs of %v, want %v", counts, want)
	}
}

func TestOutEdgesAndSequencesAgreeWithTheModel(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		run := tracetest.Random(t)
		c, vertices := collapse(run.Graph()), slices.Concat(run.Vertices...)
		edges := slices.Collect(c.Edges())
		for id := range c.Len() {
			want := slices.DeleteFunc(slices.Clone(edges), func(e compress.Edge) bool { return e.From != id })
			if got := c.AppendEdgesFrom(nil, id); !slices.Equal(got, want) {
				t.Fatalf("node %d has the edges %v, want %v", id, got, want)
			}
			var isends, receives []int
			for v := range c.Vertices(id) {
				switch v := vertices[v]; {
				case v.Peer == v.Rank:
				case v.Kind == trace.Recv:
					receives = append(receives, v.Peer)
				case v.Kind == trace.Send && v.Request != trace.NoRequest && v.Partner != nil:
					isends = append(isends, v.Peer)
				}
			}
			if !slices.Equal(c.IsendSeq(id), isends) || !slices.Equal(c.RecvSeq(id), receives) {
				t.Fatalf("node %d has the sequences %v and %v, want %v and %v", id, c.IsendSeq(id), c.RecvSeq(id), isends, receives)
			}
		}
	})
}

func TestListingEdgesAllocatesNothing(t *testing.T) {
	c := collapse(tracetest.Open(t, "../testdata/halo"))
	edges := make([]compress.Edge, 0, 100)
	if allocations := testing.AllocsPerRun(10, func() { c.AppendEdgesInto(edges, 2) }); allocations > 0 {
		t.Errorf("%v allocations for one node", allocations)
	}
}
