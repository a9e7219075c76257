package ingest_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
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
