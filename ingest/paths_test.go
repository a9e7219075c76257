package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/ingest"
	"github.com/tracecomp/tracecomp/internal/testkit/tracetest"
	"github.com/tracecomp/tracecomp/trace"
)

// builtIn is a trace with absolute paths in every place that can have one. HOME stands for the user's folder.
var builtIn = map[string]string{
	"trace.json": `{"version": 2, "world_size": 1,
		"communicators": {
			"f1": {"members": [0], "object": "file", "path": "HOME/run/out/a.dat"},
			"f2": {"members": [0], "object": "file", "path": "lustre:HOME/run/in/a.dat"}},
		"sites": {"app+0x10": {"function": "sort", "file": "/usr/include/c++/12/algo.h", "line": 1, "module": "app", "callers": [
			{"function": "solve", "file": "HOME/app/lib/util.c", "line": 2, "module": "app"},
			{"function": "main", "file": "HOME/app/src/util.c", "line": 3, "module": "app"}]}},
		"notes": [{"kind": "remark", "text": "HOME/app/app is missing"}]}`,
	"rank-0.csv": `function,site,regions_entered
Barrier,app+0x10,
Barrier,HOME/app/a/x.c:7,for@HOME/app/y.c:2=3
Barrier,HOME/app/b/x.c:7,
Barrier,HOME/app/y.c:9,for@HOME/app/y.c:2
`,
}

func writeBuiltIn(t *testing.T, home string) string {
	folder := t.TempDir()
	for name, text := range builtIn {
		must(0, os.WriteFile(filepath.Join(folder, name), []byte(strings.ReplaceAll(text, "HOME", home)), 0o600))
	}
	return folder
}

func TestATraceHasTheSameShortPathsWhereverItWasBuilt(t *testing.T) {
	want := []string{
		"<system>/include/c++/12/algo.h", "lib/util.c", "src/util.c", "solve, util.c:2", "out/a.dat", "lustre:in/a.dat", "app is missing",
		"app+0x10 ", "a/x.c:7 for@y.c:2=3", "b/x.c:7 ", "y.c:9 for@y.c:2=1",
	}
	for _, home := range []string{"/home/me", "/usr/src/deep/down"} {
		run := must(ingest.Open(t.Context(), writeBuiltIn(t, home)))
		var got []string
		for _, f := range run.Frames("app+0x10") {
			got = append(got, f.File)
		}
		got = append(got, run.SiteText("app+0x10"), run.Comms()[1].Path, run.Comms()[2].Path, run.Notes()[0].Text)
		for _, e := range run.Rank(0).Events() {
			got = append(got, fmt.Sprint(e.Site, " ", e.Entered))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got\n%q, want\n%q", home, got, want)
		}
	}
}

func TestAMarkerMayHaveItsPathLongOrShort(t *testing.T) {
	original := writeBuiltIn(t, "/home/me")
	for _, path := range append(stored(t, must(ingest.Open(t.Context(), original))), original) {
		for _, marker := range []string{"for@y.c:2", "for@/home/me/app/y.c:2"} {
			if got := must(ingest.Open(t.Context(), path, between(marker, 1, 4))).Len(); got != 2 {
				t.Errorf("%s: %s selects %d events, want 2", path, marker, got)
			}
		}
	}
}

func TestOtherTracersPathsAreShortenedToo(t *testing.T) {
	for format, run := range map[string]*trace.Trace{
		"SimGrid": tracetest.Read(t, "0 location /home/me/a.c 7\n0 barrier\n"),
		"GraphML": tracetest.Read(t, `<graphml><key id="p" for="node" attr.name="process_id"/><key id="f" for="node" attr.name="mpi_function"/>
			<key id="s" for="node" attr.name="callstack"/><graph edgedefault="directed">
			<node id="0"><data key="p">0</data><data key="f">MPI_Barrier</data><data key="s">/home/me/a.c:7</data></node></graph></graphml>`),
	} {
		if got := run.Rank(0).Site(0); got != "a.c:7" {
			t.Errorf("%s: the site is %q", format, got)
		}
	}
}
