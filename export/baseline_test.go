package export_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

// baseline returns the file that the C++ compressor makes of a graph.
func baseline(t *testing.T, input string) string {
	t.Helper()
	program := sharedtest.Path(t, "baseline/op_compress")
	sharedtest.Program(t, "g++")
	sharedtest.Program(t, "python3")
	if exec.Command("pkg-config", "igraph").Run() != nil {
		sharedtest.Skip(t, "needs pkg-config and the igraph library")
	}
	condensed := filepath.Join(t.TempDir(), "baseline.graphml")
	output(t, program, input, condensed)
	return condensed
}

func sameGraph(t *testing.T, want string, g *graph.Graph) string {
	t.Helper()
	verdict, _ := exec.Command(sharedtest.Path(t, "baseline/same_graph"), want, save(t, "ours.graphml", text(export.GraphML, collapse(g)))).CombinedOutput()
	return string(verdict)
}

func TestSharedGraphsAndTheirTracesEqualTheBaseline(t *testing.T) {
	for _, path := range sharedtest.Glob(t, "graphs/*.graphml.zst") {
		name := strings.TrimSuffix(filepath.Base(path), ".graphml.zst")
		t.Run(name, func(t *testing.T) {
			theirs := output(t, sharedtest.Program(t, "zstd"), "-dc", path)
			want := baseline(t, save(t, "events.graphml", theirs))
			if verdict := sameGraph(t, want, tracetest.Open(t, path)); !strings.HasPrefix(verdict, "same") {
				t.Errorf("from the graph: %s", verdict)
			}
			g := tracetest.Open(t, sharedtest.Glob(t, "traces/dumpi/*/"+name)[0], graph.CollectiveEdges(graph.Clique))
			expected := "same"
			if name == "miniamr_8" { // its graph joins two communicators with 80 false edges
				expected = "want 28932 edges, got 28852"
			}
			if verdict := sameGraph(t, want, g); !strings.HasPrefix(verdict, expected) || expected != "same" && !strings.HasSuffix(verdict, "extra []\n") {
				t.Errorf("from the trace: %s", verdict)
			}
			checkVertices(t, parseGraphML(text(export.GraphML, g)), parseGraphML(theirs))
		})
	}
}

func checkVertices(t *testing.T, got, want parsed) {
	t.Helper()
	if len(got.Nodes) != len(want.Nodes) {
		t.Fatalf("%d vertices, want %d", len(got.Nodes), len(want.Nodes))
	}
	for i, w := range want.Nodes {
		for _, name := range []string{"id", "process_id", "mpi_function", "logical_time", "event_type"} {
			if got.Nodes[i][name] != w[name] && w[name] != "" {
				t.Fatalf("vertex %d is %v, want %v", i, got.Nodes[i], w)
			}
		}
	}
}

func TestTheHaloEqualsTheBaselineInBothFormats(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "halo")
	sharedtest.Program(t, "python3")
	for _, path := range []string{folder, folder + ".graphml"} {
		output(t, sharedtest.Path(t, "tools/halo_trace"), "12", "35", "4", path)
	}
	want := baseline(t, folder+".graphml")
	for _, path := range []string{folder, folder + ".graphml"} {
		if verdict := sameGraph(t, want, tracetest.Open(t, path)); !strings.HasPrefix(verdict, "same") {
			t.Errorf("%s: %s", path, verdict)
		}
	}
}
