package compress_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// foldExactly folds a graph, and checks that nothing is lost.
func foldExactly(t tracetest.T, g *graph.Graph) *compress.Folded {
	t.Helper()
	c := collapse(g)
	f := tracetest.Must(compress.Fold(context.Background(), c))
	vertices, bytes, tags := make([]int, f.Len()), make([]int64, f.Len()), make([][]int, f.Len())
	for _, r := range g.Trace().Ranks() {
		id, end := c.OnRank(r.Number())
		for pass := range f.Unfold(r.Number()) {
			got, want := f.Node(pass.Node), c.Node(id)
			if got.Function != want.Function || got.Kind != want.Kind || got.Count != want.Count || !slices.Equal(pass.Peers, c.Peers(id)) ||
				f.NodeOf(id) != got.ID || !f.Lanes()[got.Lane].Ranks.Contains(want.Rank) {
				t.Fatal(fmt.Sprintf("%+v with peers %v unfolds as %+v with %v", want, c.Peers(id), got, pass.Peers))
			}
			vertices[got.ID], bytes[got.ID] = vertices[got.ID]+want.Count, bytes[got.ID]+want.Bytes
			for v := range c.Vertices(id) {
				if e := g.Event(v); (e.Kind == trace.Send || e.Kind == trace.Recv) && e.Tag >= 0 && !g.Trace().IsGraph() {
					tags[got.ID] = append(tags[got.ID], e.Tag)
				}
			}
			id++
		}
		if id != end {
			t.Fatal("rank", r.Number(), "unfolds up to node", id, "and not", end)
		}
	}
	for n := range f.Nodes() {
		if slices.Sort(tags[n.ID]); n.Vertices != vertices[n.ID] || n.Bytes != bytes[n.ID] || !slices.Equal(n.Tags, slices.Compact(tags[n.ID])) {
			t.Fatal(fmt.Sprintf("%+v stands for %d vertices, %d bytes and the tags %v", n, vertices[n.ID], bytes[n.ID], tags[n.ID]))
		}
	}
	edges := map[[2]int]compress.Edge{}
	for e := range c.Edges() {
		e.From, e.To = f.NodeOf(e.From), f.NodeOf(e.To)
		addEdge(edges, e)
	}
	if !slices.Equal(slices.Collect(f.Edges()), inOrder(edges)) {
		t.Fatal("the folded edges are not the images of the condensed ones")
	}
	return f
}

func graphOf(size int, program func(rank int) []trace.Event, comms ...trace.Comm) *graph.Graph {
	ranks := make([][]trace.Event, size)
	for rank := range ranks {
		ranks[rank] = program(rank)
	}
	return tracetest.Must(graph.Build(context.Background(), tracetest.Must(tracetest.Build(trace.Selection{}, ranks, comms...))))
}

func TestRandomRunsUnfoldExactly(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) { foldExactly(t, tracetest.Random(t).Graph()) })
}

// drawProgram returns nested loops of calls whose peers depend on the rank in every way.
func drawProgram(t *rapid.T, size, depth int) func(rank int) []trace.Event {
	var parts []func(int) []trace.Event
	for range rapid.IntRange(1, 4).Draw(t, "parts") {
		n, way := rapid.IntRange(0, 3).Draw(t, "number"), rapid.IntRange(0, 4).Draw(t, "way")
		if depth > 0 && rapid.Bool().Draw(t, "loop") {
			body := drawProgram(t, size, depth-1)
			parts = append(parts, func(rank int) []trace.Event { return slices.Repeat(body(rank), 2+n+way/4*(rank%2)) })
			continue
		}
		function := rapid.SampledFrom([]string{"send", "recv", "bcast"}).Draw(t, "function")
		parts = append(parts, func(rank int) []trace.Event {
			e := trace.Event{Function: function, Tag: n, Bytes: int64(rank), Peer: []int{n, (rank + n) % size, rank ^ n, rank &^ 1, size + n}[way]}
			if way == 3 {
				e.Comm = fmt.Sprint("pair", rank/2)
			}
			return []trace.Event{e}
		})
	}
	return func(rank int) (events []trace.Event) {
		for _, part := range parts {
			events = append(events, part(rank)...)
		}
		return events
	}
}

func pairs(size int) (comms []trace.Comm) {
	for rank := 0; rank < size; rank += 2 {
		comms = append(comms, trace.Comm{Name: fmt.Sprint("pair", rank/2), Members: []int{rank, rank + 1}})
	}
	return comms
}

func TestRegularProgramsUnfoldExactly(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		size := 4 * rapid.IntRange(1, 3).Draw(t, "size")
		foldExactly(t, graphOf(size, drawProgram(t, size, 3), pairs(size)...))
	})
}

func TestRealProgramsFoldAsWellAsAGreedySearch(t *testing.T) {
	for name, greedy := range map[string]int{"npb_cg_4": 132, "npb_lu_4": 160, "lulesh_8": 144, "miniamr_8": 4865} {
		for _, path := range []string{"graphs/" + name + ".graphml.zst", "traces/dumpi/generated/" + name} {
			if got := foldExactly(t, tracetest.Open(t, sharedtest.Path(t, path))).Len(); got > greedy {
				t.Errorf("%s folds to %d nodes; a greedy search leaves %d", path, got, greedy)
			}
		}
	}
}

func TestEverySharedTraceUnfoldsExactly(t *testing.T) {
	for _, expected := range slices.Concat(sharedtest.Glob(t, "traces/*/*/*/expected.json"), sharedtest.Glob(t, "traces/simgrid/*/expected.json")) {
		if folder := filepath.Dir(expected); filepath.Base(folder) != "every_function" {
			t.Run(filepath.Base(folder), func(t *testing.T) { foldExactly(t, tracetest.Open(t, folder)) })
		}
	}
}

func exchange(peers ...int) (events []trace.Event) {
	for _, function := range []string{"isend", "recv"} {
		for _, peer := range peers {
			events = append(events, trace.Event{Function: function, Peer: peer})
		}
	}
	return events
}

func TestAHaloFoldsAlikeAtAnySize(t *testing.T) {
	sharedtest.Long(t)
	for _, size := range [][2]int{{12, 35}, {12, 3500}, {240, 35}} {
		n := size[0]
		f := foldExactly(t, graphOf(n, func(rank int) []trace.Event {
			steps := slices.Repeat(exchange((rank+1)%n, (rank+n-1)%n, (rank+2)%n, (rank+n-2)%n), 5)
			return slices.Repeat(append(steps, trace.Event{Function: "allreduce"}), size[1]/5)
		}))
		if got := fmt.Sprint(f.Len(), f.Lanes()[0].Ranks.Len(), f.Node(0).Peers, f.Node(0).Trips); got != fmt.Sprint(3, n, " [+1 -1 +2 -2] ", size[1]) {
			t.Errorf("%v: nodes, ranks, peers and trips are %s", size, got)
		}
	}
}

func TestAStencilHasALaneForEachKindOfBoundary(t *testing.T) {
	sharedtest.Long(t)
	const side = 16
	f := foldExactly(t, graphOf(side*side*side, func(rank int) []trace.Event {
		var peers []int
		for stride := 1; stride < side*side*side; stride *= side {
			if at := rank / stride % side; at > 0 {
				peers = append(peers, rank-stride)
			}
			if at := rank / stride % side; at < side-1 {
				peers = append(peers, rank+stride)
			}
		}
		return slices.Repeat(append(exchange(peers...), trace.Event{Function: "reduce", Peer: 0}, trace.Event{Function: "bcast", Peer: 2000}), 3)
	}))
	if len(f.Lanes()) != 27 {
		t.Errorf("%d lanes, want 27", len(f.Lanes()))
	}
}

func TestCommunicatorsAreComparedByRole(t *testing.T) {
	f := foldExactly(t, graphOf(8, func(rank int) []trace.Event {
		return []trace.Event{{Function: "bcast", Comm: fmt.Sprint("pair", rank/2), Peer: rank | 1}, {Function: "bcast", Peer: 3}}
	}, pairs(8)...))
	if got := fmt.Sprint(len(f.Lanes()), f.Node(0).Peers, f.Node(0).Comm, f.Node(1).Peers, f.Node(1).Comm); got != "1 [@1] 1 [3] 0" {
		t.Errorf("lanes, and each node's peers and role: %s", got)
	}
}
