package perfetto_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tracecomp/tracecomp/export/perfetto"
	"github.com/tracecomp/tracecomp/graph"
	"github.com/tracecomp/tracecomp/internal/testkit/browser"
	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
)

func write(t *testing.T, g *graph.Graph) string {
	var file strings.Builder
	tracetest.Must(0, perfetto.Write(t.Context(), &file, g.Trace()))
	return file.String()
}

func TestNamesAndTimesAreExact(t *testing.T) {
	var file struct {
		TraceEvents []struct {
			Ph, Name string
			TS, Dur  json.Number
			Args     struct{ Site string }
		}
	}
	tracetest.Must(0, json.Unmarshal([]byte(write(t, tracetest.OddRun())), &file))
	var names []string
	for _, e := range file.TraceEvents {
		if e.Ph == "X" && e.Args.Site == e.Name {
			names = append(names, e.Name)
		}
	}
	if !slices.Equal(names, tracetest.OddNames) {
		t.Errorf("got %q", names)
	}
	text := write(t, tracetest.Graph(t, "rank,function,start,end\n0,MPI_Init,-0.000000005,86400.000000001\n"))
	if !strings.Contains(text, `"ts":-0.005,"dur":86400000000.006`) {
		t.Error(text)
	}
}

// viewerPage loads the viewer of chrome://tracing, of which Go ships a copy. The function has it import a file, and says what it found.
const viewerPage = `<!DOCTYPE html><script src="webcomponents.min.js"></script><link rel="import" href="trace_viewer_full.html">
<script>
function read(text) {
	window.model = new tr.Model();
	new tr.importer.Import(model, new tr.importer.ImportOptions()).importTraces([text]);
	const slices = model.getAllThreads().reduce((n, thread) => n + thread.sliceGroup.slices.filter(slice => slice.category == "mpi").length, 0);
	const end = slice => slice.parentContainer.parent.name + " " + (slice.parentSlice ?? slice).title;
	const flows = model.flowEvents.map(flow => end(flow.startSlice) + " to " + end(flow.endSlice)).sort();
	return [...model.importWarnings.map(warning => warning.message), slices, ...flows].join("\n");
}
</script>`

func TestChromiumsViewerFindsEveryCallAndMessage(t *testing.T) {
	root := strings.TrimSpace(string(tracetest.Must(exec.CommandContext(t.Context(), sharedtest.Program(t, "go"), "env", "GOROOT").Output())))
	files := http.NewServeMux()
	files.Handle("/", http.FileServer(http.Dir(filepath.Join(root, "src/internal/trace/traceviewer/static"))))
	files.HandleFunc("/viewer", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, viewerPage) })
	server := httptest.NewServer(files)
	defer server.Close()
	tab, end, err := browser.Start(t.Context(), sharedtest.Program(t, "chromium"))
	defer end()
	tracetest.Must(0, err)
	tracetest.Must(0, chromedp.Do(tab, chromedp.Navigate(server.URL+"/viewer"), browser.Until("window.tr?.importer?.Import")))
	for _, path := range []string{"simgrid/npb-is-S-8", "recorded/mpi4py-futures-8.tcz", "recorded/lammps-melt-4-box10.tcz"} {
		g := tracetest.Open(t, sharedtest.Path(t, "traces", path))
		calls := 0
		for _, r := range g.Trace().Ranks() {
			for i := range r.Len() {
				if !r.Continues(i) {
					calls++
				}
			}
		}
		var flows []string
		for m := range g.Messages() {
			flows = append(flows, fmt.Sprintf("rank %d %s to rank %d %s", m.Source, g.Event(m.Send).Function, m.Dest, g.Event(m.Recv).Function))
		}
		slices.Sort(flows)
		want := fmt.Sprintf("%d\n%s", calls, strings.Join(flows, "\n"))
		got := tracetest.Must(chromedp.Run(tab, chromedp.Evaluate[string](fmt.Sprintf("read(%s)", tracetest.Must(json.Marshal(write(t, g)))))))
		if got != want {
			t.Errorf("%s: the viewer has %d lines\n%.600s\nwant %d\n%.600s", path, strings.Count(got, "\n"), got, strings.Count(want, "\n"), want)
		}
	}
}
