package export_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func save(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	tracetest.Must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func output(t *testing.T, command ...string) string {
	t.Helper()
	out, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, out)
	}
	return string(out)
}

// python returns an interpreter that has the libraries, which need not be the first on the path.
func python(t *testing.T) string {
	t.Helper()
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if path := filepath.Join(folder, "python3"); exec.Command(path, "-c", "import igraph, networkx").Run() == nil {
			return path
		}
	}
	sharedtest.Skip(t, "needs Python with igraph and networkx")
	return ""
}

const openWithBoth = `
import json, sys, igraph, networkx
names = sys.argv[4:]
for path in sys.argv[1:3]:
    theirs, ours = igraph.Graph.Read_GraphML(path), networkx.read_graphml(path)
    assert theirs.is_directed() and ours.is_directed()
    assert (theirs.vcount(), theirs.ecount()) == (len(ours), ours.number_of_edges()) != (0, 0)
    assert theirs.vs["mpi_function"][:len(names)] == names, theirs.vs["mpi_function"]
    nodes = [data for _, data in ours.nodes(data=True)]
    assert [n["mpi_function"] for n in nodes[:len(names)]] == names
    assert all(type(n["num_main_func"]) is int for n in nodes)
    assert 9007199254740993 in [n["bytes"] for n in nodes] and 1347793 in theirs.vs["bytes"]
    assert sum(data["messages"] for _, _, data in ours.edges(data=True)) == 4
data = json.load(open(sys.argv[3]))
old = [int(part) for part in networkx.__version__.split(".")[:2]] < [3, 4]
assert (networkx.node_link_graph(data, link="edges") if old else networkx.node_link_graph(data, edges="edges")).number_of_edges() == igraph.Graph.Read_GraphML(sys.argv[1]).ecount()
`

func TestIgraphAndNetworkxOpenTheExports(t *testing.T) {
	c := collapse(tracetest.OddRun())
	f := tracetest.Must(compress.Fold(ctx, c))
	output(t, append([]string{
		python(t), "-c", openWithBoth, save(t, "c.graphml", text(export.GraphML, c)), save(t, "f.graphml", text(export.GraphML, f)), save(t, "c.json", text(export.JSON, c)),
	}, tracetest.OddNames...)...)
}

func TestDotShowsOddNamesIntact(t *testing.T) {
	g := tracetest.OddRun()
	f := tracetest.Must(compress.Fold(ctx, collapse(g)))
	for _, source := range []string{text(export.DOT, g), text(export.DOT, collapse(g)), text(export.DOT, f)} {
		tracetest.CheckOddNames(t, output(t, sharedtest.Program(t, "dot"), "-Tsvg", save(t, "graph.dot", source)))
	}
}

func TestDotReadsSplitStrings(t *testing.T) {
	g := tracetest.Graph(t, "rank,function,site\n0,barrier,"+strings.Repeat(`é\`, 12_000)+"\n")
	if got := output(t, sharedtest.Program(t, "gvpr"), `N{print(length(callstack))}`, save(t, "long.dot", text(export.DOT, g))); got != "48000\n" {
		t.Errorf("the value has %s bytes", got)
	}
}

func TestANodeSaysIfItsCallsHaveSeveralSites(t *testing.T) {
	g := tracetest.Graph(t, "rank,function,peer,site\n0,send,1,a\n0,send,1,b\n0,send,1,a\n1,recv,0,c\n1,recv,0,c\n1,recv,0,c\n")
	if got := text(export.GraphML, collapse(g)); strings.Count(got, `<data key="callstacks">`) != 1 || !strings.Contains(got, `"callstacks">2<`) {
		t.Error(got)
	}
}
