package export_test

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/compress"
	"github.com/tracecomp/tracecomp/export"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

var ctx = context.Background()

func collapse(g *graph.Graph) *compress.Graph { return tracetest.Must(compress.Collapse(ctx, g)) }

func text[G export.Graph](write func(context.Context, io.Writer, G) error, g G) string {
	var out strings.Builder
	return tracetest.Must(&out, write(ctx, &out, g)).String()
}

// parsed is a graph with every value as text.
type parsed struct {
	Graph map[string]string
	Nodes []map[string]string
	Edges []map[string]string
}

func parseGraphML(text string) (p parsed) {
	type element struct {
		Ends []xml.Attr `xml:",any,attr"`
		Data []struct {
			Key   string `xml:"key,attr"`
			Value string `xml:",chardata"`
		} `xml:"data"`
	}
	var file struct {
		Keys []struct {
			ID   string `xml:"id,attr"`
			Name string `xml:"attr.name,attr"`
		} `xml:"key"`
		Graph struct {
			element
			Nodes []element `xml:"node"`
			Edges []element `xml:"edge"`
		} `xml:"graph"`
	}
	tracetest.Must(0, xml.Unmarshal([]byte(text), &file))
	names := map[string]string{}
	for _, k := range file.Keys {
		names[k.ID] = k.Name
	}
	valuesOf := func(e element) map[string]string {
		values := map[string]string{}
		for _, end := range e.Ends {
			values[end.Name.Local] = strings.TrimPrefix(end.Value, "n")
		}
		for _, d := range e.Data {
			values[names[d.Key]] = d.Value
		}
		return values
	}
	for _, n := range file.Graph.Nodes {
		p.Nodes = append(p.Nodes, valuesOf(n))
	}
	for _, e := range file.Graph.Edges {
		p.Edges = append(p.Edges, valuesOf(e))
	}
	p.Graph = valuesOf(file.Graph.element)
	return p
}

func parseJSON(text string) (p parsed) {
	var file struct{ Nodes, Edges []map[string]any }
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	tracetest.Must(0, decoder.Decode(&file))
	asText := func(rows []map[string]any) (all []map[string]string) {
		for _, row := range rows {
			values := map[string]string{}
			for name, value := range row {
				values[name] = fmt.Sprint(value)
			}
			all = append(all, values)
		}
		return all
	}
	return parsed{Nodes: asText(file.Nodes), Edges: asText(file.Edges)}
}

func everyExport(ctx context.Context, g *graph.Graph) []byte {
	var out bytes.Buffer
	c := tracetest.Must(compress.Collapse(ctx, g))
	f := tracetest.Must(compress.Fold(ctx, c))
	return tracetest.Must(&out, errors.Join(
		export.GraphML(ctx, &out, g), export.GraphML(ctx, &out, c), export.GraphML(ctx, &out, f),
		export.DOT(ctx, &out, c), export.DOT(ctx, &out, f), export.JSON(ctx, &out, c))).Bytes()
}

func TestNeitherJobsNorConvertingChangeAByte(t *testing.T) {
	scratch, n := t.TempDir(), 0
	sharedtest.Property(t, func(t *rapid.T) {
		g := tracetest.Random(t).Graph()
		n++
		folder := filepath.Join(scratch, fmt.Sprint(n))
		tracetest.Must(0, trace.WriteCSV(ctx, folder, g.Trace()))
		want := everyExport(trace.WithJobs(ctx, 1), g)
		if !bytes.Equal(everyExport(trace.WithJobs(ctx, 7), g), want) {
			t.Fatal("7 jobs give other bytes than 1")
		}
		if !bytes.Equal(everyExport(ctx, tracetest.Open(t, folder)), want) {
			t.Fatal("the converted trace gives other bytes")
		}
	})
}

func TestJSONHoldsWhatGraphMLDoes(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		c := collapse(tracetest.Random(t).Graph())
		want := parseGraphML(text(export.GraphML, c))
		if got := parseJSON(text(export.JSON, c)); !reflect.DeepEqual(got.Nodes, want.Nodes) || !reflect.DeepEqual(got.Edges, want.Edges) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAnExportedExecutionGraphCondensesAlike(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		g := tracetest.Random(t).Graph()
		want := text(export.GraphML, collapse(g))
		if got := text(export.GraphML, collapse(tracetest.Graph(t, text(export.GraphML, g)))); !reflect.DeepEqual(parseGraphML(got), parseGraphML(want)) {
			t.Fatalf("got %v, want %v", parseGraphML(got), parseGraphML(want))
		}
	})
}

func TestTheAttributesOfACondensedNode(t *testing.T) {
	got := parseGraphML(text(export.GraphML, collapse(tracetest.Graph(t, `rank,function,peer,tag,bytes,start,site
0,init,,,,1,main
0,isend,1,0,9007199254740993,2,a
0,isend,0,0,1,3,b
0,isend,1,5,2,4,c
0,isend,1,0,4,5,d
0,recv,0,0,1,6,e
1,recv,0
1,recv,0
`))))
	want := map[string]string{
		"id": "1", "process_id": "0", "mpi_function": "MPI_Isend", "num_main_func": "4", "isend_seq": "1_1", "recv_seq": "", "ev_nodes": "1_2_3_4",
		"peer_seq": "1_0_1_1", "lvl": "1", "label": "Isend ×4 → 1,0", "bytes": "9007199254741000", "event_type": "send", "logical_time": "1",
		"wall_time": "1.0", "callstack": "a", "callstacks": "4",
	}
	if !maps.Equal(got.Nodes[1], want) || got.Nodes[2]["recv_seq"] != "" || got.Nodes[3]["recv_seq"] != "0_0" {
		t.Errorf("got %v", got.Nodes)
	}
	edges := []map[string]string{
		{"source": "0", "target": "1", "kind": "program", "messages": "0", "bytes": "0"},
		{"source": "1", "target": "2", "kind": "program", "messages": "1", "bytes": "1"},
		{"source": "1", "target": "3", "kind": "message", "messages": "2", "bytes": "9007199254740997"},
	}
	if !slices.EqualFunc(got.Edges, edges, maps.Equal) || got.Graph["complete"] != "false" {
		t.Errorf("got %v in the graph %v", got.Edges, got.Graph)
	}
}

func TestALongLabelIsCutAndALongValueSplit(t *testing.T) {
	rows := "rank,function,peer\n"
	for peer := range 6000 {
		rows += fmt.Sprintf("0,send,%d\n", 2*peer)
	}
	c := collapse(tracetest.Graph(t, rows))
	dot := text(export.DOT, c)
	for piece := range strings.SplitSeq(dot, `"`) {
		if len(piece) >= 16384 {
			t.Errorf("a string of %d bytes", len(piece))
		}
	}
	whole := parseGraphML(text(export.GraphML, c)).Nodes[0]["peer_seq"]
	if !strings.Contains(strings.ReplaceAll(dot, `" + "`, ""), whole) || strings.Count(whole, "_") != 5999 || !strings.Contains(dot, `label="Send ×6000 → 0,2,4,6,8,10,12,14,…"`) {
		t.Errorf("got %.300s", dot[len(dot)-400:])
	}
}

type failingWriter struct{ room int }

func (w *failingWriter) Write(p []byte) (int, error) {
	if w.room -= len(p); w.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestAFailedWriteIsReturned(t *testing.T) {
	g := tracetest.Graph(t, "rank,function\n"+strings.Repeat("0,barrier\n", 100))
	for room, size := 0, len(text(export.JSON, g)); room < size; room += 97 {
		if err := export.JSON(ctx, &failingWriter{room}, g); !errors.Is(err, io.ErrShortWrite) {
			t.Fatalf("with room for %d of %d bytes: %v", room, size, err)
		}
	}
}

// The edges into that node are more text than a chunk takes.
func TestANodeWithVeryManyEdges(t *testing.T) {
	const senders = 30_000
	var rows strings.Builder
	for rank := 1; rank <= senders; rank++ {
		fmt.Fprintf(&rows, "0,recv,%[1]d\n%[1]d,send,0\n", rank)
	}
	var document struct {
		Edges []struct{ Source, Target int }
	}
	written := text(export.JSON, collapse(tracetest.Graph(t, "rank,function,peer\n"+rows.String())))
	tracetest.Must(0, json.Unmarshal([]byte(written), &document))
	for i, e := range document.Edges {
		if e.Source != i+1 || e.Target != 0 {
			t.Fatalf("edge %d is %+v", i, e)
		}
	}
	if _, edges, _ := strings.Cut(written, `"edges"`); len(document.Edges) != senders || len(edges) < 1<<20 {
		t.Errorf("%d edges take %d bytes", len(document.Edges), len(edges))
	}
}
