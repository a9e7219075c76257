package graphml

import (
	"context"
	"encoding/xml"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/ingest/internal/source"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/trace"
)

// facts returns a line for each node, in file order, and for each edge, sorted.
func facts(text string, size, jobs int) ([]string, error) {
	ctx := trace.WithJobs(context.Background(), jobs)
	in, err := source.NewText("test", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	defer in.Close()
	b, err := read(ctx, in, trace.Selection{}, size)
	if err != nil {
		return nil, err
	}
	t, err := b.Finish()
	if err != nil {
		return nil, err
	}
	g, err := graph.Build(ctx, t)
	if err != nil {
		return nil, err
	}
	lines := make([]string, g.Len())
	for v := range g.Vertices() {
		lines[v.Number] = fmt.Sprintf("%d %q %q", v.Rank, v.Function, g.Event(v.ID).Site)
	}
	for e := range g.Edges() {
		lines = append(lines, fmt.Sprint(g.Number(e.From), ">", g.Number(e.To)))
	}
	slices.Sort(lines[g.Len():])
	return lines, nil
}

// oracle is facts by encoding/xml.
func oracle(text string) (lines []string, err error) {
	var file struct {
		Keys []struct {
			ID      string `xml:"id,attr"`
			Name    string `xml:"attr.name,attr"`
			Default string `xml:"default"`
		} `xml:"key"`
		Nodes []struct {
			ID   string `xml:"id,attr"`
			Data []struct {
				Key   string `xml:"key,attr"`
				Value string `xml:",chardata"`
			} `xml:"data"`
		} `xml:"graph>node"`
		Edges []struct {
			Source string `xml:"source,attr"`
			Target string `xml:"target,attr"`
		} `xml:"graph>edge"`
	}
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	number := map[string]int{}
	for i, n := range file.Nodes {
		values := map[string]string{}
		for _, k := range file.Keys {
			values[k.Name] = k.Default
			for _, d := range n.Data {
				if d.Key == k.ID {
					values[k.Name] = d.Value
				}
			}
		}
		rank, err := strconv.ParseFloat(strings.TrimSpace(values["process_id"]), 64)
		if err != nil {
			return nil, err
		}
		number[n.ID] = i
		lines = append(lines, fmt.Sprintf("%d %q %q", int(rank), trace.Lookup(strings.TrimSpace(values["mpi_function"])).Name, values["callstack"]))
	}
	for _, e := range file.Edges {
		lines = append(lines, fmt.Sprint(number[e.Source], ">", number[e.Target]))
	}
	slices.Sort(lines[len(file.Nodes):])
	return lines, nil
}

// writer spells a graph in one of many ways, and now and then changes its mind.
type writer struct {
	*rand.Rand
	style uint64
}

func (w *writer) oneOf(choices ...string) string {
	if w.IntN(40) == 0 {
		w.style = w.Uint64()
	}
	return choices[int(w.style>>len(choices[0])%64)%len(choices)]
}

func (w *writer) any(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) tag(name string, attributes ...string) string {
	if w.oneOf("", "reversed") != "" {
		slices.Reverse(attributes)
	}
	text := strings.ReplaceAll(strings.Join(attributes, w.oneOf(" ", "\n\t")), `"`, w.oneOf(`"`, `'`))
	return "<" + name + " " + strings.ReplaceAll(text, "=", w.oneOf("=", "=", " = "))
}

func (w *writer) gap() string {
	return w.oneOf("\n  ", "", "\r\n", "\n", `<!-- <node id="n0"> <edge -->`, "<?tool <node ?>")
}

func document(seed uint64, nodes int) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), style: seed}
	idForm, keyOf := w.any("n%d", "%d", "v &amp; %d", "n0%d", "%d7"), strings.Fields(w.any("d0 d1 d2", "v_process_id mpi_function process_id"))
	data := func(key, value string) string {
		return w.gap() + w.tag("data", `key="`+key+`"`) + ">" + value + "</data>"
	}
	var elements []string
	for i := range nodes {
		node := w.tag("node", `id="`+fmt.Sprintf(idForm, i)+`"`) + ">"
		if rank := w.any("0", "1", "2.0", " 2 ", "1e+06", "&#51;", ""); rank != "" {
			node += data(keyOf[0], rank)
		}
		node += data(keyOf[1], w.any("MPI_Isend", "MPI_Recv", "MPI_Allreduce", "MPI_Wait<!-- x -->all", "<![CDATA[f<node id='1'>]]>", "é&lt;&#x4e16;&quot;"))
		if w.IntN(3) == 0 {
			node += data(keyOf[2], w.any("0x1, 0x2\n", "a\r\nb", "a > b", "")) + data("shape", `<box><label size="1">node</label></box>`)
		}
		elements = append(elements, node+w.gap()+"</node>")
	}
	for range 2 * nodes {
		from := w.IntN(nodes)
		ends := []string{fmt.Sprintf(`source="`+idForm+`"`, from), fmt.Sprintf(`target="`+idForm+`"`, (from+1+w.IntN(2)*w.IntN(nodes))%nodes)}
		elements = append(elements, w.tag("edge", ends...)+w.oneOf("/>", " />", "></edge>", `><data key="weight">1</data></edge>`))
	}
	if w.IntN(3) == 0 {
		w.Shuffle(len(elements), func(i, j int) { elements[i], elements[j] = elements[j], elements[i] })
	}
	text := w.any("", xml.Header) + w.any("<graphml>", `<graphml xmlns="http://graphml.graphdrawing.org/xmlns">`) +
		w.tag("key", `id="`+keyOf[0]+`"`, `for="node"`, `attr.name="process_id"`, `attr.type="double"`) + "><default>4</default></key>" +
		w.tag("key", `id="`+keyOf[1]+`"`, `for="node"`, `attr.name="mpi_function"`, `attr.type="String"`) + "/>" +
		w.tag("key", `id="`+keyOf[2]+`"`, `attr.name="callstack"`) + `/><graph edgedefault="directed">`
	for _, element := range elements {
		text += w.gap() + element
	}
	return text + w.gap() + "</graph></graphml>\n"
}

func TestAnyWritersGraphReadsAsInEncodingXML(t *testing.T) {
	sharedtest.Property(t, func(t *rapid.T) {
		text := document(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 40).Draw(t, "nodes"))
		want, err := oracle(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, size := range []int{1, 37, 400, 1 << 16} {
			if got, err := facts(text, size, 3); !slices.Equal(got, want) {
				t.Fatalf("in blocks of %d: got %q, %v; want %q from\n%s", size, got, err, want, text)
			}
		}
	})
}

func TestAGraphCutAnywhereIsRefused(t *testing.T) {
	text := strings.TrimSpace(document(7, 4))
	for length := range len(text) {
		if _, err := facts(text[:length], 100, 3); err == nil {
			t.Fatalf("accepted %s", text[:length])
		}
	}
}

// Blocks, templates and jobs are only for speed. Small blocks learn few templates, and on several jobs must give the same.
func FuzzGraphML(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(document(seed, 3), uint8(seed*30))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		whole, errWhole := facts(text, 1<<14, 1)
		pieces, errPieces := facts(text, 1+int(size), 4)
		_, errSerial := facts(text, 1+int(size), 1)
		if !slices.Equal(whole, pieces) || (errWhole == nil) != (errPieces == nil) || fmt.Sprint(errSerial) != fmt.Sprint(errPieces) {
			t.Fatalf("whole: %q, %v; in pieces: %q, %v", whole, errWhole, pieces, errPieces)
		}
	})
}
