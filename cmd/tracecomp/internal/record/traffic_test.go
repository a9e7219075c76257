package record

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/analyze"
	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/trace"
)

// The figures are worked out from the text of traffic.c.
func TestOneSidedFileAndNeighbourTraffic(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		g := start(t, m, 3, m.Compile(t, "traffic.c")).finish(t)
		stats := must(analyze.Summarize(t.Context(), must(compress.Collapse(t.Context(), g))))
		expect := func(what string, got any, want string) {
			t.Helper()
			if fmt.Sprint(got) != want {
				t.Errorf("%s:\n got %v\nwant %s", what, got, want)
			}
		}
		expect("one-sided pairs", stats.OneSidedPairs, "[{0 1 1 32} {0 2 4 160} {1 0 1 128} {1 2 4 64} {2 0 1 32} {2 1 1 128} {2 2 3 32}]")
		expect("neighbour pairs", stats.NeighborPairs, "[{0 1 2 48} {1 0 1 40} {1 2 2 56} {2 0 1 24} {2 1 1 40}]")
		expect("file bytes", stats.FileBytes, fmt.Sprint(analyze.FileBytes{Read: 3 * (40 + 24), Written: 3 * 160}))
		expect("remarks", stats.Remarks, "[]")
		expect("file calls", spell(g, 1, "File_write_at_all File_write_all File_iwrite"), "File_write_at_all 80B at 224 on world.file1 type=double; "+
			"File_write_all 48B at 304 on world.file1 type=double; File_iwrite 32B at 352 on world.file1 type=double")
		expect("epochs", spell(g, 1, "Win_fence Win_lock Win_post Win_start"), "Win_fence on world.1.win1; Win_fence on world.1.win1 mode=nosucceed; "+
			"Win_lock @2 on world.1.win1 mode=exclusive; Win_post on world.1.win1 group=2; Win_start on world.1.win1 group=0")
		for name, want := range map[string]string{
			"world.1.win1": "[2 1 0] window world.1  []", "world.file1": `[0 1 2] file world a "field".dat []`, "world.2": "[0 1 2] communicator world  [3]",
		} {
			c := g.Trace().Comms()[slices.IndexFunc(g.Trace().Comms(), func(c trace.Comm) bool { return c.Name == name })]
			expect(name, fmt.Sprintf("%v %v %s %s %v", c.Members, c.Object, c.Parent, c.Path, c.Dims), want)
		}

		all := must(graph.Build(t.Context(), g.Trace(), graph.AllEvents()))
		var edges []string
		for e := range all.Edges() {
			if from, to := all.Vertex(e.From), all.Vertex(e.To); e.Kind != graph.ProgramEdge && from.Rank == 1 {
				edges = append(edges, strings.ReplaceAll(fmt.Sprintf("%s>%d.%s", all.Event(e.From).Function, to.Rank, all.Event(e.To).Function), "MPI_", ""))
			}
		}
		for _, want := range []string{"Put>2.Win_fence", "Accumulate>2.Win_free", "Get>0.Win_test", "Win_fence>0.Win_fence", "File_open>0.File_open",
			"File_write_all>0.File_write_all", "Neighbor_allgather>0.Neighbor_allgather", "Neighbor_alltoallv>2.Neighbor_alltoallv"} {
			if !slices.Contains(edges, want) {
				t.Errorf("the edge %s is not among %v", want, edges)
			}
		}
		if slices.Contains(edges, "Neighbor_alltoallv>0.Neighbor_alltoallv") {
			t.Error("an edge runs against the ring")
		}
	})
}

func TestAReadHasTheSizeThatItGot(t *testing.T) {
	t.Parallel()
	eachMPI(t, func(t *testing.T, m setup) {
		r := start(t, m, 1, m.Compile(t, "short_reads.c"))
		var sizes []int64
		for _, e := range r.finish(t).Trace().Rank(0).Events() {
			if trace.Lookup(e.Function).Reads {
				sizes = append(sizes, e.Bytes)
			}
		}
		want := []int64{200, 200, 200, 200, 50}
		if m.IsOpenMPI() {
			want = want[:3]
		}
		if !slices.Equal(sizes, want) {
			t.Errorf("the reads have %v bytes, want %v", sizes, want)
		}
	})
}
