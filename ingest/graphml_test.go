package ingest_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

func graphWith(content string) string {
	return `<graphml><key id="p" for="node" attr.name="process_id" attr.type="double"/><key id="f" for="node" attr.name="mpi_function" attr.type="String"/>
<key id="b" for="node" attr.name="bytes" attr.type="long"/><graph edgedefault="directed">
` + content + "\n</graph></graphml>"
}

func nodeWith(id, rank, function string) string {
	return `<node id="` + id + `"><data key="p">` + rank + `</data><data key="f">` + function + `</data></node>`
}

func TestGraphMLKeepsEveryDigitAndNeedsNoNamespace(t *testing.T) {
	g := tracetest.Graph(t, graphWith(nodeWith("b", "1e+06", "MPI_Recv")+
		`<node id="a"><data key="p">3.0</data><data key="f">MPI_Send</data><data key="b">9007199254740993</data></node><edge source="a" target="b"/>`))
	found := 0
	for m := range g.Messages() {
		if found++; m.Source != 3 || m.Dest != 1_000_000 || m.Bytes != 9007199254740993 || g.Number(m.Send) != 1 {
			t.Errorf("got %+v", m)
		}
	}
	if found != 1 {
		t.Errorf("%d messages, want 1", found)
	}
}

func edgeWith(source, target string) string {
	return `<edge source="` + source + `" target="` + target + `"/>`
}

// callsOf returns each vertex's rank, function and peer, and the number of program edges.
func callsOf(g *graph.Graph) (calls []string, programEdges int) {
	for v := range g.Vertices() {
		calls = append(calls, fmt.Sprint(v.Rank, " ", strings.TrimPrefix(v.Function, "MPI_"), " ", max(v.Peer, -1)))
	}
	for e := range g.Edges() {
		if e.Kind == graph.ProgramEdge {
			programEdges++
		}
	}
	return calls, programEdges
}

func TestEdgesOrderARanksNodesWhereverTheyStand(t *testing.T) {
	var elements []string
	for rank, functions := range [][]string{{"Init", "Isend", "Send", "Recv", "Finalize"}, {"Init", "Recv", "Finalize"}} {
		for i, function := range functions {
			elements = append(elements, nodeWith(fmt.Sprint(rank, "-", i), fmt.Sprint(rank), "MPI_"+function))
			if i > 0 {
				elements = append(elements, edgeWith(fmt.Sprint(rank, "-", i-1), fmt.Sprint(rank, "-", i)))
			}
		}
	}
	elements = append(elements, edgeWith("0-1", "0-3"), edgeWith("0-2", "1-1"))
	whole := []string{"0 Init -1", "0 Isend 0", "0 Send 1", "0 Recv 0", "0 Finalize -1", "1 Init -1", "1 Recv 0", "1 Finalize -1"}
	fromSend := ingest.Select(trace.Selection{Between: trace.Between{Marker: "MPI_Send", First: 1}})
	sharedtest.Property(t, func(t *rapid.T) {
		text := graphWith(strings.Join(rapid.Permutation(elements).Draw(t, "elements"), "\n"))
		if calls, edges := callsOf(tracetest.Graph(t, text)); !slices.Equal(calls, whole) || edges != 6 {
			t.Fatalf("got %q with %d program edges", calls, edges)
		}
		part := must(graph.Build(context.Background(), tracetest.Read(t, text, fromSend)))
		if calls, edges := callsOf(part); !slices.Equal(calls, whole[2:5]) || edges != 2 {
			t.Fatalf("from the send on: got %q with %d program edges", calls, edges)
		}
	})
}

func TestARankWhoseEdgesFormACycleKeepsTheFilesOrder(t *testing.T) {
	g := tracetest.Graph(t, graphWith(nodeWith("a", "0", "MPI_Recv")+nodeWith("b", "0", "MPI_Send")+edgeWith("b", "a")+edgeWith("a", "b")+
		nodeWith("d", "1", "MPI_Finalize")+nodeWith("c", "1", "MPI_Init")+edgeWith("c", "d")))
	if calls, _ := callsOf(g); !slices.Equal(calls, []string{"0 Recv 0", "0 Send 0", "1 Init -1", "1 Finalize -1"}) {
		t.Errorf("got %q", calls)
	}
}

func expectRefusal(t *testing.T, text, want string) {
	t.Helper()
	if _, err := ingest.Read(context.Background(), strings.NewReader(text), "in"); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.200q: got %v, want %s", text, err, want)
	}
}

func TestGraphMLFaultsAreNamed(t *testing.T) {
	one := nodeWith("a", "0", "MPI_Init")
	for content, want := range map[string]string{
		one + "\n" + nodeWith("b", "2.5", "MPI_Init"): `in: line 4: node "b": process_id "2.5" is not a whole number`,
		one + one:                               `node "a": an earlier node has the same id`,
		one + `<edge source="a" target="z"/>`:   `the graph has no node "z"`,
		`<node id="a"/>`:                        "it has no process_id",
		nodeWith("a", "2000000000", "MPI_Init"): "rank 2000000000 is outside the limit",
		nodeWith("a", "0", "&nbsp;"):            "line 3",
		one + `<node id="g"><graph/></node>`:    "nested",
		"":                                      "holds no event",
		`<node id="a">` + strings.Repeat("<x>", 300):           "deeper than the limit of 256",
		nodeWith("a", "0", strings.Repeat("x", 1<<20+1)):       "longer than the limit",
		"<!--" + strings.Repeat("x", 17<<20):                   "longer than the limit",
		one + `<edge source="a" target="a" directed="false"/>`: "undirected",
	} {
		expectRefusal(t, graphWith(content), want)
	}
}
